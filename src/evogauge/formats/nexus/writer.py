"""Writing NEXUS, the one format that holds everything in an alignment."""

from collections.abc import Iterator, Sequence
from itertools import chain

from evogauge.data.alignment import Alignment
from evogauge.data.alphabet import MORPHOLOGICAL, Alphabet
from evogauge.data.partition import runs_of
from evogauge.data.tree import Tree
from evogauge.formats.newick import newick_text
from evogauge.formats.site_ranges import fold, ranges_text
from evogauge.formats.statements import NEXUS_NEEDS_QUOTES, quote

# An undeclared dot would read back as the match character, and other programs reject these symbols.
_OTHER_GAPS = str.maketrans(".~", "--")


def write_nexus(alignment: Alignment | None, trees: Sequence[Tree] = ()) -> Iterator[bytes]:
    yield b"#NEXUS\n"
    if alignment:
        yield from (f"{line}\n".encode() for line in chain(_data_block(alignment), _sets_block(alignment)))
    if trees:
        yield b"\nBEGIN TREES;\n"
        for number, tree in enumerate(trees, 1):
            name = quote(tree.name or f"tree{number}")
            yield f"  TREE {name} = {newick_text(tree, NEXUS_NEEDS_QUOTES)}\n".encode()
        yield b"END;\n"


def _type_name(alphabet: Alphabet, symbols: bytes) -> str:
    if alphabet.data_type == MORPHOLOGICAL:
        return "STANDARD"
    is_rna = alphabet.data_type == "dna" and b"U" in symbols and b"T" not in symbols
    return "RNA" if is_rna else alphabet.data_type.upper()


def _data_block(alignment: Alignment) -> Iterator[str]:
    kinds = [_type_name(*pair) for pair in zip(alignment.alphabets, alignment.symbols, strict=True)]
    datatype = kinds[0]
    if len(kinds) > 1:
        spans = runs_of(alignment.site_alphabet)
        parts = (
            f"{kinds[alignment.site_alphabet[span.start]]}:{span.start + 1}-{span.stop}" for span in spans
        )
        datatype = f"MIXED({','.join(parts)})"
    settings = f"DATATYPE={datatype} MISSING=? GAP=-"
    for alphabet in alignment.alphabets:
        if alphabet.data_type == MORPHOLOGICAL:
            settings += " RESPECTCASE" * (alphabet.states != alphabet.states.upper())
            settings += f' SYMBOLS="{alphabet.states}"'
    yield "\nBEGIN DATA;"
    yield f"  DIMENSIONS NTAX={alignment.taxa} NCHAR={alignment.sites};"
    yield f"  FORMAT {settings};"
    yield "  MATRIX"
    names = [quote(name) for name in alignment.names]
    width = max(map(len, names))
    for name, row in zip(names, alignment.rows(), strict=True):
        yield f"    {name.ljust(width)}  {alignment.text_of(row).translate(_OTHER_GAPS)}"
    yield "  ;\nEND;"


def _sets_block(alignment: Alignment) -> Iterator[str]:
    if not alignment.partitions and not alignment.charsets:
        return
    yield "\nBEGIN SETS;"
    charsets = {fold(charset.name): charset for charset in alignment.charsets}
    parts = []
    for partition in alignment.partitions:
        charset = charsets.setdefault(fold(partition.name), partition)
        if partition.model and charset.ranges == partition.ranges:
            parts.append(f"{partition.model}: {quote(partition.name)}")
        else:
            parts.append(f"{quote(partition.name)}: {ranges_text(partition.ranges)}")
    for charset in charsets.values():
        yield f"  CHARSET {quote(charset.name)} = {ranges_text(charset.ranges)};"
    if parts:
        yield f"  CHARPARTITION partitions = {', '.join(parts)};"
    yield "END;"
