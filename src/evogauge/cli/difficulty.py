"""`difficulty predict`, `difficulty measure` and `difficulty train`."""

from pathlib import Path
from typing import Any

import click

from evogauge.cli.likelihood import model_option
from evogauge.cli.options import Run, alignment_options, analysis_options
from evogauge.cli.terminal import progress, say, show
from evogauge.core.output import json_text


@click.group()
def difficulty() -> None:
    """How hard is an alignment for tree inference?"""


@difficulty.command()
@click.argument("alignments", metavar="ALIGNMENT...", nargs=-1, required=True)
@alignment_options
@click.option("--model", metavar="FILE", help="A model from 'difficulty train'. [default: the shipped one]")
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
