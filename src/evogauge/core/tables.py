"""Results that have a record and named tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias

from evogauge.core.display import Displayable
from evogauge.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = Sequence[Mapping[str, Any]]


class Tabular(Displayable):
    """For dataclasses. The record has the fields that `repr` shows."""

    def tables(self) -> Mapping[str, Callable[[], Rows]]:
        """The main table comes first. Rows are made only on request."""
        raise NotImplementedError

    def table(self, name: str | None = None) -> "pd.DataFrame":
        """One of the tables that `--out` writes, by default the main one."""
        import pandas as pd

        tables = self.tables()
        if name is not None and name not in tables:
            raise InputError(f"This result has no table {name!r}. It has {', '.join(tables)}.")
        return pd.DataFrame(tables[name or next(iter(tables))]())

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}  # type: ignore[arg-type]
