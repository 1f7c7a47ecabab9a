"""Sequences as a reader found them, before they are checked and become an alignment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.limits import check_shape
from evogauge.core.wording import counted, quoted
from evogauge.data.partition import Partition


@dataclass
class Draft:
    """`cells` holds the sequences one after another, and is changed in place when they are checked.

    `lines` says where each sequence starts in its file. `declared` are the data types, and `states` the
    morphological symbols, that the file itself names.
    """

    names: Sequence[str]
    cells: Array
    lengths: Sequence[int]
    lines: Sequence[int] | None = None
    declared: tuple[Partition, ...] = ()
    states: str = ""
    keep_case: bool = False
    polymorphisms: tuple[str, ...] = ()
    partitions: tuple[Partition, ...] = ()
    charsets: tuple[Partition, ...] = ()
    descriptions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_rows(
        cls, names: Sequence[str], rows: Sequence[str], lines: Sequence[int] | None = None
    ) -> "Draft":
        """From text without white space. A character outside Latin-1 becomes one that no alphabet has."""
        text = "".join(rows)
        if not text.isascii():
            text = text.translate({ord(symbol): 255 for symbol in set(text) if ord(symbol) > 255})
        cells = np.frombuffer(bytearray(text, "latin-1"), np.uint8)
        return cls(names, cells, [len(row) for row in rows], lines)

    def line_of(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])

    def matrix(self) -> Array:
        """The cells as taxa x sites. Refuses sequences that are empty or of unequal length."""
        if not self.names:
            raise InputError("There are no sequences.")
        if len(set(self.lengths)) > 1:
            usual, count = Counter(self.lengths).most_common(1)[0]
            row = next(i for i, length in enumerate(self.lengths) if length != usual)
            raise InputError(
                f"The sequences are of unequal length: {quoted(self.names[row])} has "
                f"{counted(self.lengths[row], 'site')}, but {quoted(self.names[self.lengths.index(usual)])} "
                f"has {usual:,}{f', as do {count - 1:,} more' if count > 1 else ''}. "
                "Align the sequences, or check whether the file was cut short.",
                self.line_of(row),
            )
        if not self.lengths[0]:
            raise InputError(
                "The sequences are empty. Check whether the file was cut short.", self.line_of(0)
            )
        check_shape(len(self.names), self.lengths[0])
        return self.cells.reshape(len(self.names), self.lengths[0])
