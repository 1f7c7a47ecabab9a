"""What gives a simulation away, in words."""

from collections.abc import Mapping

import numpy as np

from evogauge.core.arrays import Array

MEANINGS = {
    "sites_per_taxon": "The number of sites per distinct sequence",
    "patterns_per_taxon": "The number of site patterns per distinct sequence",
    "patterns_per_site": "The share of sites with a pattern of their own",
    "gap_fraction": "The share of gaps",
    "invariant_fraction": "The share of invariant sites",
    "entropy": "The diversity of residues within sites",
    "pattern_entropy": "The repetition of site patterns",
    "bollback": "The multinomial likelihood of the site patterns",
    "parsimony_rf": "The disagreement among parsimony trees",
    "parsimony_unique": "The share of distinct parsimony trees",
    "difficulty": "The predicted difficulty",
    "branch_min": "The shortest branch",
    "branch_max": "The longest branch",
    "branch_mean": "The mean branch length",
    "branch_sd": "The spread of the branch lengths",
    "branch_median": "The median branch length",
    "branch_sum": "The length of the tree",
    "change_entropy": "The variety in the number of changes per site",
    "compression": "The compressibility of the changes per site",
    "chi_square": "The chi-square of the changes per site",
    "mean_changes": "The mean number of changes per site",
    "monte_carlo_pi": "The Monte Carlo value of pi from the changes",
    "serial_correlation": "The correlation of changes between neighbouring sites",
    "lag_2": "The correlation of changes two sites apart",
    "lag_3": "The correlation of changes three sites apart",
    "lags_4_to_9": "The correlation of changes 4 to 9 sites apart",
    "lags_10_to_30": "The correlation of changes 10 to 30 sites apart",
    "codon_period": "The difference between codon positions",
    "ends_against_middle": "The excess of changes at the ends",
    "longest_constant_run": "The longest run of constant sites",
    "changes_among_gaps": "The correlation of changes with gaps",
}
_MOST_NAMED, _TELLING_AUC = 4, 0.6


def _auc(real: Array, simulated: Array) -> float:
    """The chance that a simulated value is above a real one."""
    ordered = np.sort(real)
    return float(np.mean([ordered.searchsorted(simulated, side) for side in ("left", "right")]) / len(real))


def giveaways(
    values: Mapping[str, Array], labels: Array, meanings: Mapping[str, str], most: int = _MOST_NAMED
) -> list[str]:
    """Of `values`, in their order, those that differ between the classes even when taken alone."""
    sentences = []
    for name, own in values.items():
        real, simulated = own[labels == 0], own[labels == 1]
        if abs((auc := _auc(real, simulated)) - 0.5) >= _TELLING_AUC - 0.5:
            sentences.append(
                f"{meanings[name]} is too {'high' if auc > 0.5 else 'low'}: the median is "
                f"{np.median(simulated):.3g}, and {np.median(real):.3g} in real data."
            )
    return sentences[:most]


def by_separation(values: Mapping[str, Array], labels: Array) -> dict[str, Array]:
    return dict(
        sorted(values.items(), key=lambda item: -abs(_auc(item[1][labels == 0], item[1][labels == 1]) - 0.5))
    )
