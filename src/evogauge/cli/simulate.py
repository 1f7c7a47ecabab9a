"""`simulate genotypes`."""

from pathlib import Path
from typing import Any

import click

from evogauge.cli.options import force_option, json_option
from evogauge.cli.terminal import show
from evogauge.core.output import json_text


@click.group()
def simulate() -> None:
    """Simulate data with a known truth."""


@simulate.command()
@click.option(
    "--model", default="OutOfAfrica_3G09", show_default=True, help="A demographic model of stdpopsim."
)
@click.option("--species", default="HomSap", show_default=True, help="Its species.")
@click.option(
    "--samples", type=click.IntRange(1), default=20, show_default=True, help="Diploids per population."
)
@click.option(
    "--length", type=click.IntRange(1), default=1_000_000, show_default=True, help="Bases to simulate."
)
@click.option("--missing", type=click.FloatRange(0, 1), default=0.0, help="Share of calls to remove.")
@click.option(
    "--noise", type=click.FloatRange(0, 1), default=0.0, help="Share of calls to replace at random."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Random seed.")
@click.option("--output", type=click.Path(path_type=Path), required=True, help="A .geno or .bed file.")
@click.option("--format", "format_name", metavar="NAME", help="eigenstrat, packedancestrymap or bed.")
@force_option
@json_option
def genotypes(output: Path, format_name: str | None, force: bool, as_json: bool, **settings: Any) -> None:
    """Simulate genotypes. This needs the extra 'popsim'."""
    from evogauge.formats.genotypes.files import genotype_output, write_genotypes
    from evogauge.simulate.genotypes import simulate_genotypes

    genotype_output(output, format_name, force)
    result = simulate_genotypes(**settings)
    write_genotypes(result, output, format_name, force)
    record = {
        "output": str(output),
        "samples": len(result.samples),
        "snps": len(result.snps),
        "snps_left_out": result.left_out,
    }
    show(
        json_text(settings | record)
        if as_json
        else f"{output}: {len(result.samples):,} samples, {len(result.snps):,} SNPs"
    )
