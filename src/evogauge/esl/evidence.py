"""All that is known of one fitted hypothesis, and the tables that show it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.running import Running
from evogauge.core.seeds import generator
from evogauge.core.tables import Rows
from evogauge.esl.hypothesis import NO_CLASS, task_names
from evogauge.esl.model import EslModel, model_of
from evogauge.esl.resampling import Bootstrap, Null, bootstrap, cross_validate, permute
from evogauge.esl.scores import (
    Roc,
    class_certainty,
    class_columns,
    prediction_columns,
    roc_curve,
    rows_of,
    task_columns,
)
from evogauge.esl.study import Study
from evogauge.esl.training import Trained, train

TRAINING, CROSS_VALIDATED = "training", "cross-validated"


def ranked(names: list[str], scores: Array) -> list[int]:
    """Highest first. Scores that only rounding parts are ties, and go by name."""
    keys = (-scores).astype(np.float32).tolist()
    return sorted(range(len(names)), key=lambda index: (keys[index], names[index]))


@dataclass(frozen=True, eq=False)
class Evidence:
    study: Study
    trained: Trained
    held_out: Array | None = None
    bootstrap: Bootstrap | None = None
    null: Null | None = None

    @cached_property
    def order(self) -> list[int]:
        return ranked(self.study.encoded.groups.names, self.trained.gss)

    @cached_property
    def genes(self) -> dict[str, float]:
        names, gss = self.study.encoded.groups.names, self.trained.gss.tolist()
        return {names[gene]: gss[gene] for gene in self.order if gss[gene]}

    @cached_property
    def scores(self) -> Array:
        """SPS, as tasks x all species."""
        return self.trained.terms.scores(self.study.encoded.onehot)

    @cached_property
    def model(self) -> EslModel:
        return model_of(self.study, self.trained.terms)

    @cached_property
    def stages(self) -> dict[str, Array]:
        """The scores of the species that have a class."""
        seen = {TRAINING: self.scores[:, self.study.hypothesis.rows]}
        return seen if self.held_out is None else seen | {CROSS_VALIDATED: self.held_out}

    @cached_property
    def curves(self) -> dict[str, list[Roc]]:
        signs = self.study.hypothesis.signs
        return {stage: list(map(roc_curve, scores, signs)) for stage, scores in self.stages.items()}

    @cached_property
    def certainty(self) -> Array:
        return np.array(list(map(class_certainty, self.stages[TRAINING], self.study.hypothesis.signs)))

    @cached_property
    def concordance(self) -> tuple[list[str], Array, Array]:
        """The model's genes by rank; their GSC in the first task; and how far that leans to the positive
        class.

        Both are genes x species with a class. A lean counts from midway between the two classes' mean GSC,
        and is NaN where the species lacks the gene.
        """
        encoded, hypothesis = self.study.encoded, self.study.hypothesis
        genes, parts = self.trained.terms.parts(encoded.onehot)
        places = {gene: place for place, gene in enumerate(genes.tolist())}
        chosen = [gene for gene in self.order if gene in places]
        gsc = parts[[places[gene] for gene in chosen], 0][:, hypothesis.rows]
        leans = np.full_like(gsc, np.nan)
        for gene, own, lean in zip(chosen, gsc, leans, strict=True):
            sites = encoded.groups.sites_of(gene)
            present = encoded.onehot.coverage(sites, np.ones(len(sites)))[hypothesis.rows] > 0
            sides = [own[present & (hypothesis.signs[0] == sign)] for sign in (1, -1)]
            lean[present] = own[present] - sum(side.mean() for side in sides if len(side)) / 2
        return [encoded.groups.names[gene] for gene in chosen], gsc, leans

    def gene_rows(self) -> Rows:
        study, trained = self.study, self.trained
        columns: dict[str, Any] = {
            "gene": study.encoded.groups.names,
            "gss": trained.gss,
            "gss_error": trained.errors and trained.errors.genes,
            "frequency": trained.frequency,
            "null_frequency": self.null and self.null.frequency,
            "p_value": self.null and self.null.p_values,
            "sites": np.diff(study.encoded.groups.bounds),
            "variable_sites": study.design.variable_sites,
            "bits": np.diff(study.design.bounds),
            "bits_chosen": np.bincount(trained.terms.genes, minlength=study.genes),
        }
        rows = rows_of(
            {name: np.asarray(cells, object).tolist() for name, cells in columns.items() if cells is not None}
        )
        return [
            rows[gene] | (self.bootstrap.genes.cells(gene) if self.bootstrap else {}) for gene in self.order
        ]

    def site_rows(self) -> Rows:
        """The sites of the model, and of any bootstrap replicate."""
        onehot = self.study.encoded.onehot
        pss = self.trained.terms.pss(onehot)
        sites = np.flatnonzero(pss + (self.bootstrap.sites.chosen if self.bootstrap else 0))
        rows = [
            onehot.site_cells(site)
            | {"pss": float(pss[site])}
            | (self.bootstrap.sites.cells(site) if self.bootstrap else {})
            for site in sites.tolist()
        ]
        return [rows[index] for index in ranked([str(row["locus"]) for row in rows], pss[sites])]

    def bit_rows(self) -> Rows:
        outcomes, terms, errors = self.study.hypothesis.outcomes, self.trained.terms, self.trained.errors
        columns: dict[str, Any] = {
            name: [getattr(term, name) for term in self.model.terms]
            for name in ("gene", "locus", "site", "state")
        }
        columns |= {"bss": terms.bss.tolist()} | task_columns("weight", outcomes, terms.values)
        rows = rows_of(columns | (task_columns("error", outcomes, errors.terms) if errors else {}))
        return [rows[index] for index in ranked(columns["gene"], terms.bss)]

    def species_rows(self) -> Rows:
        hypothesis, species = self.study.hypothesis, self.study.encoded.species

        def spread(values: Array, blank: float) -> Array:
            wide = np.full((len(values), len(species)), blank)
            wide[:, hypothesis.rows] = values
            return wide

        outcomes = hypothesis.outcomes
        columns: dict[str, Any] = {"species": species}
        columns |= class_columns("class", outcomes, spread(hypothesis.labels, NO_CLASS))
        columns |= prediction_columns(outcomes, self.scores)
        columns |= task_columns(
            "scp", outcomes, spread(np.where(hypothesis.signs, self.certainty, np.nan), np.nan)
        )
        if self.held_out is not None:
            columns |= task_columns("cv_sps", outcomes, spread(self.held_out, np.nan))
        return rows_of(columns | {"coverage": self._coverage().tolist()})

    def _coverage(self) -> Array:
        """For each species, the share of the model's weight at sites where it has a residue."""
        onehot = self.study.encoded.onehot
        return onehot.coverage(onehot.sites_of(self.trained.terms.sources), self.trained.terms.bss) / (
            self.trained.terms.bss.sum() or 1
        )

    def category_rows(self) -> Rows:
        gss = self.trained.gss
        rows: list[dict[str, Any]] = [
            {
                "category": name,
                "fss": float(gss[genes].sum()),
                "genes": len(genes),
                "genes_chosen": int(np.count_nonzero(gss[genes])),
            }
            for name, genes in self.study.encoded.categories.items()
        ]
        return [
            rows[index]
            for index in ranked(list(self.study.encoded.categories), np.array([row["fss"] for row in rows]))
        ]

    def roc_rows(self) -> Rows:
        return [
            {"stage": stage, "task": task, "false_positive_rate": x, "true_positive_rate": y}
            for stage, curves in self.curves.items()
            for task, curve in zip(task_names(self.study.hypothesis.outcomes), curves, strict=True)
            for x, y in zip(curve.false_positives.tolist(), curve.true_positives.tolist(), strict=True)
        ]

    def concordance_rows(self) -> Rows:
        genes, gsc, leans = self.concordance
        species = [self.study.encoded.species[row] for row in self.study.hypothesis.rows]
        return [
            {"gene": gene, "species": name, "gsc": part, "lean": None if np.isnan(lean) else lean}
            for gene, parts, own in zip(genes, gsc.tolist(), leans.tolist(), strict=True)
            for name, part, lean in zip(species, parts, own, strict=True)
        ]


def gather_evidence(study: Study, running: Running) -> Evidence:
    settings = study.settings
    return Evidence(
        study,
        train(study, generator(running.seed, "fit"), None, running),
        cross_validate(study, running) if settings.cross_validate else None,
        bootstrap(study, running) if settings.bootstrap else None,
        permute(study, running) if settings.permutations else None,
    )
