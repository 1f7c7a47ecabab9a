"""PS on simulated genomes, by sequence length, missing calls and noise. This needs the extra 'popsim'."""

import statistics

from timing import print_row

import evogauge as eg

MODELS = ("OutOfAfrica_3G09", "OutOfAfrica_4J17", "AmericanAdmixture_4B18")
LONGEST = 10_000_000
CASES = (
    *({"length": length} for length in (100_000, 1_000_000, LONGEST)),
    *({"length": LONGEST, "missing": share} for share in (0.1, 0.5)),
    *({"length": LONGEST, "noise": share} for share in (0.1, 0.5)),
)


def main() -> None:
    print_row("Case", "PS of PCA")
    for case in CASES:
        cohorts = [eg.simulate_genotypes(model, samples=20, **case) for model in MODELS]
        scores = [
            eg.assess_stability(each, maf=0.01, prune=(50, 5, 0.5), replicates=20).ps for each in cohorts
        ]
        print_row(
            ", ".join(f"{name} {value:,}" for name, value in case.items()), f"{statistics.mean(scores):.3f}"
        )


if __name__ == "__main__":
    main()
