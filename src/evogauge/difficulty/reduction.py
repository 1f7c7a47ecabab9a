"""Naming the sequences that difficulty leaves out."""

from collections.abc import Sequence

from evogauge.core.arrays import Array
from evogauge.data.encoding import ALL_GAPS


def left_out(names: Sequence[str], representatives: Array) -> tuple[dict[str, list[str]], list[str]]:
    """Each sequence with the later ones that equal it, and the sequences that are all gaps."""
    duplicates: dict[str, list[str]] = {}
    all_gaps = []
    for row, first in enumerate(representatives.tolist()):
        if first == ALL_GAPS:
            all_gaps.append(names[row])
        elif first != row:
            duplicates.setdefault(names[first], []).append(names[row])
    return duplicates, all_gaps
