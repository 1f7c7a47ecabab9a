"""Finding the files of a genotype set from a prefix or from any one of them."""

import os
import re
from pathlib import Path

from evogauge.core.errors import InputError
from evogauge.formats.text import COMPRESSIONS, FilePath, plain_suffix

# For each kind of set, the endings that each of its files may have.
_SETS = {
    "eigensoft": (
        (".geno", ".eigenstratgeno", ".packedancestrymapgeno", ".ancestrymapgeno", ".tgeno"),
        (".snp",),
        (".ind",),
    ),
    "bed": ((".bed",), (".bim",), (".fam",)),
    "ped": ((".ped",), (".map", ".pedsnp")),
    "pgen": ((".pgen",), (".pvar",), (".psam",)),
    "vcf": ((".vcf", ".bcf"),),
    "npy": ((".npy",),),
}
_ENDING = re.compile(r"\.\w+(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)


def _existing(prefix: str, endings: tuple[str, ...]) -> list[Path]:
    names = (prefix + ending + packing for ending in endings for packing in ("", *COMPRESSIONS))
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113


def find_set(path: FilePath) -> tuple[str, list[Path]] | None:
    """The kind of set and its files; None if `path` is neither a file of a set nor the prefix of one."""
    name, suffix = os.fspath(path), plain_suffix(path)
    is_file = os.path.isfile(name)  # noqa: PTH113
    if is_file:
        kinds = [kind for kind, members in _SETS.items() if any(suffix in endings for endings in members)]
        prefix = _ENDING.sub("", name)
    else:
        kinds, prefix = [kind for kind, members in _SETS.items() if _existing(name, members[0])], name
    if not kinds:
        return None
    files = []
    for endings in _SETS[kinds[0]]:
        found = [Path(name)] if is_file and suffix in endings else _existing(prefix, endings)
        found += [_existing(prefix, _SETS[kind][0])[0] for kind in kinds[1:]]
        if not found:
            raise InputError(f"{prefix}{endings[0]} is missing. A set needs all of its files.", file=name)
        if len(found) > 1:
            raise InputError(f"This can mean {found[0]} or {found[1]}. Give the one file.", file=name)
        files.append(found[0])
    return kinds[0], files
