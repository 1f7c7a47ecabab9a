"""`tree parsimony`, `tree compare` and `tree consensus`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evogauge.cli.likelihood import evaluate, search, test
from evogauge.cli.options import Run, alignment_options, analysis_options, output_option
from evogauge.cli.terminal import progress, say, show
from evogauge.core.output import json_text

if TYPE_CHECKING:
    from evogauge.data.tree import Tree


@click.group(commands=[evaluate, search, test])
def tree() -> None:
    """Build, evaluate, compare and summarise trees."""


def _give_tree(run: Run, result: Any, record: dict[str, Any], output: Path | None) -> None:
    from evogauge.formats.writing import write_trees
    from evogauge.report.describing import describe

    if output:
        write_trees(result.tree, output, force=run.force)
    show(json_text(record) if run.as_json else record["tree"])
    if not run.as_json:
        say("\n".join(describe(result).answer))


def _read_all(files: Sequence[str]) -> "list[Tree]":
    from evogauge.formats.reading import InputFile

    trees = []
    for file in map(InputFile, files):
        found = file.trees()
        if not found:
            raise file.lacks("trees")
        trees += found
        for note in file.notes:
            say(f"{file.path}: {note}")
    return trees


@tree.command()
@click.argument("alignment")
@click.option(
    "--searches", type=click.IntRange(1), default=1, show_default=True, help="Random addition orders."
)
@click.option("--spr", is_flag=True, help="Improve each tree by subtree pruning and regrafting.")
@click.option("--tree", "--trees", "trees", metavar="FILE", help="Score the trees of this file; search none.")
@alignment_options
@output_option
@analysis_options
def parsimony(run: Run, alignment: str, output: Path | None, **settings: Any) -> None:
    """Build a parsimony tree, or score your own.

    Prints the best tree. --out has all trees, and the changes at each site.
    """
    from evogauge.api.trees import parsimony_tree
    from evogauge.formats.newick import newick_text, write_newick

    run.check_output(output)
    names = ["best_tree.nwk", "trees.nwk", "scores.tsv", "site_changes.tsv", "site_changes.svg", "tree.svg"]
    folder = run.open_folder(settings, [alignment, settings["trees"], settings["partitions"]], names)
    with progress("Trees") as update:
        result = parsimony_tree(alignment, **settings, seed=run.seed, threads=run.threads, progress=update)
    record = {
        "file": alignment,
        "tree": newick_text(result.tree),
        "score": result.score,
        "scores": result.scores,
    }
    record |= {"informative_sites": result.informative_sites, "notes": result.notes}
    if folder:
        folder.write("best_tree.nwk", write_newick([result.tree]))
        folder.write("trees.nwk", write_newick(result.trees))
    run.save(folder, result, record)
    _give_tree(run, result, record, output)


@tree.command()
@click.argument("files", metavar="TREES...", nargs=-1, required=True)
@analysis_options
def compare(run: Run, files: tuple[str, ...]) -> None:
    """Robinson-Foulds distances and distinct topologies.

    --out has the distance of every pair.
    """
    from evogauge.api.trees import compare_trees
    from evogauge.report.describing import describe
    from evogauge.report.trees import rf_table

    folder = run.open_folder({}, files, ["rf.tsv", "rf.svg", "topologies.tsv"])
    result = compare_trees(_read_all(files), threads=run.threads)
    if folder:
        folder.write("rf.tsv", rf_table(result))
    run.save(folder, result, result.to_dict())
    show(json_text(result.to_dict()) if run.as_json else "\n".join(describe(result).answer))


@tree.command()
@click.argument("files", metavar="TREES...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(["majority", "strict", "extended"], case_sensitive=False),
    default="majority",
    show_default=True,
    help="extended adds every further split that fits.",
)
@click.option(
    "--threshold", type=float, help="Keep splits in more than this share of the trees. [default: 0.5]"
)
@output_option
@analysis_options
def consensus(run: Run, files: tuple[str, ...], output: Path | None, **settings: Any) -> None:
    """The consensus of trees, with support in percent."""
    from evogauge.api.trees import consensus_tree
    from evogauge.formats.newick import newick_text, write_newick

    run.check_output(output)
    folder = run.open_folder(settings, files, ["consensus.nwk", "tree.svg"])
    result = consensus_tree(_read_all(files), **settings)
    record = {"tree": newick_text(result.tree), "method": result.method, "trees": result.trees}
    record |= {"taxa": result.tree.taxa, "splits": result.splits, "resolution": result.resolution}
    if folder:
        folder.write("consensus.nwk", write_newick([result.tree]))
    run.save(folder, result, record)
    _give_tree(run, result, record, output)
