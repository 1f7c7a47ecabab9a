"""The course of `simulate twin` and `simulate fit-indels`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evogauge.api.batches import AlignmentJob, run_batch
from evogauge.api.twins import fit_indels_of, twin_maker
from evogauge.cli.batches import analyse_each, give_batch, inputs_of, is_single, stems_of
from evogauge.cli.options import Run
from evogauge.cli.simulating import as_density
from evogauge.cli.terminal import progress
from evogauge.core.errors import InputError
from evogauge.core.running import Running
from evogauge.data.alignment import Alignment
from evogauge.formats.newick import write_newick
from evogauge.formats.reading import as_partitions, read_tree
from evogauge.formats.sniffing import FASTA
from evogauge.formats.writing import serialise
from evogauge.simulate.indel_density import PARAMETERS
from evogauge.simulate.indel_fitting import IndelFit
from evogauge.simulate.twin import TwinRecord


def twin_inputs(run: Run, paths: Sequence[str], options: dict[str, Any]) -> int:
    items = inputs_of(paths, run.out)
    files = [*(item.file for item in items), options["partitions"], options["tree"], options["indel_fits"]]
    folder, stems = run.open_folder(options, files, ("alignments", "trees", "twins.tsv")), stems_of(items)
    if folder is None:
        raise InputError("Give a folder for the twins, with --out.")
    as_density(options)
    make = twin_maker(options["model"], options["tree"], options["gaps"], options["indels"], run.seed)

    def analyse(alignment: Alignment, file: str, threads: int) -> TwinRecord:
        twin, written = make(alignment), [f"alignments/{stems[file]}.fasta", f"trees/{stems[file]}.nwk"]
        notes, length = list(twin.notes), float(np.nansum(twin.tree.lengths[1:]))
        folder.write(written[0], serialise(FASTA, twin, (), notes))
        folder.write(written[1], write_newick([twin.tree]))
        indels = str(twin.indels) if twin.indels else None
        record = TwinRecord(
            file, written[0], written[1], twin.taxa, twin.sites, length, twin.model, indels, notes
        )
        folder.record(file, {"result": record.to_dict(), "files": written})
        return record

    job = AlignmentJob(analyse, options["data_type"], as_partitions(options["partitions"]))
    return give_batch(
        run,
        folder,
        items,
        lambda rest: (
            map(job.run, paths[: len(rest)]) if is_single(paths) else run_batch(job, rest, run.threads)
        ),
        lambda record: TwinRecord(**record),
        ("twin", "taxa", "sites", "tree_length"),
    )


def fit_indel_inputs(run: Run, paths: Sequence[str], options: dict[str, Any]) -> int:
    settings = {name: value for name, value in options.items() if name not in ("data_type", "tree")}
    tree, written = (
        options["tree"] and read_tree(options["tree"]),
        ("fits.tsv", "posterior.tsv", "statistics.tsv", "rates.svg"),
    )

    def analyse(alignment: Alignment, file: str, threads: int) -> IndelFit:
        with progress("Batches of draws") as update:
            running = Running(run.seed, threads, None, update if is_single(paths) else None)
            return fit_indels_of(alignment, tree, running, threads, file=file, **settings)

    return analyse_each(
        run,
        paths,
        options,
        [options["tree"]],
        written,
        analyse,
        lambda record: IndelFit(**record),
        PARAMETERS,
    )
