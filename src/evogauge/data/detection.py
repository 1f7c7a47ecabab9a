"""Telling the data type of sites from their content."""

import string

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import listed
from evogauge.data.alphabet import DNA, DNA_ALPHABET, MORPHOLOGICAL, PROTEIN

_DIGITS = frozenset(string.digits.encode())
_LETTERS = frozenset(string.ascii_uppercase.encode()) - {ord("X")}
_ONLY_IN_PROTEIN = _LETTERS - set(map(ord, DNA_ALPHABET.masks))
# No real protein comes near this share of the letters A, C, G, T, U and N.
_SURELY_NUCLEOTIDES = 0.95
# Lettered morphological states follow the digits, so they do not fill this many columns in a row.
_MOLECULAR_RUN = 20
_SAMPLED_CELLS = 4000


def detect_data_type(cells: Array, symbols: bytes) -> str:
    """The type of the taxa x sites `cells`, in which `symbols` occur. Refuses to guess between two."""
    if not _DIGITS.isdisjoint(symbols):
        if not _LETTERS.isdisjoint(symbols):
            _refuse_molecules_among_digits(cells)
        return MORPHOLOGICAL
    strays = sorted(_ONLY_IN_PROTEIN.intersection(symbols))
    if not strays:
        return DNA
    # A sample settles it for nearly every protein, at a fraction of the cost.
    sample = cells[:: max(1, cells.size // _SAMPLED_CELLS)]
    if _nucleotide_share(sample) > 0.5 and _nucleotide_share(cells) > _SURELY_NUCLEOTIDES:
        row, site = np.argwhere(cells == strays[0])[0] + 1
        raise InputError(
            f"The sequences can be read as DNA with the stray letters {listed([chr(s) for s in strays])} "
            f"(first in sequence {row}), or as protein. Replace those letters by N, "
            f"starting at site {site}, or pass --type protein."
        )
    return PROTEIN


def _nucleotide_share(cells: Array) -> float:
    counts = sum(np.bincount(row, minlength=256) for row in cells) + np.zeros(256)
    letters = counts[list(_LETTERS)].sum()
    return float(counts[list(b"ACGTUN")].sum() / letters) if letters else 1.0


def _refuse_molecules_among_digits(cells: Array) -> None:
    digits = np.asarray(((cells >= ord("0")) & (cells <= ord("9"))).any(axis=0))
    letters = ((cells >= ord("A")) & (cells <= ord("Z")) & (cells != ord("X"))).any(axis=0)
    breaks = np.flatnonzero(np.concatenate([[True], digits[digits | letters], [True]]))
    if np.diff(breaks).max() > _MOLECULAR_RUN:
        site = int(np.argmax(digits))
        row = int(np.argmax((cells[:, site] >= ord("0")) & (cells[:, site] <= ord("9"))))
        raise InputError(
            f"The sequences hold long runs of letters, and digits too (first in sequence {row + 1}, site "
            f"{site + 1}). They can be read as molecules beside morphology, or as morphological states. "
            "Give the data types with --partitions, pass --type morphological, or remove the digits."
        )
