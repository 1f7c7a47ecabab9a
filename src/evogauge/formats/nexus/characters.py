"""DATA and CHARACTERS blocks. Several of them are joined side by side."""

from dataclasses import replace

import numpy as np

from evogauge.core.errors import InputError
from evogauge.core.limits import check_shape
from evogauge.core.wording import nearest_hint, quoted
from evogauge.data.draft import Draft
from evogauge.data.names import check_names
from evogauge.data.partition import Partition
from evogauge.formats.nexus.commands import Block, names_in
from evogauge.formats.nexus.rows import read_rows
from evogauge.formats.nexus.symbols import MATCH, MatrixFormat
from evogauge.formats.site_ranges import fold
from evogauge.formats.statements import Statement


def read_characters(blocks: list[Block]) -> Draft | None:
    polymorphisms: list[str] = []
    taxa_block = None
    drafts: list[tuple[str, Draft]] = []
    for block in blocks:
        if block.name == "taxa":
            taxa_block = block
        elif block.name in ("data", "characters"):
            matrix = block.find("matrix")
            if matrix is None:
                raise InputError(
                    f"The {block.name.upper()} block has no MATRIX. Check for a missing ';' before it, and "
                    "whether the file was cut short.",
                    block.line,
                )
            title = names_in(block.find("title")) or [f"matrix{len(drafts) + 1}"]
            drafts.append((title[0], _read_matrix(block, matrix, taxa_block, polymorphisms)))
    if not drafts:
        return None
    draft = drafts[0][1] if len(drafts) == 1 else _side_by_side(drafts)
    draft.polymorphisms = tuple(polymorphisms)
    return draft


def _read_matrix(
    block: Block, matrix: Statement, taxa_block: Block | None, polymorphisms: list[str]
) -> Draft:
    labels = names_in(block.find("taxlabels") or (taxa_block.find("taxlabels") if taxa_block else None))
    taxa, sites = block.count("ntax"), block.count("nchar")
    if sites is None:
        raise InputError("The block does not give its number of sites. Add DIMENSIONS NCHAR=.", block.line)
    check_shape(taxa or len(labels) or 1, sites, block.line)
    if sites > len(matrix.text):
        raise InputError(f"NCHAR is {sites:,}, more than the whole matrix holds. Correct it.", block.line)
    form = MatrixFormat(block, sites, polymorphisms)
    if form.transposed:
        if not labels:
            raise InputError("A transposed matrix needs TAXLABELS. Add them.", block.line)
        numbers = None if form.labelled else [str(site + 1) for site in range(sites)]
        columns = read_rows(matrix, sites, len(labels), form.encode, form.interleaved, numbers)
        texts = ["".join(cells) for cells in zip(*("".join(c.pieces) for c in columns), strict=True)]
        draft = Draft.of_rows(labels, texts, [matrix.line] * len(labels))
    else:
        unwritten = None if form.labelled else labels
        rows = read_rows(matrix, taxa or len(labels) or None, sites, form.encode, form.interleaved, unwritten)
        draft = Draft.of_rows(
            [row.name for row in rows], ["".join(row.pieces) for row in rows], [row.line for row in rows]
        )
        if block.name == "characters" and labels and "newtaxa" not in block.settings("dimensions"):
            _name_by_labels(draft, labels)
    if not matrix.closed:
        if taxa is None and not labels:
            raise InputError("The MATRIX has no ';'. Check whether the file was cut short.", matrix.line)
        draft.notes.append("The matrix is whole, but the file ends without its ';' and END.")
    cells = draft.matrix()
    first = cells[0]
    first[first == ord(MATCH)] = ord(".")
    for row in cells[1:]:
        np.copyto(row, first, where=row == ord(MATCH))
    return replace(draft, declared=form.declared, states=form.states, keep_case=form.keep_case)


def _name_by_labels(draft: Draft, labels: list[str]) -> None:
    """Rows may give a taxon's number in place of its name."""
    known = {fold(label) for label in labels}
    names = list(draft.names)
    for row, name in enumerate(names):
        if fold(name) in known:
            continue
        if not (name.isdecimal() and 1 <= int(name[:30]) <= len(labels)):
            raise InputError(
                f"{quoted(name)} is not among the TAXLABELS.{nearest_hint(name, labels)} Correct the name.",
                draft.line_of(row),
            )
        names[row] = labels[int(name) - 1]
    draft.names = names


def _side_by_side(drafts: list[tuple[str, Draft]]) -> Draft:
    names: dict[str, str] = {}
    for _, draft in drafts:
        check_names([fold(name) for name in draft.names], "sequence", draft.lines)
        for name in draft.names:
            names.setdefault(fold(name), name)
    row_of = {key: row for row, key in enumerate(names)}
    sites = sum(draft.lengths[0] for _, draft in drafts)
    check_shape(len(names), sites)
    cells = np.full((len(names), sites), ord("?"), np.uint8)
    parts, declared, start = [], [], 0
    for title, draft in drafts:
        width = draft.lengths[0]
        cells[[row_of[fold(name)] for name in draft.names], start : start + width] = draft.matrix()
        parts.append(Partition(title, (range(start, start + width),)))
        for typed in draft.declared or [Partition(title, (range(width),))]:
            spans = tuple(range(s.start + start, s.stop + start, s.step) for s in typed.bounded(width))
            declared.append(replace(typed, ranges=spans))
        start += width
    return Draft(
        list(names.values()),
        cells.reshape(-1),
        [sites] * len(names),
        declared=tuple(declared),
        states="".join(draft.states for _, draft in drafts),
        keep_case=any(draft.keep_case for _, draft in drafts),
        partitions=tuple(parts),
        notes=[f"The file's {len(drafts)} matrices were joined side by side, with '?' for absent taxa."],
    )
