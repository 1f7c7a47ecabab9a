"""Templates for the realistic twins: matched site by site, or from the learned model."""

from dataclasses import dataclass, replace

import numpy as np

from evogauge.core.errors import InputError
from evogauge.data.alignment import Alignment
from evogauge.data.tree import Tree
from evogauge.phylo.likelihood.evaluation import TreeLikelihood
from evogauge.simulate.learned import LearnedModel, gap_shares
from evogauge.simulate.sites import ModelSites, SettledSites
from evogauge.simulate.twin import Region, Template

MATCHED = "twin"
# Matching the counts of changes evens out the branch lengths that a twin shows. This power makes up for it.
_CONTRAST = 1.15


def _length(tree: Tree) -> float:
    return float(tree.lengths[1:].sum())


def matched_template(alignment: Alignment, fit: TreeLikelihood, given: Tree | None) -> Template:
    """The real sites set the amount of change, so a `given` tree is rescaled to the fitted one's length."""
    regions = [
        Region(part.name, part.sites, ModelSites(replace(model, free=frozenset())))
        for part, model in zip(fit.problem.parts, fit.models.values(), strict=True)
    ]
    if given and not _length(given):
        raise InputError("Every branch of the tree has the length 0. Give it lengths, or none at all.")

    tree = given or replace(fit.tree, lengths=fit.tree.lengths**_CONTRAST)
    tree = replace(tree, lengths=tree.lengths * (_length(fit.tree) / _length(tree)))
    return Template(alignment, tree, regions, MATCHED, fit.tree)


@dataclass(frozen=True, eq=False)
class LearnedTemplate:
    """Of the alignment it uses only the size, the `tree` and, if `with_gaps`, where the gaps are.

    The mean of the drawn rates goes into the lengths of a tree that `is_fitted`, which then are the true
    ones.
    """

    alignment: Alignment
    tree: Tree
    is_fitted: bool
    model: LearnedModel
    with_gaps: bool

    def draw(self, random: np.random.Generator) -> Template:
        real, tree = self.alignment, self.tree
        if self.model.data_type != real.data_type:
            raise InputError(
                f"This learned model is for {self.model.data_type}, and the alignment is {real.data_type}."
            )
        sites = self.model.draw(gap_shares(real) * self.with_gaps, _length(tree), random)
        mean = sites.rates[sites.categories].mean()
        region = Region("all", np.arange(real.sites), SettledSites(sites._replace(rates=sites.rates / mean)))
        return Template(
            real, replace(tree, lengths=tree.lengths * mean) if self.is_fitted else tree, [region], "learned"
        )
