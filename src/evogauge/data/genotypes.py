"""Genotypes at two bits a call, and plain numeric matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel

MISSING = 3
CALL_VALUES = np.array([0, 1, 2, np.nan], np.float32)
_CELLS_PER_BLOCK = 1 << 21


@dataclass(frozen=True, eq=False)
class Snps:
    """One entry per SNP in each array. A call counts the copies of the allele `counted`."""

    ids: Array
    chromosomes: Array
    morgans: Array
    positions: Array
    counted: Array
    other: Array

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Array) -> "Snps":
        return Snps(**{name: values[chosen] for name, values in vars(self).items()})


@dataclass(frozen=True, eq=False, repr=False)
class Genotypes:
    """`calls` has a row per SNP, with four samples a byte from the low bits up: 0, 1, 2 or MISSING.

    A sample without a population has "". `left_out` counts the records that were dropped, by reason.
    """

    samples: tuple[str, ...]
    populations: tuple[str, ...]
    sexes: tuple[str, ...]
    snps: Snps
    calls: Array
    format: str = ""
    left_out: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def decode(self, snps: Array, values: Array = CALL_VALUES) -> Array:
        """SNPs x samples. `values` gives the number for each of the four calls, for all SNPs or for each."""
        decoded = np.empty((len(snps), 4 * self.calls.shape[1]), np.float32)
        tables = np.array(np.broadcast_to(values, (len(snps), 4)), np.float32, order="C")
        _decode(self.calls, snps, tables, decoded)
        return decoded[:, : len(self.samples)]

    def codes(self, snps: Array) -> Array:
        """SNPs x samples, a byte a call."""
        return unpack(self.calls[snps], len(self.samples))

    def take_snps(self, kept: Array, reason: str) -> "Genotypes":
        """Those where `kept` is true. The others are counted under `reason`."""
        dropped = len(kept) - int(kept.sum())
        if not dropped:
            return self
        left_out = self.left_out | {reason: self.left_out.get(reason, 0) + dropped}
        return replace(self, snps=self.snps.take(kept), calls=self.calls[kept], left_out=left_out)

    def take_samples(self, chosen: Sequence[int] | Array) -> "Genotypes":
        if np.array_equal(chosen, np.arange(len(self.samples))):
            return self
        calls = np.empty((len(self.snps), -(-len(chosen) // 4)), np.uint8)
        for block in blocks_of(np.arange(len(self.snps)), len(self.samples)):
            calls[block] = pack(self.codes(block).take(chosen, axis=1))
        samples, populations, sexes = (
            tuple(each[i] for i in chosen) for each in (self.samples, self.populations, self.sexes)
        )
        return replace(self, samples=samples, populations=populations, sexes=sexes, calls=calls)

    def __repr__(self) -> str:
        return f"Genotypes({len(self.samples)} samples x {len(self.snps)} SNPs)"


@dataclass(frozen=True, eq=False)
class Matrix:
    """`values` is samples x features, with NaN for a missing value."""

    samples: tuple[str, ...]
    populations: tuple[str, ...]
    values: Array
    format: str = ""
    notes: tuple[str, ...] = ()

    def take_samples(self, chosen: Sequence[int] | Array) -> "Matrix":
        samples, populations = (tuple(each[i] for i in chosen) for each in (self.samples, self.populations))
        return replace(self, samples=samples, populations=populations, values=self.values[np.asarray(chosen)])


def blocks_of(snps: Array, samples: int) -> Iterator[Array]:
    """Runs of `snps` small enough to decode at once."""
    size = max(256, _CELLS_PER_BLOCK // samples)
    return (snps[start : start + size] for start in range(0, len(snps), size))


def pack(codes: Array) -> Array:
    padded = np.zeros((len(codes), -(-codes.shape[1] // 4) * 4), np.uint8)
    padded[:, : codes.shape[1]] = codes
    # One product gathers the four pairs of bits in the top byte.
    return np.asarray(padded.view("<u4") * np.uint32(0x01041040) >> 24, np.uint8)


_UNPACKED = (np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3).astype(np.uint8)


def unpack(calls: Array, count: int) -> Array:
    return _UNPACKED.view("<u4")[:, 0][calls].view(np.uint8)[:, :count]


def byte_table(meanings: Sequence[int], high_bits_first: bool = False) -> bytes:
    """For `bytes.translate`: turn each two-bit code c into `meanings[c]`, and perhaps reverse their order."""
    return pack(np.array(meanings, np.uint8)[_UNPACKED[:, ::-1] if high_bits_first else _UNPACKED]).tobytes()


@kernel
def _decode(calls: Array, snps: Array, tables: Array, decoded: Array) -> None:
    for row in range(len(snps)):
        source, target = calls[snps[row]], decoded[row]
        none, one, two, missing = tables[row, 0], tables[row, 1], tables[row, 2], tables[row, 3]
        for byte in range(len(source)):
            for place in range(4):
                call = source[byte] >> (2 * place)
                low, high = (one, missing) if call & 1 else (none, two)
                target[4 * byte + place] = high if call & 2 else low
