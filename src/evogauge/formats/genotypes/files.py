"""Reading and writing genotypes in any supported format."""

from collections.abc import Callable
from pathlib import Path

from evogauge.core.errors import InputError
from evogauge.core.output import refuse_overwrite, write_file
from evogauge.data.genotypes import Genotypes, Matrix
from evogauge.formats.genotypes.eigensoft import EIGENSTRAT, PACKED, eigensoft_files, read_eigensoft
from evogauge.formats.genotypes.file_sets import find_set
from evogauge.formats.genotypes.numeric import read_npy, read_numeric_table
from evogauge.formats.genotypes.plink import BED, bed_files, read_bed, read_ped, read_pgen
from evogauge.formats.genotypes.vcf import read_vcf
from evogauge.formats.text import FilePath

_READERS: dict[str, Callable[..., Genotypes | Matrix]] = {
    "eigensoft": read_eigensoft,
    "bed": read_bed,
    "ped": read_ped,
    "pgen": read_pgen,
    "vcf": read_vcf,
    "npy": read_npy,
}
_FORMAT_OF_ENDING = {
    ".geno": EIGENSTRAT,
    ".eigenstratgeno": EIGENSTRAT,
    ".packedancestrymapgeno": PACKED,
    ".bed": BED,
}


def read_genotypes(path: FilePath) -> Genotypes | Matrix:
    """Read a set of genotype files, by its prefix or any one of them. Another file is read as a numeric
    table.
    """
    found = find_set(path)
    return _READERS[found[0]](*found[1]) if found else read_numeric_table(Path(path))


def genotype_output(path: FilePath, format: str | None, force: bool) -> tuple[str, dict[str, Path]]:
    """The format to write, and its files by ending. Refuses before any work is done."""
    target = Path(path)
    name = (format or _FORMAT_OF_ENDING.get(target.suffix.lower(), "")).lower()
    if name not in _FORMAT_OF_ENDING.values():
        raise InputError(
            f"End the name {str(path)!r} in .geno or .bed, or pass --format {EIGENSTRAT}, {PACKED} or {BED}."
        )
    is_named = target.suffix.lower() in _FORMAT_OF_ENDING
    prefix = str(target.with_suffix("") if is_named else target)
    main, *others = (".bed", ".bim", ".fam") if name == BED else (".geno", ".snp", ".ind")
    files = {ending: Path(prefix + ending) for ending in others} | {
        main: target if is_named else Path(prefix + main)
    }
    for file in files.values():
        refuse_overwrite(file, force)
    return name, files


def write_genotypes(
    genotypes: Genotypes, path: FilePath, format: str | None = None, force: bool = False
) -> None:
    """Write EIGENSTRAT (.geno), BED (.bed) or, with `format`, PACKEDANCESTRYMAP, each with its two lists."""
    name, files = genotype_output(path, format, force)
    contents = bed_files(genotypes) if name == BED else eigensoft_files(genotypes, name == PACKED)
    # The lists can refuse a name, so they are made before any file is touched.
    lists = {ending: b"".join(contents[ending]) for ending in list(files)[:2]}
    for ending, file in files.items():
        write_file(file, lists.get(ending, contents[ending]), force)
