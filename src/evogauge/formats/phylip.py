"""PHYLIP.

The file does not say how its names end or whether it is interleaved. Every reading is tried, and the one
that gives the header's shape is taken. A header flag I or S settles the layout.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from evogauge.core.errors import InputError
from evogauge.core.limits import check_shape
from evogauge.core.wording import counted, quoted
from evogauge.data.alignment import Alignment
from evogauge.data.building import build_alignment
from evogauge.data.draft import Draft
from evogauge.formats.plain_rows import rows_without_polymorphisms, underscored
from evogauge.formats.text import numbered_lines, squeezed

_Lines: TypeAlias = list[tuple[int, str]]
_NameRule: TypeAlias = Callable[[str], tuple[str, str]]

_WIDE_SPACE = re.compile(r"\t| {2}")


class _Reading(NamedTuple):
    names: list[str]
    rows: list[str]
    lines: list[int]


class _Misfit(InputError):
    """A reading fails. The reading under which most sequences fit explains the failure."""

    def __init__(self, cause: str, line: int, fitting: int) -> None:
        super().__init__(cause, line)
        self.fitting = fitting


def _relaxed(line: str) -> tuple[str, str]:
    name, *rest = line.split(maxsplit=1)
    return name, squeezed("".join(rest))


def _strict(line: str) -> tuple[str, str]:
    return line[:10].strip(), squeezed(line[10:])


def _up_to_wide_space(line: str) -> tuple[str, str]:
    name, *rest = _WIDE_SPACE.split(line.lstrip(), maxsplit=1)
    return name, squeezed("".join(rest))


def read_phylip(text: str, first_line: int) -> Draft:
    (_, header), *body = numbered_lines(text, first_line)
    *counts, flags = [*header.upper().split(maxsplit=2), ""][:3]
    taxa, sites = (int(count[:30]) for count in counts)
    check_shape(taxa, sites, first_line)
    if not taxa or not sites:
        raise InputError(f"The header gives {taxa} taxa and {sites} sites. Correct it.", first_line)
    if len(body) < taxa:
        raise InputError(
            f"The header gives {taxa:,} taxa, but {counted(len(body), 'line')} of data follow. "
            "Correct the header, or check whether the file was cut short.",
            first_line,
        )
    layouts = {"I": _interleaved, "S": _sequential}
    if len(body) == taxa:
        flags = "I"
    readings, misfits = [], []
    for layout in [layouts[flag] for flag in layouts if flag in flags] or layouts.values():
        for rule in (_relaxed, _strict, _up_to_wide_space):
            try:
                readings.append(layout(body, taxa, sites, rule))
                break
            except _Misfit as misfit:
                misfits.append(misfit)
    if not readings:
        best = max(misfits, key=lambda misfit: misfit.fitting)
        raise InputError(best.cause, best.line)
    return Draft.of_rows(*_only_reading(readings, first_line))


def _only_reading(readings: list[_Reading], line: int) -> _Reading:
    if readings[0] == readings[-1]:
        return readings[0]
    valid = [reading for reading in readings if _is_alignment(reading)]
    if len(valid) > 1:
        raise InputError(
            f"The file reads as interleaved PHYLIP, with a second sequence {quoted(valid[0].names[1])}, "
            f"or as sequential, with {quoted(valid[1].names[1])}. Add I or S to the end of the header line.",
            line,
        )
    return (valid or readings)[0]


def _is_alignment(reading: _Reading) -> bool:
    try:
        build_alignment(Draft.of_rows(*reading))
    except InputError:
        return False
    return True


def _wrong_length(name: str, length: int, sites: int, line: int, fitting: int) -> _Misfit:
    return _Misfit(
        f"Sequence {quoted(name)} has {counted(length, 'site')}, but the header gives {sites:,}. "
        "Correct its length or the header, or check whether the file was cut short.",
        line,
        fitting,
    )


def _interleaved(body: _Lines, taxa: int, sites: int, rule: _NameRule) -> _Reading:
    reading = _Reading([], [], [])
    for index, (number, line) in enumerate(body[:taxa]):
        name, start = rule(line)
        rest = [line for _, line in body[index + taxa :: taxa]]
        row = start + squeezed("".join(rest))
        if len(row) != sites and rest and all(line.lstrip().startswith(name) for line in rest):
            row = start + "".join(rule(line)[1] for line in rest)  # some programs repeat the names
        if len(row) != sites:
            raise _wrong_length(name, len(row), sites, number, index)
        reading.names.append(name)
        reading.rows.append(row)
        reading.lines.append(number)
    return reading


def _sequential(body: _Lines, taxa: int, sites: int, rule: _NameRule) -> _Reading:
    reading = _Reading([], [], [])
    lines = iter(body)
    for number, line in lines:
        done = len(reading.names)
        if done == taxa:
            raise _Misfit(
                f"The header gives {taxa:,} taxa, but more data follows them. Correct the header, or give "
                "each alignment a file of its own.",
                number,
                done,
            )
        name, start = rule(line)
        pieces, length = [start], len(start)
        while length < sites and (following := next(lines, None)):
            pieces.append(squeezed(following[1]))
            length += len(pieces[-1])
        if length != sites:
            # A short sequence swallows the line that starts the next one.
            swallowed = len(pieces[-1]) if length > sites and len(pieces) > 1 else 0
            raise _wrong_length(name, length - swallowed, sites, number, done)
        reading.names.append(name)
        reading.rows.append("".join(pieces))
        reading.lines.append(number)
    if len(reading.names) < taxa:
        raise _Misfit(
            f"The header gives {taxa:,} taxa, but the file ends after {len(reading.names):,}. "
            "Correct the header, or check whether the file was cut short.",
            body[-1][0],
            len(reading.names),
        )
    return reading


def write_phylip(alignment: Alignment, notes: list[str]) -> Iterator[bytes]:
    """Relaxed and sequential. Where every name has under ten letters, it is strict PHYLIP as well."""
    names = underscored(alignment.names, "PHYLIP", notes)
    width = max(9, *map(len, names))
    yield f"{alignment.taxa} {alignment.sites}\n".encode()
    for name, row in zip(names, rows_without_polymorphisms(alignment, "PHYLIP", notes), strict=True):
        yield b"%b %b\n" % (name.ljust(width).encode(), row)
