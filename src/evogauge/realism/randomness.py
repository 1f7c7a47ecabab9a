"""How random the changes per site look: the six measures of Walker's ent, and more that see the sites'
order.
"""

import math

import numpy as np

from evogauge.core.arrays import Array

_BYTE = 256
_LAGS = {"lag_2": (2,), "lag_3": (3,), "lags_4_to_9": range(4, 10), "lags_10_to_30": range(10, 31)}
_END_SHARE = 0.1


def ent_measures(counts: Array) -> dict[str, float]:
    """As ent gives for one byte a site. Higher counts are kept, and constant ones have the correlation 0."""
    times = np.bincount(counts, minlength=_BYTE)
    shares, expected = times[times > 0] / len(counts), len(counts) / len(times)
    entropy = float(-shares @ np.log2(shares)) + 0.0
    points = counts[: len(counts) // 6 * 6].reshape(-1, 2, 3) @ np.array([_BYTE**2, _BYTE, 1.0])
    inside = (points**2).sum(axis=1) <= (_BYTE**3 - 1.0) ** 2
    return {
        "change_entropy": entropy,
        "compression": float(math.trunc(100 * (8 - entropy) / 8)),
        "chi_square": float(((times - expected) ** 2).sum() / expected),
        "mean_changes": float(counts.mean()),
        "monte_carlo_pi": 4 * float(inside.mean()) if len(inside) else 0.0,
        "serial_correlation": _correlation(counts, np.roll(counts, 1)),
    }


def _correlation(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (math.sqrt((first @ first) * (second @ second)) or 1))


def order_measures(counts: Array, gap_shares: Array) -> dict[str, float]:
    sites, centred = len(counts), counts - counts.mean()
    variance, twice = float(centred @ centred) or 1.0, np.resize(centred, sites + 30)
    values = {
        name: float(np.mean([centred @ twice[lag : lag + sites] for lag in lags])) / variance
        for name, lags in _LAGS.items()
    }
    end, positions = max(1, round(_END_SHARE * sites)), np.arange(sites) % 3
    changed = np.flatnonzero(np.concatenate([[1], counts, [1]]))
    # The longest run without a change, against that which a random order would give.
    by_chance = math.log(sites + 1) / -math.log(min(max(1 - (len(changed) - 2) / sites, 0.01), 0.99))
    return values | {
        "codon_period": float((np.bincount(positions, centred) ** 2 / np.bincount(positions)).sum())
        / variance,
        "ends_against_middle": float(centred[:end].mean() + centred[-end:].mean())
        / 2
        / math.sqrt(variance / sites),
        "longest_constant_run": float(np.diff(changed).max() - 1) / by_chance,
        "changes_among_gaps": _correlation(counts, gap_shares),
    }
