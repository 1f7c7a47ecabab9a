"""One hypothesis on encoded loci: everything that a fit needs, but for the weights of the species."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.wording import counted, listed
from evogauge.data.loci import Loci
from evogauge.esl.categories import resolve_categories
from evogauge.esl.design import Design, Groups, group_sites, make_design
from evogauge.esl.early_stop import take_steps
from evogauge.esl.encoding import Coding, OneHot, encode
from evogauge.esl.hypothesis import Hypothesis
from evogauge.esl.penalty import Blocks, Penalty, make_blocks
from evogauge.esl.problem import Problem, Solution
from evogauge.esl.response import Response
from evogauge.esl.settings import EslSettings
from evogauge.esl.solver import solve
from evogauge.esl.terms import Terms, combine


class NoVariationError(InputError):
    def __init__(self, *_: object) -> None:
        super().__init__(
            "No site varies enough among the species with a class: two must differ from "
            "the commonest residue. "
            "Give more species, or pass --all-columns."
        )


@dataclass(frozen=True, eq=False)
class Encoded:
    """What all hypotheses on the same loci share."""

    onehot: OneHot
    groups: Groups
    categories: dict[str, list[int]]
    settings: EslSettings
    notes: list[str]

    @property
    def species(self) -> tuple[str, ...]:
        return self.onehot.loci.species

    def study(self, hypothesis: Hypothesis, design: Design | None = None) -> "Study":
        design = design or make_design(self.onehot, self.groups, hypothesis.rows, self.settings.all_columns)
        if not design.variable_sites.any():
            raise NoVariationError
        return Study(self, hypothesis, design, np.sqrt(np.diff(design.bounds)))

    def genes_without_columns(self, design: Design) -> tuple[list[str], list[str]]:
        """Their names, and a note on them."""
        genes = sorted(self.groups.names[gene] for gene in np.flatnonzero(np.diff(design.bounds) == 0))
        return genes, [
            f"Left out {counted(len(genes), 'gene')} with no variable site: {listed(genes)}."
        ] * bool(genes)


def encode_for(
    loci: Loci, settings: EslSettings, categories: Mapping[str, Collection[str]] | None, threads: int
) -> Encoded:
    if settings.lambda3 and not categories:
        raise InputError("--lambda3 penalises categories. Give them with --categories.")
    coding = Coding(settings.gap_as_state, settings.ambiguity_as_bases, settings.unknown_as_state)
    onehot, notes = encode(loci, coding, threads), list(loci.notes)
    groups = group_sites(onehot, settings.groups, settings.window or 0)
    resolved = resolve_categories(categories, onehot, groups, notes) if categories else {}
    return Encoded(onehot, groups, resolved, settings, notes)


@dataclass(frozen=True, eq=False)
class Study:
    """A gene whose weight in the penalty is 0 takes no part."""

    encoded: Encoded
    hypothesis: Hypothesis
    design: Design
    gene_weights: Array

    @property
    def settings(self) -> EslSettings:
        return self.encoded.settings

    @property
    def genes(self) -> int:
        return len(self.gene_weights)

    @cached_property
    def _layout(self) -> tuple[Blocks, Array]:
        categories = self.encoded.categories.values() if self.settings.lambda3 else ()
        return make_blocks(self.design.bounds, self.gene_weights, categories)

    @property
    def block_genes(self) -> Array:
        return self._layout[1]

    def with_genes(self, kept: Array) -> "Study":
        return replace(self, gene_weights=self.gene_weights * kept)

    def problem(self, response: Response) -> Problem:
        return Problem(self.design.columns, self._layout[0], response)

    def penalty(self, problem: Problem, r1: float, r2: float) -> Penalty:
        return problem.penalty_at(r1, r2, self.settings.lambda3, self.settings.ridge_penalty)

    def solve(self, problem: Problem, penalty: Penalty, start: Solution | None = None) -> Solution:
        if self.settings.steps:
            return take_steps(problem, penalty, self.settings.steps)
        return solve(problem, penalty, start, self.settings.tolerance)

    def terms(self, solution: Solution) -> Terms:
        blocks = self._layout[0]
        genes = self.block_genes[blocks.owners(solution.features)]
        sources = self.design.sources[blocks.columns_of(solution.features)].astype(np.int64)
        return combine([Terms(genes, sources, solution.coefficients, solution.intercepts)])

    def unconverged(self, gap: float) -> list[str]:
        failed = gap > self.settings.tolerance and not self.settings.steps
        return [f"A fit stopped at a duality gap of {gap:.2g}, above the tolerance."] * failed

    def left_out(self) -> tuple[list[str], list[str], list[str]]:
        """The genes without a column, the species without a class, and notes on both."""
        genes, notes = self.encoded.genes_without_columns(self.design)
        classed = set(self.hypothesis.rows.tolist())
        species = [name for row, name in enumerate(self.encoded.species) if row not in classed]
        notes += [
            f"Scored but not fitted: {len(species):,} species without a class: {listed(species)}."
        ] * bool(species)
        return genes, species, notes
