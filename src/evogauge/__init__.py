"""evogauge tells evolutionary biologists how much their data can support."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evogauge.core.version import __version__ as __version__

if TYPE_CHECKING:
    from evogauge.api.public import *  # noqa: F403
    from evogauge.esl.estimator import EslClassifier as EslClassifier


def __getattr__(name: str) -> Any:
    """Load the public names on first use, so that the command line starts without NumPy and Numba."""
    if name == "EslClassifier":
        # Apart from the rest, since scikit-learn takes a second to load.
        return import_module("evogauge.esl.estimator").EslClassifier
    if name == "__all__" or not name.startswith("_"):
        public = import_module("evogauge.api.public")
        globals().update({key: getattr(public, key) for key in ("__all__", *public.__all__)})
    if name not in globals():
        raise AttributeError(f"module 'evogauge' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "EslClassifier", "__version__"]
