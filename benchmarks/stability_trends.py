"""PS on simulated genomes, by sequence length, missing calls and noise. This needs the extra 'popsim'."""

import statistics
from functools import cache
from typing import Any

import numpy as np
from timing import print_row

import evogauge as eg
from evogauge.stability.filters import filter_snps

MODELS = ("OutOfAfrica_3G09", "OutOfAfrica_4J17", "AmericanAdmixture_4B18")
LONGEST = 10_000_000
CASES = (
    *({"length": length} for length in (100_000, 1_000_000, LONGEST)),
    *({"length": LONGEST, "missing": share} for share in (0.1, 0.5)),
    *({"length": LONGEST, "noise": share} for share in (0.1, 0.5)),
)


@cache
def chosen_positions(model: str, length: int) -> np.ndarray:
    """The SNPs are filtered on the true genotypes, so that damage does not change their number."""
    clean = eg.simulate_genotypes(model, length=length)
    return filter_snps(clean, np.ones(len(clean.samples), bool), 0.01, 1, (50, 5, 0.5), 1).snps.positions


def stability(model: str, case: dict[str, Any]) -> float:
    cohort = eg.simulate_genotypes(model, **case)
    kept = np.isin(cohort.snps.positions, chosen_positions(model, case["length"]))
    return eg.assess_stability(cohort.take_snps(kept, "filtered"), replicates=100).ps


def main() -> None:
    print_row("Case", "PS of PCA")
    for case in CASES:
        ps = statistics.mean(stability(model, case) for model in MODELS)
        print_row(", ".join(f"{name} {value:,}" for name, value in case.items()), f"{ps:.3f}")


if __name__ == "__main__":
    main()
