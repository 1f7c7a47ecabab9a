"""Lets results draw themselves in a notebook, though drawing belongs to a higher layer."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    renderer: ClassVar[Callable[[Any], str] | None] = None

    def _repr_html_(self) -> str | None:
        return Displayable.renderer(self) if Displayable.renderer else None
