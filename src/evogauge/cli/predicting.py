"""The course of `difficulty predict`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from evogauge.api.batches import AlignmentJob, run_batch
from evogauge.api.difficulty import as_model, predict_and_release
from evogauge.cli.batches import give_batch, give_one, inputs_of, is_single, stems_of
from evogauge.cli.options import Run
from evogauge.cli.terminal import progress
from evogauge.core.result_folder import ResultFolder
from evogauge.data.alignment import Alignment
from evogauge.difficulty.prediction import DifficultyPrediction, Settings, predict, without_alignment
from evogauge.formats.reading import as_partitions
from evogauge.formats.writing import SUFFIXES, lossless_format, serialise

_WRITTEN = (
    "difficulty.tsv",
    "duplicates.tsv",
    "difficulty.svg",
    "explanation.tsv",
    "explanation.svg",
    "reduced",
)
_COLUMNS = ("difficulty", "category", "interval_low", "interval_high", "taxa", "taxa_used", "sites")


def predict_inputs(run: Run, paths: Sequence[str], options: dict[str, Any]) -> int:
    settings = Settings(
        as_model(options["model"]),
        options["keep_duplicates"],
        options["treelikeness"],
        run.seed,
        options["explain"],
    )
    items = inputs_of(paths, run.out)
    folder = run.open_folder(
        options, [*(item.file for item in items), options["partitions"], options["model"]], _WRITTEN
    )
    analyse = partial(predict_and_release, settings=settings)
    if folder:
        analyse = partial(_predict_and_save, folder, stems_of(items), settings)
    spare_threads = max(1, run.threads // max(len(items), 1))
    job = AlignmentJob(analyse, options["data_type"], as_partitions(options["partitions"]), spare_threads)
    if is_single(paths):
        with progress("Parsimony trees") as update:
            result = job.run(paths[0], progress=update)
        return give_one(run, folder, result)
    analyse_all = partial(run_batch, job, threads=run.threads)
    return give_batch(run, folder, items, analyse_all, DifficultyPrediction.from_dict, _COLUMNS)


def _predict_and_save(
    folder: ResultFolder,
    stems: dict[str, str],
    settings: Settings,
    alignment: Alignment,
    file: str,
    **rest: Any,
) -> DifficultyPrediction:
    result = predict(alignment, settings, file, **rest)
    format = lossless_format(alignment)
    name = f"reduced/{stems[file]}{SUFFIXES[format][0]}"
    folder.write(name, serialise(format, result.reduced_alignment(), (), []))
    folder.record(file, {"result": result.to_dict(), "files": [name]})
    return without_alignment(result)
