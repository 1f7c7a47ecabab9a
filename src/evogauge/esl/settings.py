"""The settings of sparse learning, checked before any work."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from evogauge.core.errors import InputError, require_at_least

Ratios = float | Sequence[float] | str | None

PAPER_RATIOS = (0.1, 0.2)
_SELECTION_GRID = (0.4, 0.2, 0.1, 0.05, 0.02)
_CHOICES = {
    "select": (None, "cv", "stability"),
    "balance": ("weights", "up", "down", "none"),
    "groups": ("genes", "codons", "windows"),
    "resample": ("species", "sites"),
}
_MOST_RATIOS = 1000


def ratios_of(name: str, given: float | Sequence[float] | str) -> tuple[float, ...]:
    """Descending. Text is a number, numbers with commas between, or FIRST:LAST:STEP."""
    try:
        if isinstance(given, str) and ":" in given:
            first, last, step = map(float, given.split(":"))
            count = min(math.floor((last - first) / step + 1e-9) + 1, _MOST_RATIOS + 1)
            values = [round(first + index * step, 12) for index in range(count)]
        else:
            items = (
                given.split(",") if isinstance(given, str) else [given] if isinstance(given, Real) else given
            )
            values = [float(item) for item in items]  # type: ignore[union-attr]
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        values = []
    if not 0 < len(values) <= _MOST_RATIOS or not all(0 <= value < 1 for value in values):
        raise InputError(
            f"{name} must be a ratio from 0 to below 1, or up to {_MOST_RATIOS:,} of them, as in 0.1,0.2 or "
            f"0.1:0.9:0.1; it is {given!r}."
        )
    return tuple(sorted(set(values), reverse=True))


@dataclass(frozen=True)
class EslSettings:
    """With no ratio, `steps` or `select`, the result averages converged models on subsets of the genes.

    docs/esl.md explains each setting.
    """

    lambda1: Ratios = None
    lambda2: Ratios = None
    lambda3: float = 0.0
    ridge: float | None = None
    steps: int | None = None
    select: str | None = None
    refit: float | None = None
    tolerance: float = 1e-7
    balance: str = "weights"
    groups: str = "genes"
    window: int | None = None
    all_columns: bool = False
    gap_as_state: bool = False
    ambiguity_as_bases: bool = False
    unknown_as_state: bool = False
    cross_validate: bool = False
    folds: int | None = None
    bootstrap: int = 0
    resample: str = "species"
    permutations: int = 0

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                known = ", ".join(filter(None, choices))
                raise InputError(f"{name} is {getattr(self, name)!r}. Use one of {known}.")
        for name, least in (("steps", 1), ("window", 1), ("folds", 2), ("bootstrap", 0), ("permutations", 0)):
            if getattr(self, name) is not None:
                require_at_least(name, getattr(self, name), least)
        ratios_of("lambda3", self.lambda3)
        for broken, message in (
            (not 0 <= (self.ridge or 0) < math.inf, "ridge must be 0 or more."),
            (
                self.refit is not None and not 0 < self.refit < math.inf,
                "The refit's penalty must be above 0.",
            ),
            (not 1e-12 <= self.tolerance < 1, "tolerance must be from 1e-12 to below 1."),
            (self.bootstrap == 1, "A bootstrap needs 2 replicates or more."),
            ((self.groups == "windows") != bool(self.window), "Give both --groups windows and --window."),
            (self.resample != "species" and not self.bootstrap, "--resample needs --bootstrap."),
            (
                self.folds and not (self.cross_validate or self.select == "cv"),
                "--folds needs --cross-validate or --select cv.",
            ),
            (
                not (self.ridge or self.lambda3 or any(axis[-1] for axis in self.grid)),
                "With no penalty at all there is no best model. Give a ratio above 0, or --ridge.",
            ),
        ):
            if broken:
                raise InputError(message)

    @property
    def grid(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        first, second = (
            ratios_of(name, given) if given is not None else _SELECTION_GRID if self.select else (usual,)
            for name, given, usual in zip(
                ("lambda1", "lambda2"), (self.lambda1, self.lambda2), PAPER_RATIOS, strict=True
            )
        )
        return first, second

    @property
    def ridge_penalty(self) -> float:
        """The default run needs it to share the weight among genes that say the same."""
        return float(self.method == "ensemble") if self.ridge is None else self.ridge

    @property
    def method(self) -> str:
        if self.select:
            return self.select
        if self.lambda1 is None and self.lambda2 is None and self.steps is None:
            return "ensemble"
        return "grid" if max(map(len, self.grid)) > 1 else "single"
