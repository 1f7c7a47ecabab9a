"""An amino-acid matrix in PAML's layout: 190 rates of the lower triangle, 20 frequencies, then any text."""

import math

from evogauge.core.errors import InputError
from evogauge.formats.text import FilePath, decode, numbered_lines, read_bytes, reading

_NUMBERS = 210


def read_paml_matrix(path: FilePath) -> list[float]:
    numbers: list[float] = []
    with reading(path):
        for line, text in numbered_lines(decode(read_bytes(path))):
            try:
                found = [float(word) for word in text.replace(";", " ").split()[: _NUMBERS - len(numbers)]]
            except ValueError:
                if not numbers:
                    continue  # a title
                found = [math.nan]
            if not all(0 <= value < math.inf for value in found):
                raise InputError("A rate or frequency is not a number of 0 or more. Correct it.", line)
            numbers += found
        if len(numbers) < _NUMBERS:
            raise InputError(
                f"A PAML matrix has 190 rates and 20 frequencies; this has {len(numbers)} numbers."
            )
    return numbers
