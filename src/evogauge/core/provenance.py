"""The record of what made a result."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evogauge.core.version import __version__

SUMMARY_FORMAT = 1


def checksum(file: str) -> str | None:
    """SHA-256 of a file. None for a stream, which cannot be read twice, and for what cannot be read."""
    try:
        if not Path(file).is_file():
            return None
        with Path(file).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def provenance(command: str, settings: Mapping[str, Any], seed: int, inputs: Iterable[str]) -> dict[str, Any]:
    return {
        "format": SUMMARY_FORMAT,
        "version": __version__,
        "command": command,
        "settings": dict(settings),
        "seed": seed,
        "inputs": {file: checksum(file) for file in inputs},
    }


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """In words, how two provenance records differ."""

    def flat(record: Mapping[str, Any]) -> dict[str, Any]:
        return {key: record[key] for key in ("version", "command", "seed")} | dict(record["settings"])

    old, new = flat(before), flat(now)
    found = [
        f"{key} was {old.get(key)} and is now {new.get(key)}"
        for key in {**old, **new}
        if old.get(key) != new.get(key)
    ]
    for file in {**before["inputs"], **now["inputs"]}:
        if file not in now["inputs"]:
            found.append(f"{file} is no longer an input")
        elif file not in before["inputs"]:
            found.append(f"{file} is a new input")
        elif before["inputs"][file] != now["inputs"][file]:
            found.append(f"{file} has changed")
        elif now["inputs"][file] is None and (file == "-" or Path(file).exists()):
            found.append(f"{file} has no checksum, so it may have changed")
    return found
