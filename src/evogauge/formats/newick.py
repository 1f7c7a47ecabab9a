"""Newick.

Underscores stay underscores. An inner label, such as the support `80/95`, is kept as text. Comments are
skipped. Neither reading nor writing recurses, so a tree may have any depth.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.names import check_names
from evogauge.data.tree import Tree
from evogauge.formats.statements import QUOTED, Statement, quote, split_statements, unquote

# A bracket or comma, then the label, the colon and the length that follow it.
_TOKEN = re.compile(rf"""([(),])\s*({QUOTED}(?=\s*(?:[(),:]|$))|[^(),:]*)\s*(:?)([^(),]*)""")
_NEEDS_QUOTES = re.compile(r"""[\s()\[\],;:'"]""")
ANNOTATIONS_NOTE = "Annotations in brackets inside the trees were skipped."


def read_newick(text: str, first_line: int, notes: list[str]) -> list[Tree]:
    statements = list(split_statements(text, first_line))
    if any(statement.had_annotations for statement in statements):
        notes.append(ANNOTATIONS_NOTE)
    return [parse_tree(statement) for statement in statements]


def parse_tree(statement: Statement, translation: Mapping[str, str] | None = None, name: str = "") -> Tree:
    text = statement.text
    if not text.startswith("("):
        raise InputError(f"A tree must start with '(', but {quoted(text[:30])} is here.", statement.line)

    def fault(cause: str, token: int) -> InputError:
        offset = next(match.start() for i, match in enumerate(_TOKEN.finditer(text)) if i == token)
        return InputError(
            f"{cause} It is near {quoted(text[offset : offset + 30])}.", statement.line_at(offset)
        )

    parents, labels, lengths = [-1], [""], [math.nan]
    node, open_brackets = 0, 0
    may_open = True
    for index, (mark, label, colon, length) in enumerate(_TOKEN.findall(text)):
        if mark == "(":
            if not may_open:
                raise fault("A comma or semicolon is missing before '('.", index)
            open_brackets += 1
        elif not open_brackets:
            raise fault(f"A {mark!r} stands outside the tree's brackets. Balance them.", index)
        else:
            node = parents[node]
            open_brackets -= mark == ")"
        if mark != ")":
            parents.append(node)
            labels.append("")
            lengths.append(math.nan)
            node = len(parents) - 1
        may_open = mark != ")" and not label and not colon
        if label:
            labels[node] = unquote(label) if label[0] in "'\"" and label[-1] == label[0] else _bare(label)
            if label[0] == "'" and label.count("'") % 2:
                raise fault("A quote opens and never closes.", index)
        if colon:
            try:
                lengths[node] = float(length)
            except ValueError:
                lengths[node] = math.nan
            if not math.isfinite(lengths[node]):
                raise fault(f"The branch length {quoted(length.strip())} is not a number.", index)
    if open_brackets:
        raise InputError(
            f"The tree ends with {open_brackets} '(' still open. Balance its brackets, or check whether the "
            "file was cut short.",
            statement.line_at(len(text.rstrip())),
        )
    if translation:
        inner = set(parents)
        labels = [label if i in inner else translation.get(label, label) for i, label in enumerate(labels)]
    tree = Tree(np.array(parents, np.int32), tuple(labels), np.array(lengths), name)
    check_names(tree.names, "tip", [statement.line] * tree.taxa)
    return tree


def _bare(label: str) -> str:
    """Programs that wrap long lines may do so inside a label."""
    return unquote(label.replace("\n", "").strip())


def newick_text(tree: Tree, needs_quotes: re.Pattern[str] = _NEEDS_QUOTES) -> str:
    """The tree as one line of Newick, with the closing semicolon."""
    parents = [*tree.parents.tolist(), -1]
    tips = set(tree.tips.tolist())
    endings = [
        quote(label, needs_quotes if node in tips else _NEEDS_QUOTES)
        + ("" if math.isnan(length) else f":{length!r}")
        for node, (label, length) in enumerate(zip(tree.labels, tree.lengths.tolist(), strict=True))
    ]
    pieces = []
    for node, ending in enumerate(endings):
        if node not in tips:
            pieces.append("(")
            continue
        pieces.append(ending)
        ancestor = parents[node]
        while ancestor != parents[node + 1]:
            pieces.append(")" + endings[ancestor])
            ancestor = parents[ancestor]
        pieces.append("," if ancestor >= 0 else ";")
    return "".join(pieces)


def write_newick(trees: Iterable[Tree]) -> Iterator[bytes]:
    return (f"{newick_text(tree)}\n".encode() for tree in trees)
