"""Fitting the learned model to a collection of alignments."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from evogauge.api.collections import read_collection
from evogauge.core.executors import Progress, thread_count
from evogauge.core.running import Running
from evogauge.realism.assessment import require_one_type
from evogauge.realism.features import plain
from evogauge.simulate.examples import example_of
from evogauge.simulate.learned import LearnedModel
from evogauge.simulate.learned_fitting import fit_learned


def learn_model(
    alignments: Any,
    *,
    data_type: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> LearnedModel:
    """From a folder or a list of DNA or of protein alignments. Its `training` names those that were left
    out.
    """
    running, left_out = Running(seed, thread_count(threads), executor, progress), dict[str, str]()
    _, files, read = zip(*read_collection(alignments, "real", data_type, left_out), strict=True)
    require_one_type([each.data_type for each in read], files)
    usable = []
    for file, each in zip(files, map(plain, read), strict=True):
        if each.taxa < 3 or each.states().max() < 0:
            left_out[file] = f"{file}: A tree needs three sequences or more, with residues."
        else:
            usable.append(each)
    with threadpool_limits(1):
        examples = list(running.each("alignment", partial(example_of, seed), usable))
        model = fit_learned(examples, read[0].data_type, seed, progress)
    return replace(model, training=model.training | {"left_out": list(left_out.values())})
