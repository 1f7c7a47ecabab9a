"""What the Python functions accept in place of data: paths, folders, mappings and Biopython objects."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from evogauge.core.errors import InputError
from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import MORPHOLOGICAL
from evogauge.data.building import build_alignment
from evogauge.data.draft import Draft
from evogauge.data.partition import Partition, runs_of
from evogauge.data.tree import Tree
from evogauge.formats.newick import read_newick
from evogauge.formats.reading import PartitionSource, as_partitions, read_alignment, read_tree, read_trees
from evogauge.formats.sniffing import FASTA, NEXUS, PHYLIP
from evogauge.formats.text import FilePath, plain_suffix, squeezed
from evogauge.formats.writing import SUFFIXES

# Biopython's types cannot be named without importing it.
AlignmentSource: TypeAlias = Alignment | FilePath | Mapping[str, Any] | Any
TreeSource: TypeAlias = Tree | FilePath | Iterable[Tree | FilePath]

_ALIGNMENT_SUFFIXES = {
    *SUFFIXES[FASTA], *SUFFIXES[PHYLIP], *SUFFIXES[NEXUS],
    ".aln", ".a2m", ".a3m", ".sto", ".stk", ".sth", ".msa",
}  # fmt: skip


class BatchInput(NamedTuple):
    """`optional` marks a file in a folder whose name does not promise an alignment."""

    file: str
    optional: bool


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_alignment_name(file: str) -> bool:
    return plain_suffix(file) in _ALIGNMENT_SUFFIXES


def list_inputs(paths: Iterable[FilePath]) -> list[BatchInput]:
    """The files given, with each folder replaced by its entries in the order of their names."""
    inputs = []
    for path in (os.fspath(path) for path in paths):
        if not Path(path).is_dir():
            inputs.append(BatchInput(path, False))
            continue
        try:
            entries = sorted(entry.path for entry in os.scandir(path) if not entry.name.startswith("."))
        except OSError as error:
            raise InputError(f"The folder cannot be read: {error.strerror}.", file=path) from error
        if not entries:
            raise InputError("The folder is empty. Give a folder of alignments.", file=path)
        inputs += [BatchInput(entry, not is_alignment_name(entry)) for entry in entries]
    return inputs


def as_alignment(
    source: AlignmentSource,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    threads: int = 1,
) -> Alignment:
    """An alignment from a path, a mapping of names to sequences, or a Biopython alignment or records."""
    if isinstance(source, str | os.PathLike):
        return read_alignment(source, data_type, partitions, threads)
    if isinstance(source, Alignment):
        if not data_type and not partitions:
            return source
        draft = _redraft(source)
    else:
        pairs = _named_sequences(source)
        draft = Draft.of_rows([str(name) for name, _ in pairs], [_text(name, row) for name, row in pairs])
    return build_alignment(draft, data_type, as_partitions(partitions), threads)


def _named_sequences(source: Any) -> list[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        return list(source.items())
    try:
        if hasattr(source, "coordinates"):  # Bio.Align.Alignment keeps its gaps apart from its records
            return [(record.id, source[row]) for row, record in enumerate(source.sequences)]
        return [(record.id, record.seq) for record in source]
    except (TypeError, AttributeError):
        raise InputError(
            f"A {type(source).__name__} is not an alignment. Give a path, a mapping of names to sequences, "
            "or a Biopython alignment."
        ) from None


def _text(name: object, sequence: Any) -> str:
    sequence = getattr(sequence, "seq", sequence)
    if isinstance(sequence, bytes | bytearray):
        return squeezed(sequence.decode("latin-1"))
    if isinstance(sequence, str) or hasattr(sequence, "translate"):
        return squeezed(str(sequence))
    raise InputError(f"The sequence of {name!r} is a {type(sequence).__name__}. Give it as text.")


def _redraft(alignment: Alignment) -> Draft:
    kinds = [alphabet.data_type for alphabet in alignment.alphabets]
    return Draft(
        alignment.names,
        alignment.residues.flatten(),
        [alignment.sites] * alignment.taxa,
        declared=tuple(
            Partition("", (span,), None, kinds[alignment.site_alphabet[span.start]])
            for span in runs_of(alignment.site_alphabet)
        ),
        states="".join(a.states for a in alignment.alphabets if a.data_type == MORPHOLOGICAL),
        keep_case=True,
        polymorphisms=alignment.polymorphisms,
        partitions=alignment.partitions,
        charsets=alignment.charsets,
        descriptions=alignment.descriptions,
        notes=list(alignment.notes),
    )


def as_trees(source: TreeSource) -> list[Tree]:
    """Trees from a tree, a path, Newick text, or a list of those."""
    if isinstance(source, Tree):
        return [source]
    if isinstance(source, str) and _is_newick(source):
        return read_newick(source, 1, [])
    if isinstance(source, str | os.PathLike):
        return read_trees(source)
    if not isinstance(source, Iterable):
        raise InputError(f"A {type(source).__name__} is not a tree. Give a tree, a path or Newick text.")
    return [tree for item in source for tree in as_trees(item)]


def as_tree(source: TreeSource) -> Tree:
    if isinstance(source, str | os.PathLike) and not _is_newick(source):
        return read_tree(source)
    trees = as_trees(source)
    if len(trees) != 1:
        raise InputError(f"One tree is needed, not {len(trees):,}.")
    return trees[0]


def _is_newick(source: object) -> bool:
    return (
        isinstance(source, str) and source.lstrip().startswith("(") and source.rstrip().endswith((";", ")"))
    )
