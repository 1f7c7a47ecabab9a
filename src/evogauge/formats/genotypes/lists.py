"""The lists of samples and SNPs that go with genotype files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.genotypes import Genotypes, Snps
from evogauge.formats.text import decode, numbered_lines, read_bytes, reading

TEXT = np.dtypes.StringDType()
NOT_BIALLELIC, NOT_SNP = "more than two alleles", "not a SNP"


def read_columns(path: Path, widths: Sequence[int], comment: str = "#") -> list[list[str]]:
    """The columns of a file whose lines all have the same number of words, one of `widths`."""
    with reading(path):
        text = decode(read_bytes(path))
        lines = [line for line in text.split("\n") if line and not line.isspace()]
        if comment and comment in text:
            lines = [line for line in lines if not line.lstrip().startswith(comment)]
        if not lines:
            raise InputError("The file is empty. Check the step that wrote it.")
        words, width = " ".join(lines).split(), len(lines[0].split())
        if width not in widths or len(words) != width * len(lines):
            wanted = [width] if width in widths else widths
            number, line = next(
                (n, line)
                for n, line in numbered_lines(text)
                if len(line.split()) not in wanted and line.lstrip()[0] != comment
            )
            raise InputError(
                f"{quoted(line.strip())} has {len(line.split())} columns, and needs "
                f"{' or '.join(map(str, wanted))}. "
                "Names must hold no spaces.",
                number,
            )
    return [words[column::width] for column in range(width)]


def snps_of(
    ids: Sequence[str],
    chromosomes: Sequence[str],
    morgans: Sequence[str] | Array,
    positions: Sequence[str] | Array,
    counted: Sequence[str],
    other: Sequence[str],
) -> Snps:
    try:
        genetic, physical = np.array(morgans, np.float64), np.array(positions, np.float64).astype(np.int64)
    except ValueError as error:
        raise InputError(
            f"A SNP's position is not a number ({error}). Check the order of the columns."
        ) from None
    return Snps(
        np.array(ids, TEXT),
        np.array(chromosomes, TEXT),
        genetic,
        physical,
        np.array(counted, TEXT),
        np.array(other, TEXT),
    )


def only_snps(genotypes: Genotypes) -> Genotypes:
    """Without the records that have several other alleles, or an allele that is not one base."""
    alleles = genotypes.snps.counted, genotypes.snps.other
    genotypes = genotypes.take_snps(
        np.all([np.strings.find(a, ",") < 0 for a in alleles], axis=0), NOT_BIALLELIC
    )
    single = [
        (np.strings.str_len(a) == 1) & (a != "I") & (a != "D") & (a != "*") & (a != "-")
        for a in (genotypes.snps.counted, genotypes.snps.other)
    ]
    return genotypes.take_snps(single[0] & single[1], NOT_SNP)


def lines_of(*columns: Iterable[object]) -> Iterator[bytes]:
    for row in zip(*columns, strict=True):
        line = "\t".join(map(str, row))
        if len(line.split()) != len(row):
            raise InputError(f"The format cannot hold the spaces in {quoted(line)}. Rename it.")
        yield f"{line}\n".encode()


def size_mismatch(found: str, samples: int, snps: int) -> InputError:
    return InputError(
        f"The file has {found}, but its lists have {samples:,} samples and {snps:,} SNPs. "
        "Use the files of one "
        "set, and check whether any was cut short."
    )
