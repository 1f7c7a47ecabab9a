"""The likelihood by its definition: a matrix exponential per branch, and no scaling."""

import numpy as np
from scipy.linalg import expm

from tests import naive

STATES = {
    "dna": "ACGT",
    "protein": "ARNDCQEGHILKMFPSTWYV",
    "morphological": "0123456789ABCDEFGHIJKLMNOPQRSTUV",
}


def likelihoods_by_rate(sequences, data_type, tree, process):
    """Rates x sites, with the invariant class last, each times its weight."""
    frequencies = process.frequencies
    q = process.exchangeabilities * frequencies
    q -= np.diag(q.sum(axis=1))
    q /= -np.diag(q) @ frequencies
    states = STATES[data_type][: len(q)]

    def below(node, rate):
        children = np.flatnonzero(tree.parents == node)
        if not len(children):
            row = sequences[tree.labels[node]]
            return np.array(
                [[s in (naive.states(symbol, data_type) or s) for s in states] for symbol in row], float
            )
        return np.prod(
            [below(child, rate) @ expm(q * rate * tree.lengths[child]).T for child in children], axis=0
        )

    weights = [*(process.rate_weights * (1 - process.invariant)), process.invariant]
    return np.array(
        [w * below(0, rate) @ frequencies for rate, w in zip([*process.rates, 0], weights, strict=True)]
    )


def site_lnl(sequences, data_type, tree, process):
    return np.log(likelihoods_by_rate(sequences, data_type, tree, process).sum(axis=0))
