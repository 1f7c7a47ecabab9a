"""Genotypes from the demographic models of stdpopsim, with missing calls and noise."""

import warnings

import numpy as np

from evogauge.core.errors import InputError, require_at_least
from evogauge.core.extras import import_extra
from evogauge.core.seeds import generator
from evogauge.core.wording import nearest_hint
from evogauge.data.genotypes import MISSING, Genotypes, Snps, pack


def simulate_genotypes(
    model: str = "OutOfAfrica_3G09",
    *,
    species: str = "HomSap",
    samples: int = 20,
    length: int = 1_000_000,
    missing: float = 0.0,
    noise: float = 0.0,
    seed: int = 0,
) -> Genotypes:
    """`samples` diploids from each population that the model lets one sample, on one chromosome of `length`.

    A share `noise` of the calls is replaced by 0, 1 or 2 at random, and then a share `missing` is removed.
    Sites with more than two alleles are left out and counted. The seed alone fixes the true genotypes.
    """
    require_at_least("The number of samples", samples, 1)
    require_at_least("The length", length, 1)
    if not (0 <= missing <= 1 and 0 <= noise <= 1):
        raise InputError("The shares of missing calls and of noise must be from 0 to 1.")
    stdpopsim = import_extra("stdpopsim", "popsim")
    catalogue = {each.id: each for each in stdpopsim.all_species()}
    models = {each.id: each for each in catalogue[species].demographic_models} if species in catalogue else {}
    if model not in models:
        name, known = (model, models) if species in catalogue else (species, catalogue)
        raise InputError(
            f"stdpopsim does not have {name!r}.{nearest_hint(name, known)} It has: {', '.join(known)}."
        )
    demography = models[model]
    counts = {each.name: samples for each in demography.populations if each.allow_samples}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        contig = catalogue[species].get_contig(length=length, mutation_rate=demography.mutation_rate)
        history = stdpopsim.get_engine("msprime").simulate(
            demography, contig, counts, seed=int(generator(seed, "genealogy").integers(1, 2**31))
        )
    if history.num_samples != 2 * history.num_individuals:
        raise InputError(f"{species} is not diploid. Choose another species.")
    populations = tuple(
        history.population(person.population).metadata["name"] for person in history.individuals()
    )
    random, sites, rows = generator(seed, "damage"), [], []
    for variant in history.variants(
        samples=np.concatenate([person.nodes for person in history.individuals()])
    ):
        if len(variant.alleles) == 2:
            calls = variant.genotypes.reshape(-1, 2).sum(axis=1)
            calls = np.where(random.random(len(calls)) < noise, random.integers(3, size=len(calls)), calls)
            rows.append(pack(np.where(random.random(len(calls)) < missing, MISSING, calls)[None]))
            sites.append((int(variant.site.position) + 1, *variant.alleles[::-1]))
    if not sites:
        raise InputError("The simulation has no SNP. Ask for a longer sequence.")
    positions, counted, other = zip(*sites, strict=True)
    ids, text = [f"snp{position}" for position in positions], np.dtypes.StringDType()
    snps = Snps(
        np.array(ids, text),
        np.full(len(ids), "1", text),
        np.zeros(len(ids)),
        np.array(positions),
        np.array(counted, text),
        np.array(other, text),
    )
    names = tuple(f"{population}_{index % samples + 1}" for index, population in enumerate(populations))
    left_out = {"more than two alleles": history.num_sites - len(ids)} if history.num_sites > len(ids) else {}
    return Genotypes(names, populations, ("U",) * len(names), snps, np.concatenate(rows), left_out=left_out)
