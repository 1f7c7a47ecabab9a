"""Describing and converting a file, whatever it holds."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.output import refuse_overwrite
from evogauge.data.alignment import Alignment
from evogauge.data.partition import Partition
from evogauge.data.tree import Tree
from evogauge.formats.reading import InputFile, PartitionSource
from evogauge.formats.site_ranges import ranges_text
from evogauge.formats.text import FilePath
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


def inspect_file(
    path: FilePath, data_type: str | None = None, partitions: PartitionSource = None
) -> FileContent:
    """Read and check everything in a file."""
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
    """Write a file's alignment or trees in another format. Returns notes on what could not be kept."""
    format = output_format(target, format)
    refuse_overwrite(Path(target), force)
    content = inspect_file(source, data_type, partitions)
    if not (content.alignment or content.trees):
        raise InputError(
            "A partition file cannot be converted alone. Convert its alignment to NEXUS with --partitions.",
            file=content.file,
        )
    return [*content.notes, *write_data(target, content.alignment, content.trees, format, force)]
