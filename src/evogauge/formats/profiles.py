"""Amino-acid profiles with weights: IQ-TREE's NEXUS, PhyloBayes's format, or a table.

A line that names the 20 amino acids gives their order; without one it is ARNDCQEGHILKMFPSTWYV. A row is a
weight and 20 frequencies, or the frequencies alone for equal weights.
"""

import math
import re

from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.alphabet import PROTEIN_ALPHABET
from evogauge.formats.text import FilePath, decode, numbered_lines, read_bytes, reading

_ORDER = PROTEIN_ALPHABET.states
_FREQUENCY = re.compile(r"frequency\s+([^\s=]+)\s*=\s*([\d.][^;]*);", re.IGNORECASE)
_MIX = re.compile(r"FMIX\{([^}]*)\}", re.IGNORECASE)


def read_profiles(path: FilePath) -> list[list[float]]:
    """Rows of a weight and 20 frequencies."""
    with reading(path):
        text = decode(read_bytes(path))
        rows = _nexus_rows(re.sub(r"\[[^\]]*\]", "", text)) if _FREQUENCY.search(text) else _table_rows(text)
        if not any(row[0] for row in rows):
            raise InputError("The file has no profile with a weight. Give a weight and 20 frequencies a row.")
    return rows


def _row(cells: list[str], line: int | None) -> list[float]:
    try:
        numbers = [1.0] * (len(cells) == len(_ORDER)) + [float(cell) for cell in cells]
    except ValueError:
        numbers = []
    if len(numbers) != len(_ORDER) + 1 or not all(0 <= number < math.inf for number in numbers):
        raise InputError("A profile must be a weight and 20 frequencies, none below 0. Correct it.", line)
    if abs(sum(numbers[1:]) - 1) > 0.01:
        raise InputError(f"A profile's frequencies sum to {sum(numbers[1:]):g}. They must sum to 1.", line)
    return numbers


def _table_rows(text: str) -> list[list[float]]:
    order, rows = list(_ORDER), list[list[float]]()
    for number, line in numbered_lines(text):
        # Beside other separators, a comma is a decimal one.
        plain = line.replace(",", ".") if re.search(r"\d,\d+[\t; ]+\d", line) else line
        cells = re.findall(r'[^\s,;"]+', plain)
        if sorted(letters := [cell.upper() for cell in cells[-len(_ORDER) :]]) == sorted(_ORDER):
            order = letters
        elif cells and not line.startswith("#") and (rows or sum(cell[0].isdigit() for cell in cells) > 10):
            weight, *frequencies = _row(cells, number)
            rows.append([weight, *(frequencies[order.index(residue)] for residue in _ORDER)])
    return rows


def _nexus_rows(text: str) -> list[list[float]]:
    profiles = {name.casefold(): re.findall(r"[^\s,]+", values) for name, values in _FREQUENCY.findall(text)}
    mixes = {re.sub(r"\s", "", mix) for mix in _MIX.findall(text)} or {",".join(profiles)}
    if len(mixes) > 1:
        raise InputError(f"The file defines {len(mixes)} mixtures. Keep the FMIX of one.")
    rows = []
    for name, *values in (part.split(":") for part in mixes.pop().split(",")):
        if name.casefold() not in profiles:
            raise InputError(f"The mixture uses {quoted(name)}, which no 'frequency' defines.")
        if values and not re.fullmatch(r"1(\.0*)?", values[0]):
            raise InputError(
                f"{quoted(name)} has the rate {values[0]}. Only mixtures of rate 1 are supported."
            )
        rows.append(_row(values[1:] + profiles[name.casefold()], None))
    return rows
