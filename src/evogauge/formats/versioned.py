"""Our own JSON files. Each names its kind and version, and holds data only, so loading runs no code."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from evogauge.core.errors import InputError
from evogauge.core.output import json_text
from evogauge.formats.text import FilePath, read_bytes, reading

Stored = TypeVar("Stored")

NEWER = "A newer evogauge wrote this file. Upgrade evogauge to use it."


def versioned_bytes(kind: str, version: int, content: Mapping[str, Any], indent: int | None = None) -> bytes:
    return (json_text({"kind": f"evogauge {kind}", "format": version, **content}, indent) + "\n").encode()


def read_versioned(
    path: FilePath, kind: str, version: int, command: str, parse: Callable[[Any], Stored]
) -> Stored:
    """`parse` may fail in any ordinary way on damaged content. `command` writes such files."""
    with reading(path):
        data = read_bytes(path)
        try:
            stored = json.loads(data)
            if stored["kind"] != f"evogauge {kind}":
                raise ValueError(stored["kind"])
            if stored["format"] > version:
                raise InputError(NEWER)
            return parse(stored)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"The file is not a {kind}, or is damaged. Give the one that 'evogauge {command}' wrote."
            ) from error


def finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)
