"""Clustal: a title, then blocks of names and residues. Counts and conservation lines are skipped."""

from evogauge.data.draft import Draft
from evogauge.data.names import check_names
from evogauge.formats.text import numbered_lines


def read_clustal(text: str, first_line: int) -> Draft:
    rows = []
    for number, line in numbered_lines(text, first_line)[1:]:
        if line.strip("*:. \t"):
            name, *words = line.split()
            counted = len(words) > 1 and words[-1].isdigit()
            rows.append((number, name, "".join(words[:-1] if counted else words)))
    return join_blocks(rows)


def join_blocks(rows: list[tuple[int, str, str]]) -> Draft:
    """Join (line, name, residues) rows that name every sequence once in each block."""
    pieces: dict[str, list[str]] = {}
    lines: dict[str, int] = {}
    for number, name, residues in rows:
        pieces.setdefault(name, []).append(residues)
        lines.setdefault(name, number)
    if rows:
        _refuse_repeats_within_a_block(rows, pieces)
    return Draft.of_rows(list(pieces), ["".join(blocks) for blocks in pieces.values()], list(lines.values()))


def _refuse_repeats_within_a_block(rows: list[tuple[int, str, str]], pieces: dict[str, list[str]]) -> None:
    """A name that two sequences share has a multiple of the others' rows."""
    counts = sorted(len(blocks) for blocks in pieces.values())
    blocks = counts[(len(counts) - 1) // 2]
    if counts[-1] >= 2 * blocks and len(rows) % blocks == 0:
        block = rows[: len(rows) // blocks]
        check_names([row[1] for row in block], "sequence", [row[0] for row in block])
