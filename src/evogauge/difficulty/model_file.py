"""A model as JSON. The file holds numbers only, so loading one runs no code."""

import json
import math
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.output import json_text, write_file
from evogauge.difficulty.model import INPUTS, Curve, DifficultyModel
from evogauge.formats.text import FilePath, read_bytes, reading

_KIND = "evogauge difficulty model"
_FORMAT = 1
_SHIPPED = Path(__file__).with_name("shipped_model.json")


def model_bytes(model: DifficultyModel) -> bytes:
    return (json_text({"kind": _KIND, "format": _FORMAT, **asdict(model)}, indent=1) + "\n").encode()


def write_model(model: DifficultyModel, path: FilePath, force: bool = False) -> None:
    write_file(Path(path), model_bytes(model), force)


def read_model(path: FilePath) -> DifficultyModel:
    with reading(path):
        data = read_bytes(path)
        try:
            return _parse(json.loads(data))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(
                "The file is not a difficulty model, or is damaged. Give the model.json that "
                "'evogauge difficulty train' wrote."
            ) from error


@cache
def shipped_model() -> DifficultyModel:
    return read_model(_SHIPPED)


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)


def _parse(stored: Any) -> DifficultyModel:
    if stored["kind"] != _KIND:
        raise ValueError(stored["kind"])
    if stored["format"] > _FORMAT or not set(stored["inputs"]) <= INPUTS.keys():
        raise InputError("A newer evogauge wrote this model. Upgrade evogauge to use it.")
    low, high = map(_number, stored["error_quantiles"])
    model = DifficultyModel(
        inputs=tuple(stored["inputs"]),
        ranges=tuple((_number(least), _number(most)) for least, most in stored["ranges"]),
        curves={
            term: Curve(_number(c["ceiling"]), _number(c["intercept"]), tuple(map(_number, c["weights"])))
            for term, c in stored["curves"].items()
        },
        error_quantiles=(low, high),
        most_taxa=int(stored["most_taxa"]),
        training=dict(stored["training"]),
    )
    sizes = {len(model.inputs), len(model.ranges), *(len(curve.weights) for curve in model.curves.values())}
    if len(sizes) > 1 or not model.curves or not all(0 <= c.ceiling <= 1 for c in model.curves.values()):
        raise ValueError("inconsistent model")
    return model
