"""Mixtures of amino-acid profiles: C10 to C60 of Le, Gascuel and Lartillot 2008, and others from files."""

import json
import os
from functools import cache
from pathlib import Path

from evogauge.formats.profiles import read_profiles
from evogauge.phylo.models.model import Mixture

BUILT_IN = tuple(f"C{count}" for count in range(10, 70, 10))


def _mixture(name: str, rows: list[list[float]]) -> Mixture:
    return Mixture(name, tuple(row[0] for row in rows), tuple(tuple(row[1:]) for row in rows))


@cache
def _built_in(name: str) -> Mixture:
    return _mixture(name, json.loads(Path(__file__).with_name("profile_mixtures.json").read_bytes())[name])


def named_mixture(name: str) -> Mixture | None:
    """None if `name` is neither built in nor the path of a file. A path has a dot or a slash."""
    if name.upper() in BUILT_IN:
        return _built_in(name.upper())
    is_file = {*name} & {*"./\\"} and os.path.isfile(name)  # noqa: PTH113  (Path raises on long names)
    return _mixture(name, read_profiles(name)) if is_file else None
