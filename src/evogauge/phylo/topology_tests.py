"""Seven tests of whether a tree explains the data significantly worse than the best of a set."""

from dataclasses import dataclass

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.jit import kernel
from evogauge.core.seeds import generator
from evogauge.phylo.rell import FULL_SIZE, SCALES

LEVEL = 0.05
# As in IQ-TREE, a replicate's winner is drawn from the trees within this much of its best.
_TIED_WITHIN = 0.5


@dataclass(frozen=True, eq=False)
class Verdicts:
    """By test, each tree's p-value or weight, and whether the test accepts it."""

    values: dict[str, Array]
    accepted: dict[str, Array]

    @property
    def plausible(self) -> Array:
        """The trees that all tests accept or, if there is none, those that the most tests do."""
        passed = np.sum(list(self.accepted.values()), axis=0)
        return np.asarray(passed == passed.max())


def run_tests(
    pattern_lnl: Array, weights: Array, scores: Array, seed: int, even_ties: bool = False
) -> Verdicts:
    """For trees that all differ. `scores` come from `rell_scores`."""
    lnl = pattern_lnl @ weights
    best = int(np.argmax(lnl))
    sample = scores[FULL_SIZE]
    below_top = sample - sample.max(axis=1, keepdims=True)
    lots = generator(seed, "rell ties").random(sample.shape[::-1], np.float32)
    winners = (
        (lots.T + (below_top > -_TIED_WITHIN)).argmax(axis=1)
        if even_ties
        else _winners_in_order(sample, lots)
    )
    shares = np.exp(below_top)
    centred = sample - sample.mean(axis=0)
    spread = _spread_of_differences(pattern_lnl, weights)
    standard_gaps = (lnl - lnl[:, None]) / spread
    np.fill_diagonal(standard_gaps, -np.inf)
    # Each tree is set against the best, and the best against the runner-up.
    rivals = np.full(len(lnl), best)
    rivals[best] = np.argsort(-lnl, kind="stable")[min(1, len(lnl) - 1)]
    exceeded = np.zeros(len(lnl), np.int64)
    _count_weighted_sh(centred, (1 / spread).astype(np.float32), standard_gaps.max(axis=1), exceeded)

    def kishino_hasegawa(against: Array) -> Array:
        return np.asarray((centred[:, against] - centred >= lnl[against] - lnl).mean(axis=0))

    values = {
        "bp_rell": np.bincount(winners, minlength=len(lnl)) / len(sample),
        "kh": kishino_hasegawa(rivals),
        "sh": (centred.max(axis=1, keepdims=True) - centred >= lnl[best] - lnl).mean(axis=0),
        "wkh": kishino_hasegawa(standard_gaps.argmax(axis=1)),
        "wsh": exceeded / len(sample),
        "elw": (shares / shares.sum(axis=1, keepdims=True)).mean(axis=0, dtype=np.float64),
        "au": _approximately_unbiased(scores),
    }
    accepted = {
        test: _confidence_set(own) if test in ("bp_rell", "elw") else own >= LEVEL
        for test, own in values.items()
    }
    return Verdicts(values, accepted)


def _winners_in_order(sample: Array, lots: Array) -> Array:
    """IQ-TREE's draw, which the published difficulty rests on. It favours the later of tied trees.

    A tied tree takes the lead with the chance 1 / (1 + the trees that have led in this tie).
    """
    top, leaders = np.full(len(sample), -np.inf), np.ones(len(sample))
    winners = np.zeros(len(sample), np.int64)
    for tree, (scores, lot) in enumerate(zip(sample.T.copy(), lots, strict=True)):
        is_ahead = scores > top + _TIED_WITHIN
        leads = is_ahead | ((scores > top - _TIED_WITHIN) & (lot * (leaders + 1) <= 1))
        top, leaders = np.where(leads, np.maximum(top, scores), top), np.where(is_ahead, 1, leaders + leads)
        winners[leads] = tree
    return winners


def _confidence_set(weights: Array) -> Array:
    """The heaviest trees, until their weight passes 95%."""
    order = np.argsort(-weights, kind="stable")
    accepted = np.zeros(len(weights), np.bool_)
    accepted[order] = np.cumsum(weights[order]) - weights[order] <= 1 - LEVEL
    return accepted


def _spread_of_differences(pattern_lnl: Array, weights: Array) -> Array:
    """For each pair of trees, the standard deviation of the difference of their log-likelihoods."""
    deviations = pattern_lnl - pattern_lnl.mean(axis=0)
    deviations -= (deviations @ weights / weights.sum())[:, None]
    products = (deviations * weights) @ deviations.T
    return np.asarray(
        np.sqrt(np.maximum(np.diag(products) + np.diag(products)[:, None] - 2 * products, 1e-18))
    )


@kernel
def _count_weighted_sh(centred: Array, inverse_spread: Array, observed: Array, exceeded: Array) -> None:
    for replicate in range(len(centred)):
        scores = centred[replicate]
        for tree in range(len(scores)):
            rivals = 0
            limit = np.float32(observed[tree])
            for other in range(len(scores)):
                rivals += (other != tree) & (
                    (scores[other] - scores[tree]) * inverse_spread[tree, other] >= limit
                )
            exceeded[tree] += rivals > 0 or len(scores) == 1


def _approximately_unbiased(scores: Array) -> Array:
    """Shimodaira's (2002) multiscale bootstrap, fitted by weighted least squares.

    For a tree that nearly always or never wins there is nothing to fit, and its share of wins stands.
    """
    from scipy.special import ndtr, ndtri

    _, replicates, trees = scores.shape
    if trees == 1:
        return np.ones(1)
    design = np.stack([np.sqrt(SCALES), 1 / np.sqrt(SCALES)], axis=1)
    wins = np.array([(sample == sample.max(axis=1, keepdims=True)).mean(axis=0) for sample in scores])
    p_values = wins[FULL_SIZE].copy()
    for tree in range(trees):
        usable = np.minimum(wins[:, tree], 1 - wins[:, tree]) * replicates >= 3
        if usable.sum() >= 3:
            share = wins[usable, tree]
            z = -ndtri(share)
            precision = np.exp(-z * z / 2) / np.sqrt(share * (1 - share))
            distance, curvature = np.linalg.lstsq(design[usable] * precision[:, None], z * precision)[0]
            p_values[tree] = ndtr(curvature - distance)
    return np.asarray(p_values)
