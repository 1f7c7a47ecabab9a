"""The course of `difficulty measure`."""

from collections.abc import Sequence
from typing import Any

from evogauge.api.batches import AlignmentJob
from evogauge.cli.batches import give_batch, give_one, inputs_of, is_single, stems_of
from evogauge.cli.options import Run
from evogauge.cli.terminal import progress
from evogauge.core.checkpoint import checkpoint_in
from evogauge.core.running import Running
from evogauge.data.alignment import Alignment
from evogauge.difficulty.measurement import MeasuredDifficulty, measure
from evogauge.formats.reading import as_partitions, read_trees
from evogauge.report.measurement import measured_files

_WRITTEN = ("difficulty.tsv", "duplicates.tsv", "tests.tsv", "difficulty.svg", "tree_space.svg", "trees")
_COLUMNS = ("difficulty", "category", "difficulty_collapsed", "searches", "taxa", "taxa_used", "sites")


def measure_inputs(run: Run, paths: Sequence[str], options: dict[str, Any]) -> int:
    items = inputs_of(paths, run.out)
    files = [*(item.file for item in items), options["partitions"], options["trees"]]
    folder, stems = run.open_folder(options, files, _WRITTEN), stems_of(items)
    trees = read_trees(options["trees"]) if options["trees"] else None

    def analyse(alignment: Alignment, file: str, threads: int) -> MeasuredDifficulty:
        with progress(f"Searches on {stems[file]}") as update:
            running = Running(run.seed, threads, None, update, checkpoint_in(folder, f"{file}\n"))
            result = measure(alignment, options["searches"], trees, options["model"], running, file)
        if folder:
            contents = {f"trees/{stems[file]}/{name}": text for name, text in measured_files(result).items()}
            for name, content in contents.items():
                folder.write(name, content)
            folder.record(file, {"result": result.to_dict(), "files": list(contents)})
        return result if is_single(paths) else MeasuredDifficulty(**result.to_dict())

    job = AlignmentJob(analyse, options["data_type"], as_partitions(options["partitions"]), run.threads)
    if is_single(paths):
        return give_one(run, folder, job.run(paths[0]))
    return give_batch(
        run,
        folder,
        items,
        lambda rest: map(job.attempt, rest),
        lambda record: MeasuredDifficulty(**record),
        _COLUMNS,
    )
