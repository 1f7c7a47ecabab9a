"""Tables of fitted indel parameters: ours, or SpartaABC's estimates under its rich indel model."""

from collections.abc import Sequence

from evogauge.formats.table import read_table
from evogauge.formats.text import FilePath, reading

_SPARTA_NAMES = {
    "r_i": "insertion_rate",
    "r_d": "deletion_rate",
    "a_i": "insertion_exponent",
    "a_d": "deletion_exponent",
    "rl": "root_length",
}


def read_indel_fits(path: FilePath, columns: Sequence[str]) -> tuple[list[list[float]], set[int]]:
    """The rows' values in `columns`, and the longest indels that they name. Failed fits are skipped."""
    aliases = [(prefix + theirs, ours) for theirs, ours in _SPARTA_NAMES.items() for prefix in ("", "rim_")]
    with reading(path):
        rows = [row for row in read_table(path, tuple(columns), aliases) if not row.cells.get("error")]
        longest = {int(row.number("longest")) for row in rows if row.cells.get("longest")}
        return [[row.number(name) for name in columns] for row in rows], longest
