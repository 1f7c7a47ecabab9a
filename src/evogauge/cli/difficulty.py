"""`difficulty`."""

from pathlib import Path
from typing import Any

import click

from evogauge.cli.likelihood import model_option
from evogauge.cli.options import Run, alignment_options, analysis_options
from evogauge.cli.terminal import progress, say, show
from evogauge.core.output import json_text

_predictor_option = click.option(
    "--model", metavar="FILE", help="A model from 'difficulty train'. [default: the shipped one]"
)


@click.group()
def difficulty() -> None:
    """How hard is an alignment for tree inference?"""


@difficulty.command()
@click.argument("alignments", metavar="ALIGNMENT...", nargs=-1, required=True)
@alignment_options
@_predictor_option
@click.option(
    "--explain", is_flag=True, help="Show what raises and what lowers the score, as Shapley values."
)
@click.option("--keep-duplicates", is_flag=True, help="Keep identical sequences. This raises the score.")
@click.option("--treelikeness", is_flag=True, help="Add the delta treelikeness score to the features.")
@analysis_options
def predict(run: Run, alignments: tuple[str, ...], **settings: Any) -> int:
    """Predict difficulty, from 0 (easy) to 1 (hopeless).

    Each ALIGNMENT is a file, a folder, or "-" for standard input. --out also has each alignment without its
    duplicate and all-gap sequences.
    """
    from evogauge.cli.predicting import predict_inputs

    return predict_inputs(run, alignments, settings)


@difficulty.command()
@click.argument("alignments", metavar="ALIGNMENT...", nargs=-1, required=True)
@click.option(
    "--searches", type=click.IntRange(4), default=100, show_default=True, help="Fewer give an estimate."
)
@click.option("--trees", metavar="FILE", help="Take the trees of another program's searches; run none.")
@model_option
@alignment_options
@analysis_options
def measure(run: Run, alignments: tuple[str, ...], **settings: Any) -> int:
    """Measure difficulty with maximum-likelihood searches.

    With --out the run can resume, and the trees and their tests are kept.
    """
    from evogauge.cli.measuring import measure_inputs

    return measure_inputs(run, alignments, settings)


@difficulty.command()
@click.argument("labels")
@click.argument("alignments")
@click.option("--output", type=click.Path(path_type=Path), help="Write the model to this file.")
@analysis_options
def train(run: Run, labels: str, alignments: str, output: Path | None) -> None:
    """Train a model on measured difficulties.

    LABELS is a table with the columns id and difficulty. ALIGNMENTS is the folder of those alignments.
    """
    from evogauge.api.training import labelled_files, train_on
    from evogauge.difficulty.model_file import model_bytes, write_model
    from evogauge.report.describing import describe

    run.check_output(output)
    notes: list[str] = []
    pairs = labelled_files(labels, alignments, notes)
    names = ["model.json", "cross_validation.tsv", "cross_validation.svg"]
    folder = run.open_folder({}, [labels, *(file for _, file in pairs)], names)
    with progress("Alignments") as update:
        result = train_on(pairs, notes, run.seed, run.threads, progress=update)
    if output:
        write_model(result.model, output, run.force)
    if folder:
        folder.write("model.json", model_bytes(result.model))
    run.save(folder, result, result.to_dict())
    show(json_text(result.to_dict()) if run.as_json else "\n".join(describe(result).answer))
    if not (output or folder):
        say("The model was not saved. Pass --output FILE or --out DIR to keep it.")


@difficulty.command()
@click.argument("alignment")
@click.option("--window", type=click.IntRange(1), help="Score windows of so many sites, not the partitions.")
@click.option("--step", type=click.IntRange(1), help="Between the windows' starts. [default: half a window]")
@alignment_options
@_predictor_option
@analysis_options
def scan(run: Run, alignment: str, **settings: Any) -> int:
    """Predict the difficulty of each partition, or of windows along the alignment."""
    from evogauge.api.difficulty_parts import scan_difficulty
    from evogauge.cli.batches import give_one

    folder = run.open_folder(
        settings, [alignment, settings["partitions"], settings["model"]], ["regions.tsv", "regions.svg"]
    )
    with progress("Regions") as update:
        result = scan_difficulty(alignment, **settings, seed=run.seed, threads=run.threads, progress=update)
    return give_one(run, folder, result)


@difficulty.command()
@click.argument("alignment")
@click.option("--most", type=click.IntRange(1), help="Remove at most so many. [default: a tenth]")
@click.option(
    "--protect", metavar="NAMES", multiple=True, help="Sequences that must stay: a file of names, or A,B."
)
@click.option("--output", type=click.Path(path_type=Path), help="Write the smaller alignment to this file.")
@alignment_options
@_predictor_option
@analysis_options
def prune(run: Run, alignment: str, output: Path | None, **settings: Any) -> int:
    """Find the few sequences whose removal makes an alignment easiest."""
    from evogauge.api.difficulty_parts import prune_alignment
    from evogauge.cli.batches import give_one
    from evogauge.formats.table import read_names
    from evogauge.formats.writing import SUFFIXES, lossless_format, output_format, serialise, write_alignment

    run.check_output(output)
    if output:
        output_format(output, None)
    files = [each for each in settings["protect"] if Path(each).is_file()]
    written = ["pruned.fasta", "pruned.nex", "removals.tsv", "removals.svg"]
    folder = run.open_folder(
        settings, [alignment, settings["partitions"], settings["model"], *files], written
    )
    given = [read_names(each) if each in files else each.split(",") for each in settings.pop("protect")]
    protect = [name.strip() for names in given for name in names if name.strip()]
    with progress("Removals") as update:
        result = prune_alignment(
            alignment, **settings, protect=protect, seed=run.seed, threads=run.threads, progress=update
        )
    if output:
        for note in write_alignment(result.alignment, output, force=run.force):
            say(note)
    if folder:
        format = lossless_format(result.alignment)
        folder.write(f"pruned{SUFFIXES[format][0]}", serialise(format, result.alignment, (), []))
    return give_one(run, folder, result)
