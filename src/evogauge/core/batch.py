"""The results of one analysis on many inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from evogauge.core.display import Displayable

if TYPE_CHECKING:
    import pandas as pd


class Recordable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


Result = TypeVar("Result", bound=Recordable)


@dataclass(frozen=True)
class Failure:
    """An input that could not be analysed."""

    file: str | None
    error: str

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "error": self.error}


@dataclass(frozen=True)
class Skipped:
    """An entry of a folder that is not an alignment."""

    file: str


@dataclass(frozen=True)
class Batch(Displayable, Generic[Result]):
    """One result or failure per input, in the order of the inputs."""

    results: Sequence[Result | Failure]
    skipped: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result | Failure]:
        return iter(self.results)

    def __getitem__(self, index: int) -> Result | Failure:
        return self.results[index]

    @property
    def successes(self) -> list[Result]:
        return [result for result in self.results if not isinstance(result, Failure)]

    @property
    def failures(self) -> list[Failure]:
        return [result for result in self.results if isinstance(result, Failure)]

    def rows(self) -> list[dict[str, Any]]:
        return [flat_row(result.to_dict()) for result in self.results]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())


def flat_row(record: dict[str, Any]) -> dict[str, Any]:
    """A result as one row of a table. Lists of names stay in the record alone."""
    row = {}
    for key, value in record.items():
        if key == "interval":
            row["interval_low"], row["interval_high"] = value
        elif key == "features":
            row |= value
        elif key == "explanation":
            row |= {f"shapley_{name}": share for name, share in value.items()}
        elif key == "notes":
            row[key] = " ".join(value)
        elif key != "meaning" and not isinstance(value, list | tuple | dict):
            row[key] = value
    return row
