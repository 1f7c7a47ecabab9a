"""What there is to say about a result, apart from how it is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from evogauge.core.tables import Rows as Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Chart:
    """`size` is in inches."""

    caption: str
    draw: Callable[["Axes"], None]
    size: tuple[float, float] = (7.0, 3.5)


@dataclass(frozen=True)
class Table:
    """`rows` is called only when the table is needed. `columns` come first, and head an empty table."""

    caption: str
    rows: Callable[[], Rows]
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class Content:
    """`answer` is the result in plain words. The keys of `charts` and `tables` name their files."""

    title: str
    answer: list[str]
    method: str
    references: Sequence[str] = ()
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
