"""DrPhylo: the species that a clade holds least firmly, and the genes that hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evogauge.core.errors import InputError
from evogauge.core.tables import Rows, Tabular
from evogauge.esl.evidence import Evidence, ranked
from evogauge.esl.fitting import EslFit
from evogauge.esl.hypothesis import Hypothesis

# A driver has at least this share of the strongest one's pull.
_DRIVER_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Fragility(Tabular):
    """`species` are the members' SCP, least certain first. `drivers` hold that one in the clade."""

    clade_probability: float
    species: dict[str, float]
    drivers: list[str]
    fit: EslFit = field(repr=False)

    @property
    def genes(self) -> dict[str, float]:
        return self.fit.genes

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self.fit.to_dict()

    def tables(self) -> dict[str, Callable[[], Rows]]:
        tables = self.fit.tables()
        return {"species": tables["species"]} | tables


def require_two_classes(hypothesis: Hypothesis) -> None:
    if len(hypothesis.signs) > 1:
        raise InputError("This analysis needs one trait with two classes. Fit more than that with 'esl fit'.")


def members_by_certainty(evidence: Evidence) -> dict[str, float]:
    hypothesis = evidence.study.hypothesis
    inside = hypothesis.signs[0] > 0
    names, scp = (
        [evidence.study.encoded.species[row] for row in hypothesis.rows[inside]],
        evidence.certainty[0, inside],
    )
    return {names[index]: float(scp[index]) for index in ranked(names, -scp)}


def fragility_of(fit: EslFit) -> Fragility:
    evidence, members = fit.evidence, members_by_certainty(fit.evidence)
    weakest, probability = next(iter(members.items()))
    genes, _, leans = evidence.concordance
    place = np.searchsorted(evidence.study.hypothesis.rows, evidence.study.encoded.species.index(weakest))
    pulls = np.nan_to_num(leans[:, place])
    least = _DRIVER_SHARE * pulls.max(initial=0)
    return Fragility(
        probability, members, [genes[gene] for gene in ranked(genes, pulls) if pulls[gene] > least], fit
    )
