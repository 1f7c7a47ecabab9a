"""The .evec and .eval files of smartpca."""

from collections.abc import Sequence

from evogauge.core.arrays import Array


def _word(name: str) -> str:
    return "_".join(name.split()) or "Unknown"


def evec_text(
    samples: Sequence[str], populations: Sequence[str], coordinates: Array, eigenvalues: Sequence[float]
) -> str:
    lines = [f"{'#eigvals:':>20}" + "".join(f" {value:9.3f}" for value in eigenvalues)]
    for sample, population, row in zip(samples, populations, coordinates, strict=True):
        lines.append(
            f"{_word(sample):>20}" + "".join(f" {value:12.6f}" for value in row) + f" {_word(population):>16}"
        )
    return "\n".join(lines) + "\n"


def eval_text(eigenvalues: Array) -> str:
    return "".join(f"{value:12.6f}\n" for value in eigenvalues)
