"""Raw pointers for kernels, where the reference counts of array views would cost more than the work.

They carry no bounds, and do not keep their arrays alive.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.types.misc import CPointer
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def pointer(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return CPointer(array.dtype)(array), generate


@intrinsic  # type: ignore[untyped-decorator]
def advance(typing_context: Any, start: Any, elements: Any) -> Any:
    return start(start, types.int64), lambda context, builder, _, values: builder.gep(values[0], values[1:])


@intrinsic  # type: ignore[untyped-decorator]
def move(typing_context: Any, source: Any, target: Any, count: Any) -> Any:
    """Copy `count` elements. The two stretches may overlap."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.raw_memmove(builder, values[1], values[0], values[2], target.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(source, target, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def keep_alive(typing_context: Any, arrays: Any) -> Any:
    """Numba frees an array after its last use. This is a use."""
    return types.none(arrays), lambda context, *_: context.get_dummy_value()
