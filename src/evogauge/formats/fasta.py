"""FASTA and A2M.

A name is the first word of its header, or the whole header where first words repeat. White space inside
sequences and lines that start with a semicolon are skipped.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evogauge.core.arrays import Array, frozen
from evogauge.core.errors import InputError, LimitError
from evogauge.core.jit import kernel
from evogauge.core.limits import MAX_TAXA
from evogauge.core.simd import VECTOR_BYTES, address, first_byte_up_to, load_bits, store_bits
from evogauge.data.alignment import Alignment
from evogauge.data.draft import Draft
from evogauge.formats.plain_rows import rows_without_polymorphisms, underscored
from evogauge.formats.text import decode

_SPACE, _NEWLINE, _HEADER, _COMMENT = b" \n>;"
_INSERTS = re.compile(r"([a-z.]*)([^a-z.]?)")


def read_fasta(data: bytes | bytearray | memoryview, first_line: int, is_a2m: bool) -> Draft:
    text = frozen(np.frombuffer(data, np.uint8))
    cells, headers = np.empty(len(text) + 1, np.uint8), np.empty(len(text) + 1, np.uint8)
    records = np.empty((2, min(MAX_TAXA, len(text) // 2 + 1)), np.int64)
    count, cell_count, header_bytes = _scan(text, first_line, cells, headers, records)
    if count > MAX_TAXA:
        raise LimitError(f"The file has more sequences than the limit of {MAX_TAXA:,}. Use a subset.")
    lengths, lines = records[:, :count].tolist()
    names, descriptions = _names(decode(headers[:header_bytes].tobytes()))
    draft = Draft(names, cells[:cell_count], lengths, lines, descriptions=descriptions)
    return _with_inserts_padded(draft, is_a2m) if len(set(lengths)) > 1 else draft


@kernel
def _scan(text: Array, line: int, cells: Array, headers: Array, records: Array) -> tuple[int, int, int]:
    """Copy residues to `cells` and header lines to `headers`; `records` gets lengths and line numbers."""
    size = len(text)
    at = count = filled = header_bytes = 0
    while at < size:
        first = text[at]
        if first <= _SPACE:
            line += first == _NEWLINE
            at += 1
        elif first in (_HEADER, _COMMENT):
            if first == _HEADER:
                if count == records.shape[1]:
                    return count + 1, filled, header_bytes
                records[0, count] = 0
                records[1, count] = line
                count += 1
            at += 1
            while at < size and text[at] != _NEWLINE:
                headers[header_bytes] = text[at]
                header_bytes += first == _HEADER
                at += 1
            headers[header_bytes] = _NEWLINE
            header_bytes += first == _HEADER
        else:
            before = filled
            run = VECTOR_BYTES
            while run == VECTOR_BYTES and at + VECTOR_BYTES <= size:
                run = first_byte_up_to(address(text) + at, _SPACE)
                store_bits(address(cells) + filled, load_bits(address(text) + at))
                at += run
                filled += run
            while at < size and text[at] > _SPACE:
                cells[filled] = text[at]
                at += 1
                filled += 1
            records[0, count - 1] += filled - before
    return count, filled, header_bytes


def _names(text: str) -> tuple[list[str], dict[str, str]]:
    """Names and descriptions from header lines, each of which ends in a newline."""
    words = text.split()
    if "\n".join(words) == text[:-1] and words:
        return words, {}
    headers = [header.strip() for header in text.split("\n")[:-1]]
    parts = [header.split(maxsplit=1) or [""] for header in headers]
    names = [part[0] for part in parts]
    if len(set(names)) < len(names):
        return headers, {}
    return names, {part[0]: part[1] for part in parts if len(part) > 1}


def _with_inserts_padded(draft: Draft, is_a2m: bool) -> Draft:
    """A2M may leave out the dots that pad its lower-case inserts. Other drafts come back unchanged."""
    rows = np.split(draft.cells, np.cumsum(draft.lengths)[:-1])
    matches = {int(((row < ord("a")) & (row != ord("."))).sum()) for row in rows}
    if len(matches) > 1 or not any(((row >= ord("A")) & (row <= ord("Z"))).any() for row in rows):
        return draft
    if not is_a2m:
        try:
            draft.matrix()
        except InputError as error:
            error.cause += " If it is A2M, with inserts in lower case and no dots, end its name in .a2m."
            raise
    columns = matches.pop() + 1
    pieces = [_INSERTS.findall(row.tobytes().decode("latin-1"))[:columns] for row in rows]
    widths = [max(len(row[column][0]) for row in pieces) for column in range(columns)]
    padded = [
        "".join(insert.ljust(width, ".") + match for (insert, match), width in zip(row, widths, strict=True))
        for row in pieces
    ]
    return replace(Draft.of_rows(draft.names, padded, draft.lines), descriptions=draft.descriptions)


def names_survive(names: Sequence[str]) -> bool:
    """Whether a FASTA file with these headers reads back with the same names."""
    return _names("".join(f"{name}\n" for name in names))[0] == list(names)


def write_fasta(alignment: Alignment, notes: list[str]) -> Iterator[bytes]:
    names = (
        alignment.names if names_survive(alignment.names) else underscored(alignment.names, "FASTA", notes)
    )
    rows = rows_without_polymorphisms(alignment, "FASTA", notes)
    for original, name, row in zip(alignment.names, names, rows, strict=True):
        header = f"{name} {alignment.descriptions.get(original, '')}".rstrip()
        yield b">%b\n%b\n" % (header.encode(), row)
