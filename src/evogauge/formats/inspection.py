"""Describing and converting a file, whatever it holds."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.output import refuse_overwrite
from evogauge.data.alignment import Alignment
from evogauge.data.genotypes import Genotypes, Matrix
from evogauge.data.partition import Partition
from evogauge.data.tree import Tree
from evogauge.formats.genotypes.file_sets import find_set
from evogauge.formats.genotypes.files import genotype_output, read_genotypes, write_genotypes
from evogauge.formats.reading import InputFile, PartitionSource
from evogauge.formats.site_ranges import ranges_text
from evogauge.formats.text import FilePath, plain_suffix
from evogauge.formats.writing import output_format, write_data


@dataclass(frozen=True)
class FileContent:
    """Everything that a file holds."""

    file: str
    format: str
    alignment: Alignment | None
    trees: tuple[Tree, ...]
    partitions: tuple[Partition, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        names = self.alignment.names if self.alignment else [n for tree in self.trees for n in tree.names]
        names = list(dict.fromkeys(names))
        record: dict[str, Any] = {
            "file": self.file,
            "format": self.format,
            "taxa": len(names),
            "names": names,
        }
        if self.alignment:
            record |= {"sites": self.alignment.sites, "data_type": self.alignment.data_type}
            record["charsets"] = {c.name: ranges_text(c.ranges) for c in self.alignment.charsets}
        if self.trees:
            record["trees"] = len(self.trees)
        record["partitions"] = len(self.partitions)
        record["partition_table"] = [
            {"name": p.name, "sites": ranges_text(p.ranges), "model": p.model, "data_type": p.data_type}
            for p in self.partitions
        ]
        return record | {"notes": list(self.notes)}


@dataclass(frozen=True)
class GenotypeContent:
    file: str
    data: Genotypes | Matrix

    def to_dict(self) -> dict[str, Any]:
        data = self.data
        record = {
            "file": self.file,
            "format": data.format,
            "taxa": len(data.samples),
            "names": list(data.samples),
        }
        if isinstance(data, Genotypes):
            record |= {"snps": len(data.snps), "snps_left_out": data.left_out}
        else:
            record["snps"] = data.values.shape[1]
        return record | {
            "populations": dict(Counter(filter(None, data.populations))),
            "notes": list(data.notes),
        }


def inspect_file(
    path: FilePath, data_type: str | None = None, partitions: PartitionSource = None
) -> FileContent | GenotypeContent:
    """Read and check everything in a file, or in a set of genotype files."""
    if find_set(path) or plain_suffix(path) in (".csv", ".tsv"):
        return GenotypeContent(os.fspath(path), read_genotypes(path))
    return _content(path, data_type, partitions)


def _content(path: FilePath, data_type: str | None, partitions: PartitionSource) -> FileContent:
    file = InputFile(path)
    alignment = file.alignment(data_type, partitions)
    trees = file.trees()
    parts = alignment.partitions if alignment else () if trees else file.partitions()
    if not (alignment or trees or parts):
        raise file.lacks("alignment, trees or partitions")
    kind = file.format
    if kind == "nexus" and not alignment:
        kind = "nexus-trees" if trees else "nexus-sets"
    return FileContent(os.fspath(path), kind, alignment, tuple(trees), tuple(parts), tuple(file.notes))


def convert_file(
    source: FilePath,
    target: FilePath,
    format: str | None = None,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    force: bool = False,
) -> list[str]:
    """Write an alignment, trees or genotypes in another format. Returns notes on what could not be kept."""
    if find_set(source):
        genotype_output(target, format, force)
        genotypes = read_genotypes(source)
        if isinstance(genotypes, Matrix):
            raise InputError("A numeric matrix cannot be written as genotypes.", file=os.fspath(source))
        write_genotypes(genotypes, target, format, force)
        return [
            *genotypes.notes,
            *(f"{n:,} records left out: {reason}." for reason, n in genotypes.left_out.items()),
        ]
    format = output_format(target, format)
    refuse_overwrite(Path(target), force)
    content = _content(source, data_type, partitions)
    if not (content.alignment or content.trees):
        raise InputError(
            "A partition file cannot be converted alone. Convert its alignment to NEXUS with --partitions.",
            file=content.file,
        )
    return [*content.notes, *write_data(target, content.alignment, content.trees, format, force)]
