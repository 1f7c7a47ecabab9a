"""`inspect` and `convert`."""

import click

from evogauge.cli.options import alignment_options, force_option, json_option
from evogauge.cli.terminal import say, show
from evogauge.core.output import json_text
from evogauge.core.wording import listed


@click.command()
@click.argument("file")
@alignment_options
@json_option
def inspect(file: str, data_type: str | None, partitions: str | None, as_json: bool) -> None:
    """Check a file and say what it holds."""
    from evogauge.formats.inspection import inspect_file

    record = inspect_file(file, data_type, partitions).to_dict()
    if as_json:
        show(json_text(record))
        return
    record["names"] = listed(record["names"], 10)
    for key in (
        "format",
        "data_type",
        "taxa",
        "sites",
        "snps",
        "snps_left_out",
        "populations",
        "trees",
        "partitions",
        "names",
    ):
        if record.get(key):
            show(f"{key.replace('_', ' '):<11} {record[key]}")
    for partition in record.get("partition_table", ()):
        show(f"partition   {partition['name']} = {partition['sites']}  {partition['model'] or ''}".rstrip())
    for note in record["notes"]:
        show(f"{'note':<11} {note}")


@click.command()
@click.argument("source", metavar="INPUT")
@click.argument("target", metavar="OUTPUT")
@click.option(
    "--format",
    "format_name",
    metavar="NAME",
    help="fasta, phylip, nexus, newick, eigenstrat, packedancestrymap or bed. [default: by OUTPUT]",
)
@alignment_options
@force_option
@json_option
def convert(
    source: str,
    target: str,
    format_name: str | None,
    data_type: str | None,
    partitions: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write an alignment, trees or genotypes in another format.

    OUTPUT may be "-" for standard output. Whatever the new format cannot hold is named.
    """
    from evogauge.formats.inspection import convert_file

    notes = convert_file(source, target, format_name, data_type, partitions, force)
    if as_json:
        show(json_text({"file": source, "output": target, "notes": notes}))
    for note in notes:
        say(note)
