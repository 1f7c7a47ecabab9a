"""The result of fitting one hypothesis."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evogauge.core.tables import Rows, Tabular
from evogauge.data.tree import Tree
from evogauge.esl.evidence import CROSS_VALIDATED, TRAINING, Evidence
from evogauge.esl.model import EslModel, model_of
from evogauge.esl.scores import accuracy

STRONG_SUPPORT = 0.95


@dataclass(frozen=True, eq=False)
class EslFit(Tabular):
    """`genes` are the GSS of the genes in the model, highest first, and `classes` the species in each class.

    `objective`, `duality_gap`, the ratios `lambda1` and `lambda2`, and the penalties `l1` and `l2` that they
    gave are None where the result sums up several models. With several tasks, an AUC is their mean.
    """

    genes: dict[str, float]
    hss: float
    method: str
    models: int
    classes: dict[str, int]
    accuracy: float
    auc: float
    loci: int
    bits: int
    genes_left_out: list[str]
    species_left_out: list[str]
    notes: list[str]
    evidence: Evidence = field(repr=False)
    tree: Tree | None = field(repr=False)
    objective: float | None = None
    duality_gap: float | None = None
    lambda1: float | None = None
    lambda2: float | None = None
    l1: float | None = None
    l2: float | None = None
    l3: float | None = None
    cv_loss: float | None = None
    cv_accuracy: float | None = None
    cv_auc: float | None = None
    most_false_genes_expected: float | None = None
    fss: dict[str, float] | None = None
    support: dict[str, float] | None = None
    null_frequency: dict[str, float] | None = None
    p_value: float | None = None

    @property
    def model(self) -> EslModel:
        return self.evidence.model

    @property
    def consensus_model(self) -> EslModel | None:
        """The mean bootstrap model, cut down to the genes that most replicates have."""
        evidence = self.evidence
        return model_of(evidence.study, evidence.bootstrap.consensus) if evidence.bootstrap else None

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if value is not None}

    def tables(self) -> dict[str, Callable[[], Rows]]:
        evidence = self.evidence
        return {
            "genes": evidence.gene_rows,
            "species": evidence.species_rows,
            **({"categories": evidence.category_rows} if self.fss else {}),
            "sites": evidence.site_rows,
            "bits": evidence.bit_rows,
            "concordance": evidence.concordance_rows,
            "models": lambda: evidence.trained.models,
            "roc": evidence.roc_rows,
        }


def summarise(evidence: Evidence, tree: Tree | None) -> EslFit:
    study, trained, hypothesis = evidence.study, evidence.trained, evidence.study.hypothesis
    genes_left_out, species_left_out, notes = study.left_out()
    names, more = study.encoded.groups.names, dict(trained.facts)
    for stage, prefix in ((TRAINING, ""), (CROSS_VALIDATED, "cv_")):
        if stage in evidence.stages:
            more[f"{prefix}accuracy"] = accuracy(hypothesis, evidence.stages[stage])
            more[f"{prefix}auc"] = float(np.mean([curve.auc for curve in evidence.curves[stage]]))
    if study.encoded.categories:
        more["fss"] = {row["category"]: row["fss"] for row in evidence.category_rows()}
    if evidence.bootstrap:
        support = evidence.bootstrap.genes.support.tolist()
        more["support"] = {names[gene]: support[gene] for gene in evidence.order if support[gene]}
    if evidence.null:
        shares = evidence.null.frequency[study.gene_weights > 0]
        more["null_frequency"] = dict(
            zip(("least", "median", "most"), np.quantile(shares, (0, 0.5, 1)).tolist(), strict=True)
        )
        more["p_value"] = float(evidence.null.p_values.min())
    gap = max(trained.worst_gap, evidence.bootstrap.worst_gap if evidence.bootstrap else 0)
    return EslFit(
        genes=evidence.genes,
        hss=float(sum(evidence.genes.values())),
        method=study.settings.method,
        models=len(trained.models),
        classes={
            name if len(hypothesis.outcomes) == 1 else f"{outcome.name}={name}": int((labels == index).sum())
            for outcome, labels in zip(hypothesis.outcomes, hypothesis.labels, strict=True)
            for index, name in enumerate(outcome.classes)
        },
        loci=len(study.encoded.onehot.loci.loci),
        bits=len(study.design.sources),
        genes_left_out=genes_left_out,
        species_left_out=species_left_out,
        notes=study.encoded.notes + notes + study.unconverged(gap),
        evidence=evidence,
        tree=tree,
        **more,
    )
