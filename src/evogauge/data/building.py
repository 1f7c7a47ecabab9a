"""From a draft to a checked alignment. Every source of sequences passes through here."""

from collections.abc import Sequence

import numpy as np

from evogauge.core.arrays import Array, frozen
from evogauge.core.errors import InputError
from evogauge.core.executors import over_ranges
from evogauge.core.jit import kernel
from evogauge.core.wording import counted, quoted
from evogauge.data.alignment import Alignment, spelled
from evogauge.data.alphabet import (
    DATA_TYPES,
    DNA,
    DNA_ALPHABET,
    MORPHOLOGICAL_SYMBOLS,
    PROTEIN,
    PROTEIN_ALPHABET,
    Alphabet,
    data_type_named,
    morphological_alphabet,
)
from evogauge.data.detection import detect_data_type
from evogauge.data.draft import Draft
from evogauge.data.names import check_names
from evogauge.data.partition import Partition, partition_of_sites

_UNDECIDED = 255
_DOT = ord(".")
# With fewer dots than this, chance alone could make gaps look like match characters.
_ENOUGH_DOTS = 20


def build_alignment(
    draft: Draft, data_type: str | None = None, partitions: Sequence[Partition] = (), threads: int = 1
) -> Alignment:
    """Check `draft` and give each site its alphabet.

    A site's type comes from `partitions`, else `data_type`, else the file's declaration, else its content.
    """
    check_names(draft.names, "sequence", draft.lines)
    cells = draft.matrix()
    symbols = _fold_and_list(cells, draft.keep_case, threads)
    if _DOT in symbols and _resolve_match_dots(cells):
        draft.notes.append("Dots were read as 'same as the first sequence': no residue repeats that one.")
    data_type = data_type and data_type_named(data_type)
    if partitions or (len(draft.declared) > 1 and not data_type):
        site_types = _site_types(draft, cells, data_type, partitions)
        codes, site_alphabet = np.unique(site_types, return_inverse=True)
        types = [DATA_TYPES[code] for code in codes]
    else:
        declared = draft.declared[0].data_type if draft.declared else None
        types = [data_type or declared or _detect(draft, cells, symbols)]
        site_alphabet = np.zeros(cells.shape[1], np.uint8)
    by_type = [symbols]
    if len(types) > 1:
        by_type = [_columns(cells, site_alphabet == index)[1] for index in range(len(types))]
    alphabets = [_alphabet(draft, kind, found) for kind, found in zip(types, by_type, strict=True)]
    for index, alphabet in enumerate(alphabets):
        strangers = [
            s for s in by_type[index] if not {*spelled(s, draft.polymorphisms)} <= alphabet.masks.keys()
        ]
        if strangers:
            raise _stranger_error(draft, cells, alphabet, strangers, site_alphabet == index)
    return Alignment(
        names=tuple(draft.names),
        residues=frozen(cells),
        alphabets=tuple(alphabets),
        site_alphabet=frozen(site_alphabet.astype(np.uint8, copy=False)),
        symbols=tuple(by_type),
        polymorphisms=draft.polymorphisms,
        partitions=tuple(partitions) or draft.partitions,
        charsets=draft.charsets,
        descriptions=draft.descriptions,
        notes=tuple(draft.notes),
    )


def _fold_and_list(cells: Array, keep_case: bool, threads: int = 1) -> bytes:
    """Turn `cells` to upper case in place, and give the residues that occur."""
    flat = cells.reshape(-1)

    def scan(span: range) -> Array:
        seen = np.zeros(256, np.uint8)
        _fold_case(flat[span.start : span.stop], keep_case, seen)
        return seen

    return bytes(sum(over_ranges(scan, flat.size, flat.size, threads), np.zeros(256)).nonzero()[0].tolist())


@kernel
def _fold_case(cells: Array, keep_case: bool, seen: Array) -> None:
    if not keep_case:
        for i in range(len(cells)):
            cells[i] -= 32 * ((cells[i] >= 97) & (cells[i] <= 122))
    # A 64-bit set of the usual symbols, space to underscore, keeps this loop in vector registers.
    usual = 0
    outside = 0
    for i in range(len(cells)):
        usual |= 1 << ((cells[i] - 32) & 63)
        outside |= (cells[i] - 32) & ~63
    if outside:
        for i in range(len(cells)):
            seen[cells[i]] = 1
    else:
        for bit in range(64):
            seen[32 + bit] = (usual >> bit) & 1


def _columns(cells: Array, chosen: Array) -> tuple[Array, bytes]:
    part = np.ascontiguousarray(cells[:, chosen])
    return part, _fold_and_list(part, keep_case=True)


def _resolve_match_dots(cells: Array) -> bool:
    """Editors and PAML write a dot for the first sequence's residue. Then no row ever repeats one."""
    first = cells[0]
    stated = (first != ord("-")) & (first != ord("?"))
    if (first == _DOT).any() or any(((row == first) & stated).any() for row in cells[1:]):
        return False
    dots = cells == _DOT
    if dots.sum() < _ENOUGH_DOTS:
        return False
    np.copyto(cells, first.copy(), where=dots)
    return True


def _detect(draft: Draft, cells: Array, symbols: bytes) -> str:
    return detect_data_type(
        cells, "".join(spelled(s, draft.polymorphisms) for s in symbols).encode("latin-1")
    )


def _site_types(draft: Draft, cells: Array, data_type: str | None, partitions: Sequence[Partition]) -> Array:
    sites = cells.shape[1]
    owner = partition_of_sites(partitions, sites)
    types = np.full(sites, DATA_TYPES.index(data_type) if data_type else _UNDECIDED, np.uint8)
    for partition in (*(() if data_type else draft.declared), *partitions):
        if partition.data_type:
            types[partition.indices(sites)] = DATA_TYPES.index(partition.data_type)
    for index in np.unique(owner[types == _UNDECIDED]):
        chosen = (owner == index) & (types == _UNDECIDED)
        types[chosen] = DATA_TYPES.index(_detect(draft, *_columns(cells, chosen)))
    if partitions and (uncovered := int((owner < 0).sum())):
        draft.notes.append(f"No partition holds {counted(uncovered, 'site')}; they are analysed too.")
    return types


def _alphabet(draft: Draft, data_type: str, symbols: bytes) -> Alphabet:
    if data_type == DNA:
        return DNA_ALPHABET
    if data_type == PROTEIN:
        return PROTEIN_ALPHABET
    found = {symbol for residue in symbols for symbol in spelled(residue, draft.polymorphisms)}
    # X marks a missing value, unless the file declares it or the states run through W.
    allowed = {*MORPHOLOGICAL_SYMBOLS} - (set() if "W" in found else {"X"}) | {*draft.states}
    return morphological_alphabet("".join(sorted(found & allowed)))


def _stranger_error(
    draft: Draft, cells: Array, alphabet: Alphabet, strangers: list[int], chosen: Array
) -> InputError:
    row = next(i for i in range(len(cells)) if (np.isin(cells[i], strangers) & chosen).any())
    site = int(np.argmax(np.isin(cells[row], strangers) & chosen))
    text = spelled(int(cells[row, site]), draft.polymorphisms)
    symbol = repr(text) if text.isascii() else "a character outside ASCII"
    return InputError(
        f"Sequence {quoted(draft.names[row])} has {symbol} at site {site + 1:,}, which is not a symbol of "
        f"{'DNA' if alphabet.data_type == DNA else alphabet.data_type} data. "
        "Correct it, or give the right data type with --type or --partitions.",
        draft.line_of(row),
    )
