"""The alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evogauge.core.arrays import Array, frozen
from evogauge.core.errors import InputError
from evogauge.core.wording import nearest_hint, quoted
from evogauge.data.alphabet import MIXED, Alphabet
from evogauge.data.partition import Partition

# Residues from this value up stand for entries of `Alignment.polymorphisms`.
FIRST_POLYMORPHISM = 128
MAX_POLYMORPHISMS = 128


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """Sequences of equal length. Make one with `read_alignment` or `as_alignment`.

    `residues` is a read-only taxa x sites array of ASCII codes in upper case. Site j is written in
    `alphabets[site_alphabet[j]]`, and `symbols[k]` holds at least the residues that occur under
    alphabet k. `partitions` do not overlap; `charsets` are a NEXUS file's named sets, which may.
    `notes` say what the reader saw and did not use.
    """

    names: tuple[str, ...]
    residues: Array
    alphabets: tuple[Alphabet, ...]
    site_alphabet: Array
    symbols: tuple[bytes, ...]
    polymorphisms: tuple[str, ...] = ()
    partitions: tuple[Partition, ...] = ()
    charsets: tuple[Partition, ...] = ()
    descriptions: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def taxa(self) -> int:
        return len(self.names)

    @property
    def sites(self) -> int:
        return int(self.residues.shape[1])

    @property
    def data_type(self) -> str:
        return self.alphabets[0].data_type if len(self.alphabets) == 1 else MIXED

    def sequence(self, taxon: str | int) -> str:
        """One row as text, with polymorphisms spelled out as in NEXUS."""
        if isinstance(taxon, str):
            if taxon not in self.names:
                raise InputError(f"No sequence is named {quoted(taxon)}.{nearest_hint(taxon, self.names)}")
            taxon = self.names.index(taxon)
        return self.text_of(self.residues[taxon].tobytes())

    def text_of(self, row: bytes) -> str:
        text = row.decode("latin-1")
        spellings = dict(enumerate(self.polymorphisms, FIRST_POLYMORPHISM))
        return text.translate(spellings) if spellings else text

    def to_dict(self) -> dict[str, str]:
        return {name: self.sequence(index) for index, name in enumerate(self.names)}

    def take_taxa(self, rows: Sequence[int] | Array) -> "Alignment":
        """The alignment of the sequences at `rows`, in that order."""
        names = tuple(self.names[row] for row in rows)
        return replace(self, names=names, residues=frozen(self.residues[np.asarray(rows, np.int64)]))

    def take_sites(self, sites: Sequence[int] | Array) -> "Alignment":
        """The alignment of the columns at `sites`, counted from 0, without partitions and character sets."""
        sites = np.asarray(sites, np.int64)
        kept, site_alphabet = np.unique(self.site_alphabet[sites], return_inverse=True)
        return Alignment(
            self.names,
            frozen(self.residues.take(sites, axis=1)),
            tuple(self.alphabets[index] for index in kept),
            frozen(site_alphabet.astype(self.site_alphabet.dtype)),
            tuple(self.symbols[index] for index in kept),
            self.polymorphisms,
        )

    def rows(self) -> Iterator[bytes]:
        """Writers take the residues from here, so that a subclass can make them as they are needed."""
        return (row.tobytes() for row in self.residues)

    def states(self) -> Array:
        """Taxa x sites of indices into each site's alphabet; -1 for gaps, unknowns and ambiguity codes."""
        tables = np.full((len(self.alphabets), 256), -1, np.int8)
        for table, alphabet in zip(tables, self.alphabets, strict=True):
            for symbol, mask in alphabet.masks.items():
                table[ord(symbol)] = mask.bit_length() - 1 if mask.bit_count() == 1 else -1
        return np.asarray(
            tables[0].take(self.residues) if len(tables) == 1 else tables[self.site_alphabet, self.residues]
        )

    def plain(self) -> "Alignment":
        """Of one data type, with '-' for whatever is not a state, and without partitions."""
        letters = f"{self.alphabets[0].states}-".encode()
        residues = frozen(np.frombuffer(letters, np.uint8).take(self.states()))
        return Alignment(self.names, residues, self.alphabets, self.site_alphabet, (letters,))

    def state_counts(self) -> Array:
        """States x sites of a plain alignment, with the gaps last."""
        kind = np.min_scalar_type(self.taxa)
        letters = f"{self.alphabets[0].states}-".encode()
        return np.array(
            [(self.residues == letter).view(np.uint8).sum(axis=0, dtype=kind) for letter in letters], np.int32
        )

    def __repr__(self) -> str:
        return f"Alignment({self.taxa} taxa x {self.sites} sites, {self.data_type})"


def spelled(residue: int, polymorphisms: Sequence[str]) -> str:
    """The symbols behind a residue: itself, or the members of its polymorphism."""
    index = residue - FIRST_POLYMORPHISM
    return polymorphisms[index][1:-1] if 0 <= index < len(polymorphisms) else chr(residue)
