"""A difficulty model as JSON."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.output import write_file
from evogauge.difficulty.model import INPUTS, Curve, DifficultyModel
from evogauge.formats.text import FilePath
from evogauge.formats.versioned import NEWER, finite, read_versioned, versioned_bytes

_KIND = "difficulty model"
_FORMAT = 1
_SHIPPED = Path(__file__).with_name("shipped_model.json")


def model_bytes(model: DifficultyModel) -> bytes:
    return versioned_bytes(_KIND, _FORMAT, asdict(model), indent=1)


def write_model(model: DifficultyModel, path: FilePath, force: bool = False) -> None:
    write_file(Path(path), model_bytes(model), force)


def read_model(path: FilePath) -> DifficultyModel:
    return read_versioned(path, _KIND, _FORMAT, "difficulty train", _parse)


@cache
def shipped_model() -> DifficultyModel:
    return read_model(_SHIPPED)


def _parse(stored: Any) -> DifficultyModel:
    if not set(stored["inputs"]) <= INPUTS.keys():
        raise InputError(NEWER)
    low, high = map(finite, stored["error_quantiles"])
    model = DifficultyModel(
        inputs=tuple(stored["inputs"]),
        ranges=tuple((finite(least), finite(most)) for least, most in stored["ranges"]),
        curves={
            term: Curve(finite(c["ceiling"]), finite(c["intercept"]), tuple(map(finite, c["weights"])))
            for term, c in stored["curves"].items()
        },
        error_quantiles=(low, high),
        most_taxa=int(stored["most_taxa"]),
        background=tuple(tuple(map(finite, row)) for row in stored["background"]),
        training=dict(stored["training"]),
    )
    sizes = {
        len(model.inputs),
        len(model.ranges),
        *map(len, model.background or [()]),
        *(len(curve.weights) for curve in model.curves.values()),
    }
    if len(sizes) > 1 or not model.curves or not all(0 <= c.ceiling <= 1 for c in model.curves.values()):
        raise ValueError("inconsistent model")
    return model
