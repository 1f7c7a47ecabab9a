"""Reading alignments, trees and partitions from a file in any supported format."""

import os
from collections.abc import Sequence
from functools import cached_property

from evogauge.core.errors import InputError, WrongKindError
from evogauge.core.wording import counted
from evogauge.data.alignment import Alignment
from evogauge.data.building import build_alignment
from evogauge.data.draft import Draft
from evogauge.data.partition import Partition
from evogauge.data.tree import Tree
from evogauge.formats import sniffing
from evogauge.formats.clustal import read_clustal
from evogauge.formats.fasta import read_fasta
from evogauge.formats.newick import read_newick
from evogauge.formats.nexus.commands import Block, split_blocks
from evogauge.formats.nexus.reader import nexus_alignment, nexus_partitions, nexus_trees
from evogauge.formats.phylip import read_phylip
from evogauge.formats.raxml_partition import read_raxml_partitions
from evogauge.formats.stockholm import read_stockholm
from evogauge.formats.text import FilePath, decode, plain_suffix, read_bytes, reading, refuse_zero_bytes

PartitionSource = FilePath | Sequence[Partition] | None

_ALIGNMENT_READERS = {
    sniffing.PHYLIP: read_phylip,
    sniffing.CLUSTAL: read_clustal,
    sniffing.STOCKHOLM: read_stockholm,
}


class InputFile:
    """A file that has been read once, so that it may be a pipe. Each method gives nothing if the file
    holds no data of its kind. `notes` gathers what was skipped."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.notes: list[str] = []
        with reading(path):
            self._data = read_bytes(path, self._sniff)
            # Old editors leave debris in NEXUS blocks that are never read; in a matrix it is refused.
            if self.format != sniffing.NEXUS:
                refuse_zero_bytes(self._data)

    def _sniff(self, head: bytes) -> None:
        self.format, self._offset, self._line, has_title = sniffing.sniff(head)
        if has_title:
            self.notes.append(f"The text above line {self._line} was skipped as a title.")

    def _text(self) -> str:
        return decode(self._data[self._offset :] if self._offset else self._data)

    @cached_property
    def _blocks(self) -> list[Block]:
        blocks = split_blocks(self._text(), self._line)
        has_data = any(block.find(command) for block in blocks for command in ("matrix", "tree", "charset"))
        if not has_data and not (blocks and blocks[-1].ended):
            raise InputError("The NEXUS file ends before any data. Check whether it was cut short.")
        return blocks

    def _draft(self) -> Draft | None:
        if self.format == sniffing.FASTA:
            is_a2m = plain_suffix(self.path) in (".a2m", ".a3m")
            return read_fasta(memoryview(self._data)[self._offset :], self._line, is_a2m)
        if self.format == sniffing.NEXUS:
            return nexus_alignment(self._blocks)
        reader = _ALIGNMENT_READERS.get(self.format)
        return reader(self._text(), self._line) if reader else None

    def alignment(
        self, data_type: str | None = None, partitions: PartitionSource = None, threads: int = 1
    ) -> Alignment | None:
        given = as_partitions(partitions)
        with reading(self.path):
            draft = self._draft()
            if draft is None:
                return None
            draft.notes[:0] = self.notes
            alignment = build_alignment(draft, data_type, given, threads)
        self.notes = list(alignment.notes)
        return alignment

    def trees(self) -> list[Tree]:
        with reading(self.path):
            if self.format == sniffing.NEWICK:
                return read_newick(self._text(), self._line, self.notes)
            return nexus_trees(self._blocks, self.notes) if self.format == sniffing.NEXUS else []

    def partitions(self) -> list[Partition]:
        with reading(self.path):
            if self.format == sniffing.RAXML_PARTITION:
                return read_raxml_partitions(self._text(), self._line)
            return nexus_partitions(self._blocks) if self.format == sniffing.NEXUS else []

    def lacks(self, kind: str) -> WrongKindError:
        return WrongKindError(
            f"This {self.format} file holds no {kind}. Give a file that does.", file=os.fspath(self.path)
        )


def read_alignment(
    path: FilePath, data_type: str | None = None, partitions: PartitionSource = None, threads: int = 1
) -> Alignment:
    """Read FASTA, A2M, PHYLIP, NEXUS, Clustal or Stockholm, compressed or not. "-" is standard input.

    `data_type` is "dna", "protein" or "morphological"; by default the file's declaration or its content
    decides. `partitions`, a file or a list, can give each part of the alignment a type of its own.
    """
    file = InputFile(path)
    alignment = file.alignment(data_type, partitions, threads)
    if alignment is None:
        raise file.lacks("alignment")
    return alignment


def read_trees(path: FilePath) -> list[Tree]:
    """Read every tree of a Newick or NEXUS file."""
    file = InputFile(path)
    if trees := file.trees():
        return trees
    raise file.lacks("trees")


def read_tree(path: FilePath) -> Tree:
    """Read the one tree of a Newick or NEXUS file."""
    trees = read_trees(path)
    if len(trees) > 1:
        raise InputError(
            f"The file holds {counted(len(trees), 'tree')}, and one is needed. Give a file with one tree.",
            file=os.fspath(path),
        )
    return trees[0]


def read_partitions(path: FilePath) -> list[Partition]:
    """Read a partition file in the style of RAxML, or the sets of a NEXUS file."""
    file = InputFile(path)
    if partitions := file.partitions():
        return partitions
    raise file.lacks("partitions")


def as_partitions(source: PartitionSource) -> list[Partition]:
    return read_partitions(source) if isinstance(source, str | os.PathLike) else list(source or ())
