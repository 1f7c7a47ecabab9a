"""Compares measured difficulty with labels from RAxML-NG and IQ-TREE."""

import argparse
import time
from pathlib import Path

import pandas as pd

import evogauge as eg


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a table with id, data_type, difficulty and best_lnl")
    parser.add_argument("searches", type=Path, help="a folder with ID/alignment.fasta for each label")
    parser.add_argument("--count", type=int, default=100, help="searches per label")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, help="write each label's comparison here")
    options = parser.parse_args()
    labels = pd.read_csv(options.labels, sep="\t")
    start = time.perf_counter()
    files = [options.searches / name / "alignment.fasta" for name in labels["id"]]
    ours = eg.measure_difficulty(files, options.count, seed=options.seed).table
    errors = ours["difficulty"] - labels["difficulty"]
    compared = labels[["id", "data_type"]].assign(
        bias=errors, error=errors.abs(), lnl_reached=ours["best_lnl"] > labels["best_lnl"] - 0.5
    )
    both = pd.concat([compared, compared.assign(data_type="all")])
    print(both.groupby("data_type")[["error", "bias", "lnl_reached"]].mean().round(4))
    print(f"{time.perf_counter() - start:.0f} s")
    if options.output:
        compared.join(ours.drop(columns="data_type")).to_csv(options.output, sep="\t", index=False)


if __name__ == "__main__":
    main()
