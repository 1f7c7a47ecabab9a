"""Rebuilds example.fasta: 24 sequences evolved under Jukes-Cantor on a random tree with short branches."""

from pathlib import Path

import numpy as np

import evogauge as eg

TAXA, SITES = 24, 600


def main() -> None:
    random = np.random.default_rng(7)
    rates = random.gamma(0.6, 1 / 0.6, SITES)

    def evolve(sequence: np.ndarray) -> np.ndarray:
        redrawn = random.random(SITES) < -np.expm1(-4 / 3 * rates * random.exponential(0.012))
        return np.where(redrawn, random.integers(4, size=SITES), sequence)

    lineages = [random.integers(4, size=SITES)]
    while len(lineages) < TAXA:
        ancestor = lineages.pop(random.integers(len(lineages)))
        lineages += [evolve(ancestor), evolve(ancestor)]
    sequences = {f"species_{i:02}": "".join("ACGT"[s] for s in row) for i, row in enumerate(lineages, 1)}
    eg.write_alignment(eg.as_alignment(sequences), Path(__file__).with_name("example.fasta"), force=True)


if __name__ == "__main__":
    main()
