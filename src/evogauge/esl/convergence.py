"""ESL-PSC: the genes in which species with a trait converge, each paired with a close relative without it."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError, LimitError
from evogauge.core.running import Running
from evogauge.core.seeds import generator
from evogauge.core.tables import Rows, Tabular
from evogauge.core.wording import counted, listed
from evogauge.data.names import locate_names
from evogauge.esl.design import make_design
from evogauge.esl.hypothesis import Hypothesis, Outcome
from evogauge.esl.response import sigmoid
from evogauge.esl.scores import roc_curve
from evogauge.esl.study import Encoded, NoVariationError, Study
from evogauge.esl.terms import combine
from evogauge.esl.training import fit_grid, grid_paths

GRID = tuple(np.geomspace(0.01, 0.99, 20).tolist())
MOST_COMBINATIONS = 100_000
_TOP_SHARE = 0.01
_FEWEST_PAIRS = 2


@dataclass(frozen=True, eq=False)
class Convergence(Tabular):
    """`genes` are the highest GSS of each gene ever chosen, in order of rank.

    `auc` and `accuracy` are for the species with a known phenotype, scored by the combinations without them.
    """

    genes: dict[str, float]
    combinations: int
    models: int
    null_combinations: int
    auc: float | None
    accuracy: float | None
    notes: list[str]
    ranks: Rows = field(repr=False)
    species: Rows = field(repr=False)
    sites: Rows = field(repr=False)

    def tables(self) -> dict[str, Callable[[], Rows]]:
        return {"genes": lambda: self.ranks, "species": lambda: self.species, "sites": lambda: self.sites}


def _fit_combination(encoded: Encoded, only_pair: bool, rows: Sequence[int]) -> dict[str, Any]:
    """`rows` alternate between trait and control species. Empty if no site varies among them."""
    pairs = _FEWEST_PAIRS if only_pair else len(rows) // 2
    design = make_design(encoded.onehot, encoded.groups, rows, encoded.settings.all_columns, pairs)
    varied = design.variable_sites
    if not varied.any():
        return {}
    hypothesis = Hypothesis((Outcome("trait", ("1", "-1")),), np.array(rows), np.arange(len(rows))[None] % 2)
    study = Study(encoded, hypothesis, design, (varied + np.median(varied[varied > 0])) * (varied > 0))
    problem = study.problem(hypothesis.response())
    fits = fit_grid(study, problem.response, grid_paths(study, problem), Running())
    best, highest = np.full(study.genes, study.genes), np.zeros(study.genes)
    for fit in fits:
        gss = fit.terms.gss(study.genes).astype(np.float32)
        chosen = np.flatnonzero(gss)
        ranks = np.searchsorted(np.sort(-gss[chosen]), -gss[chosen]) + 1
        best[chosen], highest[chosen] = (
            np.minimum(best[chosen], ranks),
            np.maximum(highest[chosen], gss[chosen]),
        )
    mean, genes = combine([fit.terms for fit in fits], 1 / len(fits)), np.flatnonzero(highest)
    pss = mean.pss(encoded.onehot)
    return {
        "genes": list(zip(genes.tolist(), best[genes].tolist(), highest[genes].tolist(), strict=True)),
        "sites": list(zip(np.flatnonzero(pss).tolist(), pss[pss > 0].tolist(), strict=True)),
        "scores": mean.scores(encoded.onehot)[0].tolist(),
        "notes": study.unconverged(max(fit.row["duality_gap"] for fit in fits)),
    }


def _combinations(sides: Sequence[Sequence[str]], species: Sequence[str]) -> list[tuple[int, ...]]:
    if len(sides) % 2 or len(sides) < 2 * _FEWEST_PAIRS or not all(sides):
        raise InputError("Give at least two pairs, each of trait species and of control species.")
    names = [name for side in sides for name in side]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"The pairs name {listed(repeated)} twice. Put each species on one side of one pair."
        )
    if (count := math.prod(map(len, sides))) > MOST_COMBINATIONS:
        raise LimitError(
            f"{count:,} combinations are past the limit of {MOST_COMBINATIONS:,}. Give fewer alternatives."
        )
    rows = dict(zip(names, locate_names(names, species, "the pairs", "the loci"), strict=True))
    return list(itertools.product(*([rows[name] for name in side] for side in sides)))


def _flipped(combinations: list[tuple[int, ...]], count: int, seed: int) -> list[tuple[int, ...]]:
    """Each null takes the next combination, and swaps the sides of half its pairs."""
    nulls = []
    for number in range(count):
        pairs = np.reshape(combinations[number % len(combinations)], (-1, 2))
        swapped = generator(seed, "flip", number).permutation(len(pairs))[: len(pairs) // 2]
        pairs[swapped] = pairs[swapped, ::-1]
        nulls.append(tuple(pairs.ravel().tolist()))
    return nulls


def converge(
    encoded: Encoded,
    sides: Sequence[Sequence[str]],
    phenotypes: Hypothesis | None,
    only_pair: bool,
    nulls: int,
    running: Running,
) -> Convergence:
    combinations, names = _combinations(sides, encoded.species), encoded.groups.names
    tasks = combinations + _flipped(combinations, nulls, running.seed)
    top = max(1, int(_TOP_SHARE * len(names)))
    genes: dict[int, dict[str, Any]] = {}
    null_top, site_counts, site_sums = Counter[int](), Counter[int](), dict[int, float]()
    sums, times = np.zeros((2, len(encoded.species)))
    fitted, notes = 0, list(encoded.notes)
    results = running.each("combination", partial(_fit_combination, encoded, only_pair), tasks)
    for number, (rows, found) in enumerate(zip(tasks, results, strict=True)):
        if number >= len(combinations):
            null_top.update(gene for gene, rank, _ in found.get("genes", ()) if rank <= top)
        elif found:
            fitted += 1
            notes += found["notes"]
            for gene, rank, gss in found["genes"]:
                empty = {
                    "gene": names[gene],
                    "combinations": 0,
                    "top_combinations": 0,
                    "best_rank": rank,
                    "highest_gss": gss,
                }
                row = genes.setdefault(gene, empty)
                row["combinations"] += 1
                row["top_combinations"] += rank <= top
                row |= {"best_rank": min(row["best_rank"], rank), "highest_gss": max(row["highest_gss"], gss)}
            for site, pss in found["sites"]:
                site_counts[site] += 1
                site_sums[site] = site_sums.get(site, 0.0) + pss
            unseen = ~np.isin(np.arange(len(sums)), rows)
            sums += unseen * np.array(found["scores"])
            times += unseen
    if not fitted:
        raise NoVariationError
    if fitted < len(combinations):
        notes.append(f"Left out {counted(len(combinations) - fitted, 'combination')} with no variable site.")
    for gene, row in genes.items() if nulls else ():
        row["null_top_share"] = null_top[gene] / nulls
    ranks = sorted(genes.values(), key=_rank_key)
    scores = sums / np.maximum(times, 1)
    signs = np.zeros(len(sums))
    if phenotypes:
        signs[phenotypes.rows] = phenotypes.signs[0]
    tested = signs * (times > 0)
    both = {1, -1} <= set(tested.tolist())
    return Convergence(
        genes={row["gene"]: row["highest_gss"] for row in ranks},
        combinations=fitted,
        models=fitted * math.prod(map(len, encoded.settings.grid)),
        null_combinations=nulls,
        auc=roc_curve(scores, tested).auc if both else None,
        accuracy=float((tested * scores > 0)[tested != 0].mean()) if tested.any() else None,
        notes=list(dict.fromkeys(notes)),
        ranks=ranks,
        species=_species_rows(encoded.species, signs, scores, times),
        sites=_site_rows(encoded, site_counts, {site: total / fitted for site, total in site_sums.items()}),
    )


def _rank_key(row: dict[str, Any]) -> tuple[Any, ...]:
    return -row["combinations"], -row["top_combinations"], row["best_rank"], -row["highest_gss"], row["gene"]


def _species_rows(species: Sequence[str], signs: Array, scores: Array, times: Array) -> Rows:
    columns = species, signs.tolist(), scores.tolist(), sigmoid(scores).tolist(), times.tolist()
    return [
        {"species": name, "phenotype": int(sign) or None, "sps": sps, "spp": spp, "combinations": int(count)}
        for name, sign, sps, spp, count in zip(*columns, strict=True)
        if count
    ]


def _site_rows(encoded: Encoded, counts: Counter[int], pss: dict[int, float]) -> Rows:
    rows = [
        encoded.onehot.site_cells(site) | {"pss": pss[site], "combinations": count}
        for site, count in counts.items()
    ]
    return sorted(rows, key=lambda row: (-np.float32(row["pss"]), row["locus"], str(row["site"])))
