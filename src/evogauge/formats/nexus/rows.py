"""The MATRIX command: cutting its text into named rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from evogauge.core.errors import InputError
from evogauge.core.wording import counted, nearest_hint, quoted
from evogauge.data.names import check_names
from evogauge.formats.site_ranges import fold
from evogauge.formats.statements import QUOTED, Statement, unquote
from evogauge.formats.text import numbered_lines

_LABEL = re.compile(rf"""\s*({QUOTED}|"[^"]*"|\S+)""")


@dataclass
class Row:
    name: str
    line: int
    pieces: list[str] = field(default_factory=list)
    length: int = 0

    def extend(self, cells: str) -> None:
        self.pieces.append(cells)
        self.length += len(cells)


def _whole_lines(matrix: Statement) -> list[tuple[int, str]]:
    """The lines of the matrix, joined where a polymorphism runs over a line end."""
    lines: list[tuple[int, str]] = []
    is_open = False
    for number, line in numbered_lines(matrix.text, matrix.line):
        if is_open:
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {line}"
        else:
            lines.append((number, line))
        opening = max(line.rfind("("), line.rfind("{"))
        is_open = (
            opening > max(line.rfind(")"), line.rfind("}"), line.rfind("'")) and len(line) - opening < 40
        )
    return lines


def _split_label(line: str) -> tuple[str, str]:
    label = _LABEL.match(line)
    return (unquote(label.group(1)), line[label.end() :]) if label else ("", "")


def read_rows(
    matrix: Statement,
    count: int | None,
    length: int,
    encode: Callable[[str], str],
    interleaved: bool,
    unwritten_names: Sequence[str] | None = None,
) -> list[Row]:
    """`count` rows of `length` cells. Rows have no labels in the text if `unwritten_names` gives them."""
    lines = _whole_lines(matrix)
    if unwritten_names is not None:
        rows = _unlabelled(lines, unwritten_names, length, encode, interleaved)
    elif interleaved or (count and _repeats_first_name(lines, count)):
        rows = _interleaved(lines, count, encode)
    else:
        rows = _sequential(lines, length, encode)
    if not matrix.closed and (not rows or len(rows) != count or any(row.length != length for row in rows)):
        raise InputError("The file ends inside the MATRIX. It was cut short; copy it again.", matrix.line)
    for row in rows:
        if row.length != length:
            raise _wrong_length(row, row.length, length)
    if not rows or (count is not None and len(rows) != count):
        raise InputError(
            f"The matrix has {counted(len(rows), 'row')}, but DIMENSIONS gives {count or 'none'}. "
            "Correct the count, or add the missing rows.",
            matrix.line,
        )
    return rows


def _wrong_length(row: Row, found: int, length: int) -> InputError:
    return InputError(
        f"Sequence {quoted(row.name)} has {counted(found, 'site')}, but DIMENSIONS gives {length:,}. "
        "Correct its length or the count, and put names that hold spaces in quotes.",
        row.line,
    )


def _repeats_first_name(lines: list[tuple[int, str]], count: int) -> bool:
    """Whether the matrix is interleaved without saying so."""
    return len(lines) >= 2 * count and _split_label(lines[count][1])[0] == _split_label(lines[0][1])[0]


def _sequential(lines: list[tuple[int, str]], length: int, encode: Callable[[str], str]) -> list[Row]:
    rows: list[Row] = []
    for number, line in lines:
        while line:
            starts_row = not rows or rows[-1].length == length
            if starts_row:
                name, line = _split_label(line)
                rows.append(Row(name, number))
            row, cells = rows[-1], encode(line)
            if row.length + len(cells) <= length:
                row.extend(cells)
                break
            rest = _fill_from_words(row, line, length, encode) if starts_row else None
            if rest is None or len(rest) <= length:
                raise _wrong_length(row, len(cells) if starts_row else row.length, length)
            line = rest
    return rows


def _fill_from_words(row: Row, line: str, length: int, encode: Callable[[str], str]) -> str | None:
    """Fill `row` from a line that holds further rows, and give the rest. None if it ends inside a word."""
    for word in re.finditer(r"(?:\([^)]*\)|\{[^}]*\}|\S)+", line):
        row.extend(encode(word.group()))
        if row.length >= length:
            return line[word.end() :] if row.length == length else None
    return None


def _interleaved(lines: list[tuple[int, str]], count: int | None, encode: Callable[[str], str]) -> list[Row]:
    named = [(number, *_split_label(line)) for number, line in lines]
    rows: dict[str, Row] = {}
    folded: dict[str, Row] = {}
    if count:
        check_names([name for _, name, _ in named[:count]], "sequence", [line[0] for line in named[:count]])
    for number, name, cells in named:
        row = rows.get(name) or (folded.get(fold(name)) if count is None or len(rows) == count else None)
        if row is None:
            if len(rows) == count:
                raise InputError(
                    f"{quoted(name)} is not among the first {count:,} rows, the number that DIMENSIONS gives."
                    f"{nearest_hint(name, rows)} Correct the name or the count.",
                    number,
                )
            row = rows[name] = folded[fold(name)] = Row(name, number)
        row.extend(encode(cells))
    return list(rows.values())


def _unlabelled(
    lines: list[tuple[int, str]],
    names: Sequence[str],
    length: int,
    encode: Callable[[str], str],
    interleaved: bool,
) -> list[Row]:
    if not names or not lines:
        return []
    rows = [Row(name, lines[0][0]) for name in names]
    if interleaved:
        for index, (_, line) in enumerate(lines):
            rows[index % len(rows)].extend(encode(line))
        return rows
    cells = encode("".join(line for _, line in lines))
    for index, row in enumerate(rows):
        row.extend(cells[index * length : None if row is rows[-1] else (index + 1) * length])
    return rows
