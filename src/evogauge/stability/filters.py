"""Choosing SNPs: autosomes, and on request by allele frequency, missingness and linkage."""

import numpy as np

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError
from evogauge.core.executors import map_tasks
from evogauge.data.genotypes import Genotypes, blocks_of

_NOT_AUTOSOMES = {"X", "Y", "XY", "MT", "M", "PAR1", "PAR2"}
_CALLED, _COPIES = np.array([1, 1, 1, 0]), np.array([0, 1, 2, 0])


def on_autosomes(genotypes: Genotypes, autosomes: int | None) -> Genotypes:
    chromosomes = genotypes.snps.chromosomes.tolist()
    bare = {name: name.upper().removeprefix("CHR") for name in set(chromosomes)}
    numbers = {int(name) for name in bare.values() if name.isdecimal()}
    # EIGENSOFT writes MT as 90 and XY as 91, unless these are scaffolds among others.
    special = set() if 89 in numbers else {90, 91}
    highest = max(numbers - special, default=0)
    if autosomes is None and 23 <= highest <= 26 and "X" not in bare.values():
        raise InputError(
            f"The highest chromosome is {highest}. Those above 22 can be human sex "
            "chromosomes and mitochondria, "
            f"or autosomes. Pass --autosomes 22 to leave them out, or --autosomes {highest} to keep them."
        )
    dropped = {
        name
        for name, short in bare.items()
        if short in _NOT_AUTOSOMES
        or (short.isdecimal() and (int(short) > autosomes if autosomes else int(short) in special))
    }
    return genotypes.take_snps(
        np.array([name not in dropped for name in chromosomes], np.bool_), "not on an autosome"
    )


def allele_counts(genotypes: Genotypes, among: Array, threads: int) -> tuple[Array, Array]:
    """For each SNP, the calls and the copies of the counted allele in the samples where `among` is true."""
    weights = among.astype(np.float32)

    def count(block: Array) -> Array:
        return np.array(
            [genotypes.decode(block, values) @ weights for values in (_CALLED, _COPIES)], np.float64
        )

    blocks = list(blocks_of(np.arange(len(genotypes.snps)), len(among)))
    calls, copies = np.concatenate([np.empty((2, 0)), *map_tasks(count, blocks, threads)], axis=1)
    return calls, copies


def filter_snps(
    genotypes: Genotypes,
    among: Array,
    maf: float,
    max_missing: float,
    prune: tuple[int, int, float] | None,
    threads: int,
) -> Genotypes:
    """Frequencies, missingness and linkage are those in the samples where `among` is true."""
    if not (maf or max_missing < 1 or prune):
        return genotypes
    calls, copies = allele_counts(genotypes, among, threads)
    complete = among.sum() - calls <= max_missing * among.sum() + 1e-9
    genotypes, calls, copies = (
        genotypes.take_snps(complete, "too many missing calls"),
        calls[complete],
        copies[complete],
    )
    common = np.minimum(copies, 2 * calls - copies) >= maf * 2 * calls - 1e-9
    genotypes = genotypes.take_snps(common, "rare")
    if prune:
        means = (copies / np.maximum(calls, 1))[common]
        genotypes = genotypes.take_snps(_unlinked(genotypes, among, means, *prune), "linked")
    return genotypes


def _unlinked(genotypes: Genotypes, among: Array, means: Array, window: int, step: int, r2: float) -> Array:
    """Going along each chromosome, drop a SNP whose r^2 with a kept one in a window of both is above `r2`."""
    chromosomes = genotypes.snps.chromosomes
    starts = np.flatnonzero(np.concatenate([[True], chromosomes[1:] != chromosomes[:-1], [True]]))
    kept = np.ones(len(means), np.bool_)
    for first, stop in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
        for start in range(first, stop, 256):
            snps = np.arange(start, min(start + 256 + window, stop))
            centred = genotypes.decode(snps, (_COPIES - means[snps, None]) * _CALLED)[:, among]
            centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-20)
            window_ends = first + (snps[:256] - first) // step * step + window
            linked = (
                ((centred[:256] @ centred.T) ** 2 > r2)
                & (snps > snps[:256, None])
                & (snps < window_ends[:, None])
            )
            for row in np.flatnonzero(linked.any(axis=1)):
                if kept[start + row]:
                    kept[snps[linked[row]]] = False
    return kept
