"""EIGENSOFT's formats: EIGENSTRAT, ANCESTRYMAP, PACKEDANCESTRYMAP and TGENO, each with a .snp and a .ind
file.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import counted, listed, quoted
from evogauge.data.genotypes import MISSING, Genotypes, Snps, blocks_of, byte_table, pack, unpack
from evogauge.data.names import check_names
from evogauge.formats.genotypes.lists import lines_of, only_snps, read_columns, size_mismatch, snps_of
from evogauge.formats.text import lines_in, opened, reading

EIGENSTRAT, ANCESTRYMAP, PACKED, TGENO = "eigenstrat", "ancestrymap", "packedancestrymap", "tgeno"

_HEADER_BYTES = 48
_REVERSED = byte_table([0, 1, 2, 3], high_bits_first=True)
_CODE_OF_DIGIT = bytes({48: 0, 49: 1, 50: 2, 57: MISSING}.get(byte, 255) for byte in range(256))
_NO_POPULATION = "Unknown"


def name_hash(names: Iterable[str]) -> int:
    whole = 0
    for name in names:
        own = 0
        for byte in name.encode():
            own = 23 * own + (byte - 256 if byte > 127 else byte)
        whole = (17 * whole ^ own) & 0xFFFFFFFF
    return whole


def read_eigensoft(geno: Path, snp: Path, ind: Path) -> Genotypes:
    samples, sexes, populations = read_columns(ind, [3])
    ids, chromosomes, morgans, positions, *alleles = read_columns(snp, [6, 4])
    with reading(ind):
        check_names(samples, "sample")
    with reading(snp):
        snps = snps_of(ids, chromosomes, morgans, positions, *(alleles or [["X"] * len(ids)] * 2))
    with reading(geno), opened(geno) as stream:
        start = stream.peek(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
        words = start.splitlines()[0].split() if start else []
        if start.startswith((b"GENO", b"TGENO")):
            kind, calls = _read_packed(stream, samples, ids)
        elif len(words) == 3 and not (
            len(calls_if_spaced := b"".join(words)) == len(samples) and calls_if_spaced.isdigit()
        ):
            kind, calls = ANCESTRYMAP, _read_ancestrymap(stream, samples, ids)
        else:
            kind, calls = EIGENSTRAT, _read_eigenstrat(stream, len(samples), len(ids))
    labels = tuple("" if population == _NO_POPULATION else population for population in populations)
    genotypes = only_snps(Genotypes(tuple(samples), labels, tuple(sexes), snps, calls, kind))
    if ignored := [
        sample
        for sample, population in zip(samples, populations, strict=True)
        if population.lower() == "ignore"
    ]:
        genotypes = genotypes.take_samples(
            [i for i, label in enumerate(populations) if label.lower() != "ignore"]
        )
        return replace(
            genotypes,
            notes=(f"{counted(len(ignored), 'sample')} marked Ignore left out: {listed(ignored)}.",),
        )
    return genotypes


def _read_packed(stream: BinaryIO, samples: list[str], ids: list[str]) -> tuple[str, Array]:
    words = stream.read(_HEADER_BYTES).partition(b"\0")[0].decode("latin-1").split()
    if words[1:3] != [str(len(samples)), str(len(ids))]:
        raise size_mismatch(f"the header {quoted(' '.join(words))}", len(samples), len(ids))
    for stored, names, ending in zip(words[3:5], (samples, ids), (".ind", ".snp"), strict=False):
        if stored.lower().lstrip("0") != f"{name_hash(names):x}".lstrip("0"):
            raise InputError(
                f"The hash in the header is not that of the names in the {ending} file, so "
                "they were changed or "
                f"reordered. Use the {ending} file that was written with this one."
            )
    is_transposed = words[0] == "TGENO"
    rows, columns = (len(samples), len(ids)) if is_transposed else (len(ids), len(samples))
    width = max(_HEADER_BYTES, -(-columns // 4))
    stream.read(0 if is_transposed else width - _HEADER_BYTES)
    body = bytearray(stream.read(rows * width + 1)).translate(_REVERSED)
    if is_transposed and len(body) == rows * -(-columns // 4):
        width = -(-columns // 4)
    if len(body) != rows * width:
        raise size_mismatch(
            f"{len(body):,}{'+' * (len(body) > rows * width)} bytes of calls, not {rows * width:,}",
            len(samples),
            len(ids),
        )
    calls = np.frombuffer(body, np.uint8).reshape(rows, width)[:, : -(-columns // 4)]
    if not is_transposed:
        return PACKED, np.ascontiguousarray(calls)
    pieces = [pack(unpack(calls[:, start : start + 256], 1024).T) for start in range(0, calls.shape[1], 256)]
    return TGENO, np.concatenate(pieces)[:columns]


def _read_eigenstrat(stream: BinaryIO, samples: int, snps: int) -> Array:
    lines, pieces = lines_in(stream), []
    while batch := list(islice(lines, 4096)):
        rows = [line if len(line) == samples else b"".join(line.split()) for _, line in batch]
        codes = b"".join(rows).translate(_CODE_OF_DIGIT)
        if 255 in codes or set(map(len, rows)) != {samples}:
            index = next(
                i for i, row in enumerate(rows) if len(row) != samples or 255 in row.translate(_CODE_OF_DIGIT)
            )
            error = size_mismatch(f"{len(rows[index]):,} calls on this line", samples, snps)
            raise InputError(
                error.cause if len(rows[index]) != samples else "A call is not 0, 1, 2 or 9. Correct it.",
                batch[index][0],
            )
        pieces.append(pack(np.frombuffer(codes, np.uint8).reshape(-1, samples)))
    if sum(map(len, pieces)) != snps:
        raise size_mismatch(f"{sum(map(len, pieces)):,} lines", samples, snps)
    return np.concatenate(pieces)


def _read_ancestrymap(stream: BinaryIO, samples: list[str], ids: list[str]) -> Array:
    row_of, column_of = ({name.encode(): i for i, name in enumerate(names)} for names in (ids, samples))
    if len(row_of) < len(ids):
        check_names(ids, "SNP")
    code_of = {b"0": 0, b"1": 1, b"2": 2, b"-1": MISSING, b"9": MISSING}
    codes = np.full((len(ids), len(samples)), MISSING, np.uint8)
    for number, line in lines_in(stream):
        try:
            snp, sample, count = line.split()
            codes[row_of[snp], column_of[sample]] = code_of[count]
        except (ValueError, KeyError):
            raise InputError(
                f"{quoted(line.decode('latin-1'))} is not a listed SNP, a listed sample and a count "
                "from 0 to 2. Correct it.",
                number,
            ) from None
    return pack(codes)


def eigensoft_files(genotypes: Genotypes, packed: bool) -> dict[str, Iterator[bytes]]:
    """The content of each file, by its ending."""
    snps: Snps = genotypes.snps
    labels = [population or _NO_POPULATION for population in genotypes.populations]
    return {
        ".ind": lines_of(genotypes.samples, genotypes.sexes, labels),
        ".snp": lines_of(*(values.tolist() for values in vars(snps).values())),
        ".geno": _packed_content(genotypes) if packed else _eigenstrat_content(genotypes),
    }


def _eigenstrat_content(genotypes: Genotypes) -> Iterator[bytes]:
    for block in blocks_of(np.arange(len(genotypes.snps)), len(genotypes.samples)):
        yield (
            np.pad(genotypes.codes(block), ((0, 0), (0, 1)), constant_values=4)
            .tobytes()
            .translate(b"0129\n".ljust(256))
        )


def _packed_content(genotypes: Genotypes) -> Iterator[bytes]:
    width = max(_HEADER_BYTES, genotypes.calls.shape[1])
    hashes = name_hash(genotypes.samples), name_hash(genotypes.snps.ids.tolist())
    yield (b"GENO %7d %7d %x %x" % (len(genotypes.samples), len(genotypes.snps), *hashes)).ljust(width, b"\0")
    for block in blocks_of(np.arange(len(genotypes.snps)), len(genotypes.samples)):
        yield (
            np.pad(genotypes.calls[block], ((0, 0), (0, width - genotypes.calls.shape[1])))
            .tobytes()
            .translate(_REVERSED)
        )
