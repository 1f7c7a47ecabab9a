"""Simulation that starts from a real alignment: its twin, and its indel parameters."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

from evogauge.api.batches import AlignmentJob, batch_items, collect, run_batch
from evogauge.api.simulation import Indels, as_indels
from evogauge.core.batch import Batch
from evogauge.core.errors import InputError, require_at_least
from evogauge.core.executors import Progress, thread_count
from evogauge.core.running import Running
from evogauge.data.alignment import Alignment
from evogauge.data.tree import Tree
from evogauge.formats.reading import PartitionSource, as_partitions
from evogauge.formats.sources import AlignmentSource, TreeSource, as_tree
from evogauge.phylo.models.model import Model
from evogauge.simulate import indel_fitting
from evogauge.simulate.indel_fitting import DRAWS, KEPT, IndelFit
from evogauge.simulate.indel_model import LONGEST
from evogauge.simulate.replicate import SimulatedAlignment
from evogauge.simulate.templates import Fits
from evogauge.simulate.twin import GAPS, make_twin


def twin_maker(
    model: str | Model | None,
    tree: TreeSource | None,
    gaps: str | None,
    indels: Indels,
    seed: int,
    replicate: int = 1,
) -> partial[SimulatedAlignment]:
    """Checks the settings once, for any number of alignments."""
    gaps = gaps or ("copy" if indels is None else "simulate")
    if gaps not in GAPS:
        raise InputError(f"gaps is {gaps!r}. Use one of {', '.join(GAPS)}.")
    if indels is not None and gaps != "simulate":
        raise InputError("Indels need --gaps simulate.")
    require_at_least("The replicate's number", replicate, 1)
    return partial(
        _twin, model, None if tree is None else as_tree(tree), gaps, as_indels(indels), seed, replicate
    )


def _twin(
    model: str | Model | None,
    tree: Tree | None,
    gaps: str,
    indels: Any,
    seed: int,
    number: int,
    alignment: Alignment,
    **_: Any,
) -> SimulatedAlignment:
    return make_twin(Fits(alignment, tree, seed).template(model, gaps == "copy"), gaps, indels, seed, number)


def simulate_twin(
    alignment: AlignmentSource,
    model: str | Model | None = None,
    *,
    tree: TreeSource | None = None,
    gaps: str | None = None,
    indels: Indels = None,
    replicate: int = 1,
    data_type: str | None = None,
    partitions: PartitionSource = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> SimulatedAlignment:
    """Fit a tree and a model to `alignment`, and simulate its counterpart. The result has the true `tree`.

    By default each site gets its own rate and profile. `model` may be "learned", a learned model or its
    file, or a substitution model. A `tree` keeps its lengths, but for one factor by default, and `model`
    its values. `gaps` are "copy" (the default), "none" or "simulate", which fits the `indels` unless they
    are given.
    """
    make = twin_maker(model, tree, gaps, indels, seed, replicate)
    return AlignmentJob(make, data_type, as_partitions(partitions), thread_count(threads)).run(alignment)


def fit_indels_of(
    alignment: Alignment, tree: Tree | None, running: Running, threads: int, **settings: Any
) -> IndelFit:
    return indel_fitting.fit_indels(alignment, Fits(alignment, tree, running.seed).tree, running, **settings)


def fit_indels(
    alignment: AlignmentSource,
    tree: TreeSource | None = None,
    *,
    draws: int = DRAWS,
    keep: int = KEPT,
    longest: int = LONGEST,
    symmetric: bool = False,
    data_type: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> IndelFit | Batch[IndelFit]:
    """Estimate indel rates, Zipf exponents and root length from the `keep` of `draws` simulations that fit
    best.

    Without a `tree` one is searched for. `symmetric` makes insertions and deletions alike. A folder or a
    list of alignments gives a Batch, for `indel_density`.
    """
    items, workers, known = (
        batch_items(alignment),
        thread_count(threads),
        None if tree is None else as_tree(tree),
    )
    running = Running(seed) if items else Running(seed, workers, executor, progress)
    fit = partial(
        fit_indels_of,
        tree=known,
        running=running,
        draws=draws,
        keep=keep,
        longest=longest,
        symmetric=symmetric,
    )
    job = AlignmentJob(fit, data_type, ())
    return (
        job.run(alignment)
        if items is None
        else collect(run_batch(job, items, workers, executor), len(items), progress)
    )
