"""Which alignments a study takes."""

from typing import NamedTuple

import numpy as np

from evogauge.data.alignment import Alignment
from evogauge.data.encoding import encode
from evogauge.realism.features import plain


class Limits(NamedTuple):
    """The least counts hold once every column with a gap is gone."""

    most_taxa: int = 500
    most_sites: int = 10_000
    fewest_taxa: int = 4
    fewest_sites: int = 50


def gapless(alignment: Alignment) -> Alignment:
    return alignment.take_sites(np.flatnonzero((alignment.states() >= 0).all(axis=0)))


def reason_to_leave_out(alignment: Alignment, limits: Limits) -> str | None:
    if alignment.taxa > limits.most_taxa:
        return f"more than {limits.most_taxa:,} sequences"
    if alignment.sites > limits.most_sites:
        return f"more than {limits.most_sites:,} sites"
    if (whole := gapless(plain(alignment))).sites < limits.fewest_sites:
        return f"fewer than {limits.fewest_sites:,} sites without a gap"
    if len(encode(whole).distinct_rows()) < limits.fewest_taxa:
        return f"fewer than {limits.fewest_taxa:,} distinct sequences without gaps"
    return None
