"""The rates and lengths of insertions and deletions, and how users write them."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import quoted

LONGEST = 50
_LIMIT = 100_000
_LENGTHS = re.compile(r"\s*(zipf|pow|geometric|geo)\s*[{(:]([^})]*)[})]?\s*(?:,|$)", re.IGNORECASE)


def zipf_chances(exponents: Array, longest: int) -> Array:
    """For each exponent, the chance of each length from 1."""
    weights = np.exp(-exponents[..., None] * np.log(np.arange(1, longest + 1)))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class Lengths(NamedTuple):
    """`value` is the exponent of a Zipf distribution, or the mean of a geometric one before its cut."""

    kind: str = "zipf"
    value: float = 1.7
    longest: int = LONGEST

    def chances(self) -> Array:
        if self.kind == "zipf":
            return zipf_chances(np.array(self.value), self.longest)
        weights = (1 - 1 / self.value) ** np.arange(self.longest)
        return np.asarray(weights / weights.sum())

    def __str__(self) -> str:
        return f"{self.kind}{{{self.value:.6g}/{self.longest}}}"


@dataclass(frozen=True)
class IndelModel:
    """The rates are events per site, for each substitution per site."""

    insertion_rate: float
    deletion_rate: float
    insertion_lengths: Lengths = Lengths()  # noqa: RUF009
    deletion_lengths: Lengths = Lengths()  # noqa: RUF009

    def __post_init__(self) -> None:
        if not (0 <= self.insertion_rate < math.inf and 0 <= self.deletion_rate < math.inf):
            raise InputError("The rates of insertion and deletion must be 0 or more.")
        for kind, value, longest in (self.insertion_lengths, self.deletion_lengths):
            if (
                kind not in ("zipf", "geometric")
                or not (kind != "zipf") <= value < math.inf
                or not 1 <= longest <= _LIMIT
            ):
                raise InputError(
                    "Indel lengths are zipf with an exponent of 0 or more, or geometric with a mean of 1 or "
                    f"more, and at most {_LIMIT:,} long."
                )

    def __str__(self) -> str:
        rates = f"{self.insertion_rate:.6g},{self.deletion_rate:.6g}"
        return f"{rates},{self.insertion_lengths},{self.deletion_lengths}"


def parse_indels(text: str) -> IndelModel:
    """INSERTION_RATE[,DELETION_RATE][,LENGTHS[,LENGTHS]]. One rate, or one kind of lengths, serves both."""
    try:
        rates = [float(cell) for cell in re.split(r"[,/\s]+", _LENGTHS.sub("", text).strip(", "))]
        lengths = [_lengths(kind.lower(), values) for kind, values in _LENGTHS.findall(text)] or [Lengths()]
        if len(rates) > 2 or len(lengths) > 2:
            raise ValueError(text)
    except (ValueError, OverflowError):
        raise InputError(
            f"The indels {quoted(text)} cannot be read. Give the rates of insertion and "
            "deletion, and perhaps "
            "their lengths: 0.03,0.03 or 0.02,0.04,zipf{1.7/50},geometric{3}."
        ) from None
    return IndelModel(rates[0], rates[-1], lengths[0], lengths[-1])


def _lengths(kind: str, text: str) -> Lengths:
    value, *rest = map(float, re.split(r"[,/:\s]+", text.strip()))
    is_zipf = kind in ("zipf", "pow")
    # Past 20 means, the geometric distribution has a chance of 2e-9 left.
    (longest,) = rest or [LONGEST if is_zipf else math.ceil(20 * value)]
    return Lengths("zipf" if is_zipf else "geometric", value, int(longest))
