"""The settings of a stability analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evogauge.core.arrays import Array
from evogauge.core.errors import InputError, require_at_least
from evogauge.stability.mds import DISTANCES
from evogauge.stability.resampling import SCHEMES

METHODS = ("pca", "mds", "tsne")


@dataclass(frozen=True)
class StabilitySettings:
    """docs/stability.md explains each. None leaves the choice to the data."""

    method: str | Callable[[Array], Array] = "pca"
    components: int | None = None
    replicates: int | None = None
    most_replicates: int = 100
    tolerance: float = 0.05
    resample: str = "snps"
    groups: int | None = None
    clusters: int | None = None
    cutoff: float = 0.5
    reference: Sequence[str] | None = None
    shrink: bool = False
    outlier_rounds: int = 0
    distance: str | None = None
    by: str | None = None
    autosomes: int | None = None
    maf: float = 0.0
    max_missing: float = 1.0
    prune: tuple[int, int, float] | None = None
    drop_missing: bool = False

    def __post_init__(self) -> None:
        choices = {
            "method": METHODS,
            "resample": SCHEMES,
            "distance": DISTANCES,
            "by": ("sample", "population"),
        }
        for name, allowed in choices.items():
            value = getattr(self, name)
            if not (value is None or value in allowed or (name == "method" and callable(value))):
                raise InputError(f"The {name} {value!r} is unknown. Use one of {', '.join(allowed)}.")
        least = {
            "components": 1,
            "replicates": 2,
            "most_replicates": 2,
            "groups": 2,
            "clusters": 1,
            "outlier_rounds": 0,
            "autosomes": 1,
        }
        for name, minimum in least.items():
            if getattr(self, name) is not None:
                require_at_least(name, getattr(self, name), minimum)
        for name, most in {"tolerance": 1, "cutoff": 1, "maf": 0.5, "max_missing": 1}.items():
            if not 0 <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from 0 to {most}; it is {getattr(self, name)!r}.")
        if self.prune and not (1 <= self.prune[1] < self.prune[0] and 0 <= self.prune[2] <= 1):
            raise InputError(
                "Pruning takes a window, a smaller step, and an r2 from 0 to 1, such as 50 5 0.5."
            )
        if self.method != "pca" and (self.reference is not None or self.shrink):
            raise InputError(
                "Only PCA projects samples. Leave out the reference and the shrinkage, or use PCA."
            )
        if self.method != "mds" and (self.distance or self.by):
            raise InputError(
                "A distance, and whether it is by sample or by population, go with the method mds."
            )
        if self.distance == "fst" and self.by == "sample":
            raise InputError("Fst is between populations. Use another distance for samples.")
