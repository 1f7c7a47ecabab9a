"""One tree search: rounds of SPR moves from a starting tree, quick ones first and thorough ones after.

The difficulty label depends on where searches get stuck and on how they order branches of zero length. The
constants here were chosen so that both resemble RAxML-NG 1.2; after changing one, check the labels again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.phylo.likelihood.engine import LARGEST_RADIUS, Engine
from evogauge.phylo.likelihood.fitting import fit_models
from evogauge.phylo.likelihood.problem import Problem
from evogauge.phylo.likelihood.spr import Reach
from evogauge.phylo.likelihood.topology import Topology
from evogauge.phylo.models.model import Model

_QUICK = Reach(radius=10, cutoff=20.0, refined=2, window=10.0, least_gain=2e-6, tolerance=0.1)
_THOROUGH = _QUICK._replace(radius=LARGEST_RADIUS, refined=6, tolerance=0.01)
# For the best tree, not for a label. It matters on hundreds of taxa with many gaps.
EXHAUSTIVE = _THOROUGH._replace(cutoff=60.0, window=25.0, refined=10)
_LNL_PER_TAXON = 300.0
_NEAR = 5.0
_CLEAR_GAIN = 0.01
_ROUGH, _FINE, _FINAL = 10.0, 0.1, 0.01


@dataclass(frozen=True)
class Effort:
    """Rounds of each kind go on until one gains less than `enough`. A quick round refines `quick_places`
    places for each subtree, and the last thorough round follows up `near_misses` moves."""

    enough: float
    quick_places: int = 2
    near_misses: int = 20
    thorough: Reach = _THOROUGH


@dataclass(frozen=True, eq=False)
class Climb:
    topology: Topology
    models: list[Model]
    lnl: float


def _engine(problem: Problem, models: Sequence[Model], topology: Topology) -> Engine:
    return Engine(problem.parts, [model.process() for model in models], topology)


def fit_to_start(problem: Problem, start: Topology) -> list[Model]:
    return fit_models(_engine(problem, problem.models, start), problem.models, _ROUGH, problem.link_speeds)[0]


def climb(
    problem: Problem,
    start: Topology,
    effort: Effort,
    early: list[Model] | None = None,
    late: list[Model] | None = None,
) -> Climb:
    """The quick rounds use the models `early`, and the thorough ones `late`. Without those, both are
    fitted.
    """
    engine = _engine(problem, early or problem.models, start)
    if early:
        models, lnl = early, engine.optimise_lengths(_ROUGH)
    else:
        models, lnl = fit_models(engine, problem.models, _ROUGH, problem.link_speeds)
    _rounds(engine, lnl, _QUICK._replace(refined=effort.quick_places), effort.enough, near_misses=0)
    if late:
        for index, model in enumerate(late):
            engine.set_process(index, model.process())
        models, lnl = late, engine.optimise_lengths(_FINE)
    else:
        models, lnl = fit_models(engine, models, 1.0, problem.link_speeds)
    _rounds(engine, lnl, effort.thorough, effort.enough, effort.near_misses)
    if late:
        return Climb(engine.topology, late, engine.optimise_lengths(_FINAL))
    return Climb(engine.topology, *fit_models(engine, models, _FINE, problem.link_speeds))


def _rounds(engine: Engine, lnl: float, reach: Reach, enough: float, near_misses: int) -> None:
    # With more sites behind each branch, a place looks worse before its lengths are optimised.
    wider = max(1.0, -lnl / (_LNL_PER_TAXON * engine.topology.taxa))
    reach = reach._replace(cutoff=reach.cutoff * wider, window=reach.window * wider)
    while True:
        before = lnl
        gains = engine.spr_round(lnl, reach)
        lnl = engine.optimise_lengths(_FINE)
        if lnl - before < enough:
            gains[gains > reach.least_gain] = -np.inf
            hubs = np.argsort(-gains, kind="stable")[:near_misses]
            lnl = _try_near_misses(engine, lnl, reach, hubs[gains[hubs] > -_NEAR])
        if not lnl - before >= enough:
            return


def _try_near_misses(engine: Engine, lnl: float, reach: Reach, hubs: Array) -> float:
    """Some moves gain only once all branches have adjusted. Try each so, and keep the best."""
    present = best = engine.topology.copy()
    best_lnl, forced = lnl, reach._replace(least_gain=-1e9)
    for index in range(len(hubs)):
        engine.spr_round(lnl, forced, hubs[index : index + 1])
        tried = engine.optimise_lengths(_FINE)
        if tried > best_lnl + _CLEAR_GAIN:
            best, best_lnl = engine.topology.copy(), tried
        engine.set_topology(present if index + 1 < len(hubs) else best)
    return best_lnl
