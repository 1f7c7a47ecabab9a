"""Sparse learning as whole commands on one thread, beside MyESL2."""

import argparse
import tempfile
from pathlib import Path

from timing import EVOGAUGE, print_row, run

CLASSES = {"plants": "responses/response_label_node_1.txt", "fungi": "A_B_Hyp.txt"}
ONE = ["--lambda1", 0.1, "--lambda2", 0.2, "--unknown-as-state"]
GRID = ["--lambda1", "0.1:0.9:0.1", "--lambda2", "0.1:0.9:0.1", "--unknown-as-state"]
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def ours(*arguments: object, repeats: int = 3) -> tuple[float, int]:
    """The median run. Both programs write their tables and models."""
    with tempfile.TemporaryDirectory() as out:
        command = [EVOGAUGE, "esl", *arguments, "--threads", 1, "--out", out, "--no-report", "--force"]
        return sorted(run(command) for _ in range(repeats))[repeats // 2]


def show(case: str, own: tuple[float, int], peer: tuple[float, int] | None = None) -> None:
    theirs = (f"{peer[0]:.2f}", peer[1] // 10**6, f"{peer[0] / own[0]:.1f}") if peer else ("", "", "")
    print_row(case, f"{own[0]:.2f}", own[1] // 10**6, *theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds plants/, fungi/ and c4/")
    parser.add_argument("--myesl2", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", default=["single", "plants-grid", "fungi-grid", "long"])
    options = parser.parse_args()
    inputs = {
        name: (options.data / name / "aln.txt", options.data / name / file) for name, file in CLASSES.items()
    }

    def peer(name: str, *ratios: object) -> tuple[float, int]:
        with tempfile.TemporaryDirectory() as out:
            settings = [
                "--method",
                "sg_lasso",
                "--class-bal",
                "weighted",
                "--threads",
                1,
                "--cache-dir",
                f"{out}/c",
            ]
            return run([options.myesl2, "train", *inputs[name], out, *settings, *ratios], ONE_THREAD)

    print_row("Case", "evogauge, s", "MB", "MyESL2, s", "MB", "Ratio")
    for name, (loci, classes) in inputs.items():
        fit = "fit", loci, "--classes", classes
        if "single" in options.cases:
            theirs = peer(name, "--lambda", 0.1, 0.2)
            show(f"{name}, one converged model", ours(*fit, *ONE), theirs)
            show(f"{name}, 100 steps", ours(*fit, *ONE, "--steps", 100), theirs)
            show(f"{name}, the default run", ours(*fit), theirs)
        if f"{name}-grid" in options.cases:
            show(
                f"{name}, 9 x 9 grid",
                ours(*fit, *GRID),
                peer(name, "--lambda-grid", "0.1,0.9,0.1", "0.1,0.9,0.1"),
            )
    if "long" in options.cases:
        loci, classes = inputs["plants"]
        show(
            "plants, 100 bootstrap replicates",
            ours("fit", loci, "--classes", classes, *ONE, "--bootstrap", 100, repeats=1),
        )
        show(
            "fungi, all clades by default",
            ours(
                "scan", inputs["fungi"][0], "--tree", options.data / "fungi/Fungi_T1_with_ID.nwk", repeats=1
            ),
        )
        loci, pairs = (
            options.data / "c4/alignments",
            options.data / "c4/photo_single_LC_matrix_species_groups.txt",
        )
        with tempfile.TemporaryDirectory() as out:
            settings = ["--output-base-name", "c4", "--use-logspace", "--cancel-only-partner", "--threads", 1]
            theirs = run([options.myesl2, "psc", loci, out, "--species-groups", pairs, *settings], ONE_THREAD)
        show(
            "C4 pairs, 20 x 20 grid", ours("convergence", loci, "--pairs", pairs, "--cancel", "pair"), theirs
        )


if __name__ == "__main__":
    main()
