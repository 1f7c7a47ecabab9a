"""Every clade of a tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from evogauge.core.errors import InputError
from evogauge.core.running import Running
from evogauge.core.tables import Rows, Tabular
from evogauge.core.wording import counted, listed
from evogauge.data.tree import Tree
from evogauge.esl.clades import clade_hypothesis, clade_name, find_clade, tip_rows
from evogauge.esl.design import Design, make_design
from evogauge.esl.evidence import gather_evidence
from evogauge.esl.fitting import summarise
from evogauge.esl.fragility import members_by_certainty
from evogauge.esl.study import Encoded, NoVariationError
from evogauge.formats.newick import newick_text

_KEPT = (
    "hss",
    "accuracy",
    "auc",
    "cv_accuracy",
    "cv_auc",
    "p_value",
    "objective",
    "duality_gap",
    "genes",
    "support",
)


@dataclass(frozen=True, eq=False)
class CladeScan(Tabular):
    """`tree` has each fitted clade's probability as its label, after any label that it had and a slash."""

    clades: list[dict[str, Any]]
    notes: list[str]
    tree: Tree = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"tree": newick_text(self.tree)}

    def tables(self) -> dict[str, Callable[[], Rows]]:
        return {"clades": self._clade_rows, "genes": self._gene_rows}

    def _clade_rows(self) -> Rows:
        return [
            {key: value for key, value in clade.items() if not isinstance(value, dict | list)}
            | {"genes": len(clade["genes"]), "top_gene": next(iter(clade["genes"]), None)}
            for clade in self.clades
        ]

    def _gene_rows(self) -> Rows:
        return [
            {"clade": clade["clade"], "gene": gene, "gss": gss}
            | ({"support": clade["support"].get(gene, 0.0)} if "support" in clade else {})
            for clade in self.clades
            for gene, gss in clade["genes"].items()
        ]


def _fit_clade(
    encoded: Encoded, design: Design | None, tree: Tree, against: str, seed: int, node: int
) -> dict[str, Any]:
    """Empty where the clade and its sisters do not vary."""
    hypothesis = clade_hypothesis(tree, tip_rows(tree, encoded.species), node, against)
    try:
        evidence = gather_evidence(encoded.study(hypothesis, design), Running(seed))
    except NoVariationError:
        return {}
    members, record = members_by_certainty(evidence), summarise(evidence, None).to_dict()
    weakest, probability = next(iter(members.items()))
    row = {
        "clade": clade_name(tree, node),
        "size": len(members),
        "outside": len(hypothesis.rows) - len(members),
    }
    row |= {"clade_probability": probability, "least_certain": weakest}
    notes = evidence.study.unconverged(evidence.trained.worst_gap)
    return row | {key: record[key] for key in _KEPT if key in record} | {"species": members, "notes": notes}


def scan(
    encoded: Encoded, tree: Tree, clades: Sequence[str] | None, against: str, smallest: int, running: Running
) -> CladeScan:
    rows = tip_rows(tree, encoded.species)
    if clades is None:
        sizes = [len(tree.tips_under(node)) for node in range(len(tree.parents))]
        nodes = [node for node, size in enumerate(sizes) if smallest <= size < tree.taxa]
    else:
        nodes = list(dict.fromkeys(find_clade(tree, clade) for clade in clades))
    if not nodes:
        raise InputError(f"The tree has no clade of {smallest} species or more below its root.")
    # Against the rest, every clade has the same species, so one design serves all.
    shared = against == "rest"
    design = (
        make_design(encoded.onehot, encoded.groups, sorted(rows), encoded.settings.all_columns)
        if shared
        else None
    )
    fits = running.each("clade", partial(_fit_clade, encoded, design, tree, against, running.seed), nodes)
    found, labels = dict(zip(nodes, fits, strict=True)), list(tree.labels)
    if not any(found.values()):
        raise NoVariationError
    for node, row in found.items():
        if row and tree.ends[node] > node + 1:
            labels[node] = "/".join(filter(None, (labels[node], f"{row['clade_probability']:.2f}")))
    flat = [clade_name(tree, node) for node, row in found.items() if not row]
    absent = [encoded.species[row] for row in np.setdiff1d(np.arange(len(encoded.species)), rows)]
    notes = encoded.notes + [
        f"{row['clade']}: {note}" for row in found.values() for note in row.pop("notes", ())
    ]
    notes += [f"Left out {counted(len(flat), 'clade')} with no variable site: {listed(flat)}."] * bool(flat)
    notes += [
        f"Left out {counted(len(absent), 'species', 'species')} not in the tree: {listed(absent)}."
    ] * bool(absent)
    if design:
        notes += encoded.genes_without_columns(design)[1]
    return CladeScan([row for row in found.values() if row], notes, replace(tree, labels=tuple(labels)))
