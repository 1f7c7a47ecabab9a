"""Checks the advice against RAxML-NG's searches, and pruning against measured difficulty."""

import argparse
import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

import evogauge as eg

_DRAWS = 20


def distance(first: eg.Tree, second: eg.Tree) -> float:
    return eg.compare_trees([first, second]).mean_relative_rf


def advice(searches: Path) -> None:
    """Draws the advised number of the 100 searches, and sets what they give beside what all 100 do."""
    random, rows = np.random.default_rng(0), []
    for folder in sorted(searches.iterdir()):
        result, trees = (
            eg.predict_difficulty(folder / "alignment.fasta"),
            eg.read_trees(folder / "ml_trees.nwk"),
        )
        tests = folder / "topology_tests.txt"
        lines = (
            re.findall(r"^ *\d+ +(-[\d.]+|=) +(.*)", tests.read_text(), re.MULTILINE)
            if tests.exists()
            else []
        )
        # Where all searches found one topology, there was nothing to test.
        lines = lines or [("0", "")] * len(trees)
        for index, (_, rest) in enumerate(lines):
            if same := re.search(r"tree (\d+)", rest):
                lines[index] = lines[int(same[1]) - 1]
        lnl, plausible = (
            np.array([float(value) for value, _ in lines]),
            np.array([" - " not in f"{rest} " for _, rest in lines]),
        )
        plausible[lnl.argmax()] = True
        whole = eg.consensus_tree([trees[index] for index in np.flatnonzero(plausible)]).tree
        for _ in range(_DRAWS):
            drawn = random.choice(len(trees), result.searches, replace=False)
            best = drawn[lnl[drawn].argmax()]
            consensus = eg.consensus_tree(
                [trees[index] for index in drawn if plausible[index] or index == best]
            ).tree
            found = (
                result.category,
                result.searches,
                lnl[best] > lnl.max() - 0.5,
                distance(trees[best], whole),
                distance(consensus, whole),
            )
            rows.append((folder.name, *found))
    table = pd.DataFrame(
        rows, columns=["id", "category", "searches", "best_reached", "best_rf", "consensus_rf"]
    )
    print(
        table.groupby("category").agg({"id": "nunique"} | dict.fromkeys(table.columns[2:], "mean")).round(3)
    )


def pruning(treebase: Path, count: int) -> None:
    """Difficult alignments of 20 to 50 distinct sequences, one from each study."""
    rows, studies = [], set()
    for file in sorted(treebase.glob("*.fasta"), key=lambda file: zlib.crc32(file.name.encode())):
        result, study = eg.predict_difficulty(file), file.stem.partition("_")[0]
        if (
            result.data_type == "dna"
            and result.difficulty > 0.6
            and 20 <= result.taxa_used <= 50
            and study not in studies
        ):
            studies.add(study)
            whole = result.reduced_alignment()
            pruned = eg.prune_alignment(whole).alignment
            by_chance = whole.take_taxa(
                np.sort(np.random.default_rng(len(rows)).permutation(whole.taxa)[: pruned.taxa])
            )
            rows.append([eg.measure_difficulty(each).difficulty for each in (whole, pruned, by_chance)])
            if len(rows) == count:
                break
    table = pd.DataFrame(rows, columns=["whole", "pruned", "random"])
    gain = table["random"] - table["pruned"]
    print(
        table.mean().round(3).to_dict(),
        f"gain {gain.mean():.3f} +- {gain.sem():.3f}, on {(gain > 0).sum()} of {len(gain)}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--searches", type=Path, help="a folder with ID/ml_trees.nwk and ID/topology_tests.txt"
    )
    parser.add_argument("--treebase", type=Path, help="a folder of alignments to prune")
    parser.add_argument("--count", type=int, default=30)
    options = parser.parse_args()
    if options.searches:
        advice(options.searches)
    if options.treebase:
        pruning(options.treebase, options.count)


if __name__ == "__main__":
    main()
