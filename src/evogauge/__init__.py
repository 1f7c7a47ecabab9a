"""evogauge tells evolutionary biologists how much their data can support."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evogauge.core.version import __version__ as __version__

if TYPE_CHECKING:
    from evogauge.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Load the public names on first use, so that the command line starts without NumPy and Numba."""
    if name == "__all__" or not name.startswith("_"):
        api = import_module("evogauge.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'evogauge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*import_module("evogauge.api").__all__, "__version__"]
