"""The decorators for compiled kernels."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        # Numba found no folder to write to: neither beside the package nor in the user's home.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """A function that only kernels call. Without a Python wrapper it compiles in half the time."""
    return cast(Function, numba.extending.register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A subkernel that is copied into its callers, so that their constants unroll its loops."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run waits. Numba sends this event only when its cache has no answer."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and str(started.data["dispatcher"].py_func.__module__).startswith("evogauge."):
            self.given = True
            logging.getLogger("evogauge").warning(
                "Compiling evogauge's kernels for this processor. This takes some seconds, once."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
