"""Settings given as keywords."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from evogauge.core.errors import InputError
from evogauge.core.wording import listed, nearest_hint

Settings = TypeVar("Settings")


def settings_from(kind: type[Settings], keywords: Mapping[str, Any]) -> Settings:
    """The dataclass `kind`, with a message for a keyword that it lacks."""
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    if strangers := [name for name in keywords if name not in known]:
        raise InputError(f"The setting {listed(strangers)} is unknown.{nearest_hint(strangers[0], known)}")
    return kind(**keywords)
