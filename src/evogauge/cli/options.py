"""The options that commands share, and what they do."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evogauge.core.output import refuse_overwrite

if TYPE_CHECKING:
    from evogauge.core.result_folder import ResultFolder

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per result.")
force_option = click.option("--force", is_flag=True, help="Replace results that are already there.")
output_option = click.option(
    "--output", type=click.Path(path_type=Path), help="Also write the tree to this file, as Newick or NEXUS."
)


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Random seed."
)
threads_option = click.option(
    "--threads", type=click.IntRange(1), help="Threads to use. [default: all cores]"
)
type_option = click.option(
    "--type", "data_type", metavar="TYPE", help="dna, protein or morphological. [default: from the file]"
)
alignment_options = together(
    type_option,
    click.option("--partitions", metavar="FILE", help="Partitions in RAxML or NEXUS style, for mixed data."),
)


@dataclass(frozen=True)
class Run:
    """The options of every analysis."""

    as_json: bool
    out: Path | None
    no_report: bool
    force: bool
    seed: int
    threads: int

    def check_output(self, output: Path | None) -> None:
        if output:
            refuse_overwrite(output, self.force)

    def open_folder(
        self, settings: Mapping[str, Any], inputs: Iterable[str | None], names: Iterable[str]
    ) -> "ResultFolder | None":
        """The folder of `--out`, checked before the work. `names` are what the command may write there."""
        if self.out is None:
            return None
        from evogauge.core.provenance import provenance
        from evogauge.core.result_folder import ResultFolder

        command = click.get_current_context().command_path.partition(" ")[2]
        record = provenance(command, settings, self.seed, filter(None, inputs))
        return ResultFolder(self.out, record, ["report.html", *names], self.force)

    def save(self, folder: "ResultFolder | None", result: Any, summary: Any) -> None:
        if folder:
            from evogauge.report.describing import describe
            from evogauge.report.saving import save

            save(describe(result), folder, not self.no_report)
            folder.finish(summary)


def analysis_options(command: Command) -> Command:
    """Add the options of `Run`, and pass them to the command as its first argument."""

    @json_option
    @click.option(
        "--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for tables and a report."
    )
    @click.option("--no-report", is_flag=True, help="Leave figures and report.html out of --out.")
    @force_option
    @seed_option
    @threads_option
    @functools.wraps(command)
    def with_run(
        as_json: bool,
        out: Path | None,
        no_report: bool,
        force: bool,
        seed: int,
        threads: int | None,
        **rest: Any,
    ) -> Any:
        from evogauge.core.executors import thread_count

        return command(Run(as_json, out, no_report, force, seed, thread_count(threads)), **rest)

    return with_run
