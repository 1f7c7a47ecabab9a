"""What the commands that take many alignments share."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evogauge.api.batches import AlignmentJob, collect, run_batch
from evogauge.cli.options import Run
from evogauge.cli.terminal import progress, say, show
from evogauge.core.batch import Failure, Skipped, flat_row
from evogauge.core.output import file_stems, json_text, tsv_line
from evogauge.core.result_folder import ResultFolder
from evogauge.data.alignment import Alignment
from evogauge.formats.sources import BatchInput, list_inputs
from evogauge.report.describing import describe


def is_single(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and not Path(paths[0]).is_dir()


def inputs_of(paths: Sequence[str], out: Path | None) -> list[BatchInput]:
    """Without the folder of --out, which may lie among them."""
    return [
        item
        for item in list_inputs(paths)
        if not (
            out
            and item.optional
            and item.file.endswith(out.name)
            and Path(item.file).resolve() == out.resolve()
        )
    ]


def stems_of(items: Sequence[BatchInput]) -> dict[str, str]:
    """Files that may be skipped choose last, so that a tree beside an alignment does not take its name."""
    files = list(dict.fromkeys(item.file for item in sorted(items, key=lambda item: item.optional)))
    return dict(zip(files, file_stems(files), strict=True))


def give_one(run: Run, folder: ResultFolder | None, result: Any) -> int:
    run.save(folder, result, result.to_dict())
    show(json_text(result.to_dict()) if run.as_json else "\n".join(describe(result).answer))
    return 0


def give_batch(
    run: Run,
    folder: ResultFolder | None,
    items: Sequence[BatchInput],
    analyse: Callable[[list[BatchInput]], Iterator[Any]],
    restore: Callable[[dict[str, Any]], Any],
    columns: Sequence[str],
) -> int:
    """Print each result as it comes, and give the exit status. Recorded results are not made again."""
    finished = (
        {item.file: folder.finished[item.file] for item in items if item.file in folder.finished}
        if folder
        else {}
    )
    finished = {
        file: entry for file, entry in finished.items() if folder and all(map(folder.keep, entry["files"]))
    }
    if finished:
        say(f"Resuming: {len(finished):,} alignments are already done.")
    fresh = analyse([item for item in items if item.file not in finished])
    outcomes = (
        restore(finished[item.file]["result"]) if item.file in finished else next(fresh) for item in items
    )
    with progress("Files", results_follow=True) as update:
        batch = collect(_printed(outcomes, run.as_json, [*columns, "file", "error"]), len(items), update)
    run.save(folder, batch, {"results": [result.to_dict() for result in batch], "skipped": batch.skipped})
    say("\n".join(describe(batch).answer))
    return 1 if batch.failures else 0


def analyse_each(
    run: Run,
    paths: Sequence[str],
    options: dict[str, Any],
    other_inputs: Sequence[str | None],
    written: Sequence[str],
    analyse: Callable[..., Any],
    restore: Callable[[dict[str, Any]], Any],
    columns: Sequence[str],
) -> int:
    """A whole command, for an analysis whose record says all that a batch needs."""
    items, single = inputs_of(paths, run.out), is_single(paths)
    folder = run.open_folder(options, [*(item.file for item in items), *other_inputs], written)

    def recorded(alignment: Alignment, file: str, threads: int) -> Any:
        record = analyse(alignment, file=file, threads=threads).to_dict()
        if folder:
            folder.record(file, {"result": record, "files": []})
        return restore(record)

    if single:
        return give_one(
            run, folder, AlignmentJob(analyse, options["data_type"], (), run.threads).run(paths[0])
        )
    job = AlignmentJob(recorded, options["data_type"], ())
    return give_batch(run, folder, items, lambda rest: run_batch(job, rest, run.threads), restore, columns)


def _printed(outcomes: Iterator[Any], as_json: bool, columns: Sequence[str]) -> Iterator[Any]:
    header = not as_json
    for outcome in outcomes:
        if not isinstance(outcome, Skipped):
            if header:
                show(tsv_line(columns))
                header = False
            show(json_text(outcome.to_dict()) if as_json else _row(outcome, columns))
        yield outcome


def _row(outcome: Any, columns: Sequence[str]) -> str:
    row = flat_row(outcome.to_dict()) | ({"category": "error"} if isinstance(outcome, Failure) else {})
    return tsv_line(_short(value) if isinstance(value, float) else value for value in map(row.get, columns))


def _short(value: float) -> float:
    """Three decimals, and for a small value two digits."""
    return float(f"{value:.2g}") if abs(value) < 0.01 else round(value, 3)
