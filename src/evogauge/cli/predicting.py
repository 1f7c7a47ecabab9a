"""The course of `difficulty predict`: one file or a batch, printed as it comes, and resumable."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from evogauge.api.batches import AlignmentJob, collect, run_batch
from evogauge.api.difficulty import as_model, predict_and_release
from evogauge.cli.options import Run
from evogauge.cli.terminal import progress, say, show
from evogauge.core.batch import Failure, Skipped
from evogauge.core.output import file_stems, json_text, tsv_line
from evogauge.core.result_folder import ResultFolder
from evogauge.data.alignment import Alignment
from evogauge.difficulty.prediction import DifficultyPrediction, Settings, predict, without_alignment
from evogauge.formats.reading import as_partitions
from evogauge.formats.sources import BatchInput, list_inputs
from evogauge.formats.writing import SUFFIXES, lossless_format, serialise
from evogauge.report.describing import describe

Outcome: TypeAlias = DifficultyPrediction | Failure | Skipped

_WRITTEN = ("difficulty.tsv", "duplicates.tsv", "difficulty.svg", "reduced")
_COLUMNS = (
    "difficulty",
    "category",
    "interval_low",
    "interval_high",
    "taxa",
    "taxa_used",
    "sites",
    "file",
    "error",
)


def predict_inputs(run: Run, paths: Sequence[str], options: dict[str, Any]) -> int:
    settings = Settings(
        as_model(options["model"]), options["keep_duplicates"], options["treelikeness"], run.seed
    )
    # The folder of --out may lie among the inputs.
    items = [
        item for item in list_inputs(paths) if not (run.out and item.optional and _is_folder(item, run.out))
    ]
    files = [item.file for item in items]
    folder = run.open_folder(options, [*files, options["partitions"], options["model"]], _WRITTEN)
    analyse = partial(predict_and_release, settings=settings)
    if folder:
        # Files that may be skipped come last, so that a tree beside an alignment does not take its name.
        ordered = list(dict.fromkeys(item.file for item in sorted(items, key=lambda item: item.optional)))
        analyse = partial(
            _predict_and_save, folder, dict(zip(ordered, file_stems(ordered), strict=True)), settings
        )
    spare_threads = max(1, run.threads // max(len(items), 1))
    job = AlignmentJob(analyse, options["data_type"], as_partitions(options["partitions"]), spare_threads)
    if len(paths) == 1 and not Path(paths[0]).is_dir():
        with progress("Parsimony trees") as update:
            result = job.run(paths[0], progress=update)
        run.save(folder, result, result.to_dict())
        show(
            json_text(result.to_dict())
            if run.as_json
            else "\n".join(describe(result).answer + _asked_for(result))
        )
        return 0
    with progress("Files", results_follow=True) as update:
        batch = collect(_printed(_outcomes(job, items, run.threads, folder), run.as_json), len(items), update)
    run.save(folder, batch, {"results": [result.to_dict() for result in batch], "skipped": batch.skipped})
    say("\n".join(describe(batch).answer))
    return 1 if batch.failures else 0


def _is_folder(item: BatchInput, folder: Path) -> bool:
    return Path(item.file).name == folder.name and Path(item.file).resolve() == folder.resolve()


def _asked_for(result: DifficultyPrediction) -> list[str]:
    delta = result.features.get("treelikeness")
    return [] if delta is None else [f"Delta treelikeness {delta:.3f} (0 fits a tree exactly)."]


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
    folder.record(file, {"result": result.to_dict(), "reduced": name})
    return without_alignment(result)


def _outcomes(
    job: AlignmentJob[DifficultyPrediction],
    items: list[BatchInput],
    threads: int,
    folder: ResultFolder | None,
) -> Iterator[Outcome]:
    finished = {f: e for f, e in folder.finished.items() if folder.keep(e["reduced"])} if folder else {}
    if finished:
        say(f"Resuming: {len(finished):,} alignments are already done.")
    fresh = run_batch(job, [item for item in items if item.file not in finished], threads)
    for item in items:
        yield (
            DifficultyPrediction.from_dict(finished[item.file]["result"])
            if item.file in finished
            else next(fresh)
        )


def _printed(outcomes: Iterator[Outcome], as_json: bool) -> Iterator[Outcome]:
    header = not as_json
    for outcome in outcomes:
        if not isinstance(outcome, Skipped):
            if header:
                show(tsv_line(_COLUMNS))
                header = False
            show(json_text(outcome.to_dict()) if as_json else _row(outcome))
        yield outcome


def _row(outcome: DifficultyPrediction | Failure) -> str:
    if isinstance(outcome, Failure):
        return tsv_line([None, "error", *[None] * 5, outcome.file, outcome.error])
    score, low, high = (f"{value:.3f}" for value in (outcome.difficulty, *outcome.interval))
    sizes = outcome.taxa, outcome.taxa_used, outcome.sites
    return tsv_line([score, outcome.category, low, high, *sizes, outcome.file, None])
