"""Times difficulty prediction beside PyPythia, and prints the tables of docs/benchmarks.md."""

import argparse
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import EVOGAUGE, median_seconds, print_row, run

import evogauge as eg

FILES = {
    "small": ("10126_0", "293_1", "10335_2", "12205_0", "10033_1"),
    "many taxa": ("18448_0", "11394_0", "18330_0", "22405_1", "17331_0"),
    "long": ("11709_0", "22114_3", "16175_0", "21594_8"),
    "protein": ("14688_11", "19293_0", "10271_0", "17238_0"),
}
TYPICAL = "10400_9"
PEER_IN_PROCESS = """
import sys
from pathlib import Path
from pypythia.prediction import predict_difficulty
from timing import median_seconds
file, raxml = map(Path, sys.argv[1:])
print(median_seconds(lambda: predict_difficulty(file, raxml, threads=1, store_results=False), 3))
"""


def in_process(files: dict[str, Path], python: Path, raxml: Path) -> None:
    print_row("Kind", "TreeBASE id", "Taxa x sites", "PyPythia, ms", "evogauge, ms", "Ratio")
    ratios = []
    for kind, names in FILES.items():
        for name in names:
            command = [python, "-c", PEER_IN_PROCESS, files[name], raxml]
            peer = float(subprocess.check_output(command, cwd=Path(__file__).parent).split()[-1])
            ours = median_seconds(partial(eg.predict_difficulty, files[name], threads=1), 7)
            ratios.append(peer / ours)
            shape = "{:,} x {:,}".format(*eg.read_alignment(files[name]).residues.shape)
            print_row(kind, name, shape, f"{peer * 1e3:,.0f}", f"{ours * 1e3:.1f}", f"{peer / ours:.1f}")
    print(f"Geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def whole_command(file: Path, python: Path, raxml: Path) -> None:
    peer_command = [python.with_name("pythia"), "-m", file, "-r", raxml, "-t", 1, "--nofiles"]
    command = [EVOGAUGE, "difficulty", "predict", file, "--threads", 1]
    peer, ours = (statistics.median(run(each)[0] for _ in range(7)) for each in (peer_command, command))
    print(f"Whole command: PyPythia {peer:.2f} s, evogauge {ours:.2f} s, ratio {peer / ours:.1f}")
    with tempfile.TemporaryDirectory() as cache:
        print(f"First run, with compilation: {run(command, {'NUMBA_CACHE_DIR': cache})[0]:.1f} s")


def two_threads(files: dict[str, Path]) -> None:
    inputs = {name: files[name] for name in ("18330_0", "22405_1", "16175_0", "17238_0")}
    for name, source in (inputs | {"a batch of 2,000": sorted(files.values())[1000:3000]}).items():
        repeats = 15 if name in inputs else 3
        one, two = (
            median_seconds(partial(eg.predict_difficulty, source, threads=n), repeats) for n in (1, 2)
        )
        print(f"Two threads on {name}: {one:.3f} s to {two:.3f} s, ratio {one / two:.2f}")


def largest() -> None:
    """Every site has all four states, which is the worst case for memory."""
    random = np.random.default_rng(0)
    rows = [random.integers(4, size=30_000, dtype=np.uint8)]
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "large.fasta").open("wb") as stream:
            for taxon in range(10_000):
                rows.append(rows[random.integers(len(rows))].copy())
                rows[-1][random.integers(30_000, size=600)] = random.integers(4, size=600)
                stream.write(b">t%d\n%b\n" % (taxon, np.frombuffer(b"ACGT", np.uint8)[rows[-1]].tobytes()))
        rows.clear()
        seconds, peak = run([EVOGAUGE, "difficulty", "predict", stream.name, "--threads", 2])
    print(f"10,000 x 30,000 on two threads: {seconds:.0f} s, {peak / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignments", type=Path, help="a folder with the TreeBASE alignments below it")
    parser.add_argument("--pythia-python", type=Path, required=True, help="a Python that has PyPythia 2.1")
    parser.add_argument("--raxml-ng", type=Path, required=True)
    parser.add_argument("--largest", action="store_true", help="also run 10,000 taxa x 30,000 sites")
    options = parser.parse_args()
    files = {path.stem: path for path in options.alignments.resolve().rglob("[0-9]*_*.fasta")}
    peer = options.pythia_python.absolute(), options.raxml_ng.absolute()
    in_process(files, *peer)
    whole_command(files[TYPICAL], *peer)
    two_threads(files)
    if options.largest:
        largest()


if __name__ == "__main__":
    main()
