"""Times tree searches and whole labels beside RAxML-NG, and prints the tables of docs/benchmarks.md."""

import argparse
import re
import statistics
import tempfile
import time
from pathlib import Path

from timing import EVOGAUGE, print_row, run

import evogauge as eg

# None of these is among the labels that the search was tuned on.
SEARCHED = ("585_1", "9996_0", "10374_1", "18448_0", "11394_0", "20196_1", "17168_0")
LABELLED = ("585_1", "9940_0", "9996_0", "20196_1")
MODELS = {"dna": "GTR+G", "protein": "LG+G"}


def reduced_copy(file: Path, folder: Path) -> tuple[Path, eg.Alignment]:
    alignment = eg.predict_difficulty(file).reduced_alignment()
    eg.write_alignment(alignment, folder / file.name, force=True)
    return folder / file.name, alignment


def raxml_ng(program: Path, file: Path, model: str, starts: str, seed: int) -> tuple[float, int, float]:
    """Seconds, peak bytes and the best log-likelihood."""
    options = ["--tree", starts, "--seed", seed, "--threads", 1, "--redo", "--prefix", file]
    seconds, peak = run([program, "--search", "--msa", file, "--model", model, *options])
    return (
        seconds,
        peak,
        float(re.findall(r"Final LogLikelihood: (\S+)", Path(f"{file}.raxml.log").read_text())[0]),
    )


def describe(file: Path, alignment: eg.Alignment) -> list[str]:
    return [file.stem, f"{alignment.data_type} {alignment.taxa:,} x {alignment.sites:,}"]


def one_search(files: list[Path], program: Path, folder: Path) -> None:
    print_row(
        "Id",
        "Data",
        "RAxML-NG, s",
        "In process, s",
        "Ratio",
        "Command, s",
        "lnL gain",
        "MB, theirs",
        "MB, ours",
    )
    ratios = []
    for file, alignment in (reduced_copy(each, folder) for each in files):
        model = MODELS[alignment.data_type]
        runs = []
        for seed in range(1, 7 if alignment.taxa < 110 else 2):
            peer, peer_peak, peer_lnl = raxml_ng(program, file, model, "pars{1}", seed)
            start = time.perf_counter()
            lnl = eg.search_tree(file, model, seed=seed, threads=1).lnl
            runs.append((peer, time.perf_counter() - start, peer_lnl, lnl))
        peer, ours, peer_lnl, lnl = map(statistics.mean, zip(*runs, strict=True))
        command, peak = run([EVOGAUGE, "tree", "search", file, "--threads", 1])
        ratios.append(peer / ours)
        times = f"{peer:.2f}", f"{ours:.2f}", f"{peer / ours:.1f}", f"{command:.1f}"
        print_row(
            *describe(file, alignment), *times, f"{lnl - peer_lnl:+.1f}", peer_peak // 10**6, peak // 10**6
        )
    print(f"Median ratio {statistics.median(ratios):.1f}")


def whole_label(files: list[Path], program: Path, folder: Path) -> None:
    """The peer's time is that of its searches alone, without IQ-TREE's tests; ours is the whole command."""
    print_row("Id", "Data", "RAxML-NG, s", "Command, s", "Ratio", "Two threads, in process")
    ratios = []
    for file, alignment in (reduced_copy(each, folder) for each in files):
        peer = raxml_ng(program, file, MODELS[alignment.data_type], "pars{50},rand{50}", 1)[0]
        ours = run([EVOGAUGE, "difficulty", "measure", file, "--threads", 1])[0]
        times = []
        for threads in (1, 2):
            start = time.perf_counter()
            eg.measure_difficulty(file, threads=threads)
            times.append(time.perf_counter() - start)
        ratios.append(peer / ours)
        print_row(
            *describe(file, alignment),
            f"{peer:.0f}",
            f"{ours:.1f}",
            f"{peer / ours:.1f}",
            f"{times[0] / times[1]:.2f}",
        )
    print(f"Median ratio {statistics.median(ratios):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignments", type=Path, help="a folder with the TreeBASE alignments below it")
    parser.add_argument("--raxml-ng", type=Path, required=True)
    parser.add_argument("--searched", nargs="*", default=SEARCHED, help="ids for one search")
    parser.add_argument("--labelled", nargs="*", default=LABELLED, help="ids for a whole label")
    options = parser.parse_args()
    files = {path.stem: path for path in options.alignments.rglob("[0-9]*_*.fasta")}
    eg.measure_difficulty(Path(__file__).parent.parent / "examples/example.fasta", 4)  # loads the kernels
    with tempfile.TemporaryDirectory() as folder:
        for benchmark, names in ((one_search, options.searched), (whole_label, options.labelled)):
            if names:
                benchmark([files[name] for name in names], options.raxml_ng, Path(folder))


if __name__ == "__main__":
    main()
