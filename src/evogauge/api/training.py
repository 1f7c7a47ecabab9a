"""Training a difficulty model."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from evogauge.core.errors import InputError
from evogauge.core.executors import Progress, map_tasks, thread_count
from evogauge.core.output import plain_stem
from evogauge.core.wording import counted, listed, nearest_hint, quoted
from evogauge.difficulty.features import FEWEST_TAXA, compute_features
from evogauge.difficulty.labels import Label, read_labels
from evogauge.difficulty.training import Example, TrainingResult, train
from evogauge.formats.reading import read_alignment
from evogauge.formats.sources import is_alignment_name
from evogauge.formats.text import FilePath, reading


def labelled_files(labels: FilePath, folder: FilePath, notes: list[str]) -> list[tuple[Label, str]]:
    """Each label with its alignment: the file of that name below `folder`, or one in a subfolder so named."""
    if not Path(folder).is_dir():
        raise InputError("This is not a folder. Give the folder of the alignments.", file=os.fspath(folder))
    by_name: dict[str, list[str]] = {}
    by_folder: dict[str, list[str]] = {}
    for parent, _, names in os.walk(folder, followlinks=True):
        for name in names:
            path = str(Path(parent, name))
            for key in {name, path, os.path.relpath(path, folder)}:
                by_name.setdefault(key, []).append(path)
            if is_alignment_name(name):
                by_name.setdefault(plain_stem(name), []).append(path)
                by_folder.setdefault(Path(parent).name, []).append(path)
    pairs, several = [], []
    for label in read_labels(labels):
        files = sorted(by_name.get(label.id) or by_folder.get(label.id) or ())
        if not files:
            raise InputError(
                f"No alignment in {os.fspath(folder)} is named {quoted(label.id)}."
                f"{nearest_hint(label.id, [*by_name, *by_folder])} Correct the id, or remove its row.",
                label.line,
                os.fspath(labels),
            )
        pairs.append((label, files[0]))
        several += files[:1] * (len(files) > 1)
    if several:
        notes.append(
            f"{counted(len(several), 'id')} matched several files, and the first by name was used: "
            f"{listed(several)}. To choose, write the file's whole name as the id."
        )
    return pairs


def _example(seed: int, pair: tuple[Label, str]) -> Example:
    label, file = pair
    with reading(file):
        alignment = read_alignment(file)
        features = compute_features(alignment, seed=seed)
    return Example(label, features.values, alignment.data_type, len(features.rows))


def train_on(
    pairs: Sequence[tuple[Label, str]],
    notes: list[str],
    seed: int,
    threads: int,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    examples = []
    for example in map_tasks(partial(_example, seed), pairs, threads, executor):
        examples.append(example)
        if progress:
            progress(len(examples), len(pairs))
    if trivial := [example.label.id for example in examples if example.taxa_used < FEWEST_TAXA]:
        notes.append(f"Left out, with fewer than four distinct sequences: {listed(trivial, len(trivial))}.")
    with threadpool_limits(1):
        return train([example for example in examples if example.taxa_used >= FEWEST_TAXA], seed, notes)


def train_difficulty(
    labels: FilePath,
    alignments: FilePath,
    *,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Fit a model to a table with the columns `id` and `difficulty`, and a folder of those alignments."""
    notes: list[str] = []
    return train_on(
        labelled_files(labels, alignments, notes), notes, seed, thread_count(threads), executor, progress
    )
