"""Random draws of species, genes and sites. None depends on the order of files."""

from dataclasses import replace

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.seeds import generator
from evogauge.esl.design import make_design
from evogauge.esl.hypothesis import Hypothesis
from evogauge.esl.study import Study

FOLDS = 5


def gene_subsets(study: Study, rounds: int, parts: int, random: np.random.Generator) -> list[Array]:
    """Each round deals the genes into `parts`. They go by their content, so equal genes stay together."""
    live = study.gene_weights > 0
    _, kinds = np.unique(study.design.fingerprints[live], return_inverse=True)
    count = int(kinds.max()) + 1
    parts, subsets = min(parts, count), []
    for _ in range(rounds if 1 < parts < count else 1):
        hands = np.full(study.genes, -1)
        hands[live] = random.permutation(count)[kinds] % parts
        subsets += [hands == part for part in range(parts)]
    return subsets


def held_out_folds(
    hypothesis: Hypothesis, counts: Array, folds: int, random: np.random.Generator
) -> list[Array]:
    """Every class is spread evenly over the folds."""
    order = np.concatenate([random.permutation(each[counts[each] > 0]) for each in hypothesis.strata])
    if folds > len(order):
        raise InputError(f"There are {folds:,} folds for {len(order):,} species. Ask for fewer folds.")
    fold_of = np.full(len(counts), -1)
    fold_of[order] = np.arange(len(order)) % folds
    return [fold_of == fold for fold in range(folds)]


def half_of_each_class(hypothesis: Hypothesis, counts: Array, random: np.random.Generator) -> Array:
    kept = np.zeros(len(counts), bool)
    for stratum in hypothesis.strata:
        members = stratum[counts[stratum] > 0]
        kept[random.permutation(members)[: (len(members) + 1) // 2]] = True
    return kept


def species_drawn(hypothesis: Hypothesis, random: np.random.Generator) -> Array:
    """How often each species comes in a draw with replacement within each class."""
    draws = [random.choice(stratum, len(stratum)) for stratum in hypothesis.strata]
    return np.bincount(np.concatenate(draws), minlength=len(hypothesis.rows)).astype(float)


def sites_drawn(study: Study, random: np.random.Generator) -> Array:
    """With replacement, within each gene."""
    groups, seed = study.encoded.groups, int(random.integers(1 << 62))
    return np.concatenate(
        [
            np.sort(generator(seed, "sites", fingerprint).choice(groups.sites_of(gene), length))
            for gene, (fingerprint, length) in enumerate(
                zip(study.design.fingerprints.tolist(), np.diff(groups.bounds), strict=True)
            )
        ]
    )


def on_sites(study: Study, sites: Array) -> Study:
    drawn = study.encoded.groups._replace(sites=sites)
    design = make_design(study.encoded.onehot, drawn, study.hypothesis.rows, study.settings.all_columns)
    return replace(study, design=design, gene_weights=np.sqrt(np.diff(design.bounds)))
