"""Slow and obvious twins of the sparse learning code."""

from collections import Counter

import numpy as np
from scipy.special import expit

BASES = {"A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "R": "AG", "Y": "CT"}


def states(symbol, gaps=False, ambiguity=False, unknown=False):
    if symbol == "-":
        return "-" * gaps
    bases = BASES.get(symbol, "")
    return bases if len(bases) == 1 or (bases and ambiguity) else symbol * unknown


def one_hot(gene, species, all_columns=False, **coding):
    """{(site, state): column} for a mapping of names to DNA."""
    gene = {name: row for name, row in gene.items() if row.strip("-")}
    columns = {}
    for site in range(len(next(iter(gene.values()), ""))):
        cells = [states(gene[name][site], **coding) if name in gene else "" for name in species]
        counts = Counter("".join(cells))
        if all_columns or counts.total() - max(counts.values(), default=0) >= 2:
            for state in sorted(counts):
                if all_columns or counts[state] >= 2:
                    columns[site, state] = [int(state in cell) for cell in cells]
    return columns


def objective(x, signs, weights, coefficients, intercepts, genes, categories, penalty):
    """`genes` and `categories` label the columns of x. Signs and weights are tasks x species."""
    l1, l2, l3, ridge = penalty
    value = (weights * np.log1p(np.exp(-signs * (coefficients @ x.T + intercepts[:, None])))).sum()
    value += l1 * abs(coefficients).sum() + ridge * (coefficients**2).sum() / 2
    for labels, strength in ((genes, l2), (categories, l3)):
        for label in set(labels):
            value += (
                strength * np.sqrt((labels == label).sum()) * np.linalg.norm(coefficients[:, labels == label])
            )
    return value


def descend(x, signs, weights, genes, categories, penalty, steps=4000):
    """Accelerated proximal gradient descent with a fixed step."""
    l1, l2, l3, ridge = penalty
    design = np.column_stack([x - x.mean(axis=0), np.ones(len(x))])
    step = 1 / (ridge + max(np.linalg.norm(np.sqrt(w)[:, None] * design, 2) ** 2 for w in weights) / 4)
    now = before = np.zeros((len(signs), design.shape[1]))
    for count in range(steps):
        ahead = now + count / (count + 3) * (now - before)
        moved = ahead + step * (weights * signs * expit(-signs * (ahead @ design.T))) @ design
        b = moved[:, :-1]
        b -= step * ridge * ahead[:, :-1]
        b[:] = np.sign(b) * np.maximum(abs(b) - step * l1, 0)
        for labels, strength in ((genes, l2), (categories, l3)):
            for label in set(labels) if strength else ():
                norm = np.linalg.norm(b[:, labels == label]) + 1e-300
                b[:, labels == label] *= max(0, 1 - step * strength * np.sqrt((labels == label).sum()) / norm)
        before, now = now, moved
    return now[:, :-1], now[:, -1] - now[:, :-1] @ x.mean(axis=0)
