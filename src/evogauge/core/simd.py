"""Explicit vectors for kernels: 512 bits that LLVM maps to AVX-512, AVX2 or NEON registers.

The loops over them are too short for the auto-vectoriser. Loads and stores take byte addresses, so
nothing here checks bounds, and the caller must keep the array behind an address alive.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.misc import CPointer
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64
VECTOR_BITS = 512
VECTOR_WORDS = 8

_I64 = ir.IntType(64)
_WORDS = ir.VectorType(_I64, VECTOR_WORDS)
_BYTES = ir.VectorType(ir.IntType(8), VECTOR_BYTES)


class Vector(types.Type):
    def __init__(self, name: str, layout: Any) -> None:
        self.layout = layout
        super().__init__(name)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.layout)


BITS = Vector("bits512", _WORDS)


def instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM code, `emit(builder, *values)`, into one that kernels can call."""

    def declare(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(builder, *values)
            return context.get_dummy_value() if result is types.none else value

        typed = result(*parameters), generate
        # Numba matches arguments against the typer's own parameters, so each count needs its own.
        typers: list[Callable[..., Any]] = [
            lambda context: typed,
            lambda context, a: typed,
            lambda context, a, b: typed,
            lambda context, a, b, c: typed,
        ]
        return intrinsic(typers[len(parameters)])

    return declare


def define_operators(vector: Vector, emitters: dict[Any, Callable[..., Any]]) -> None:
    """Give `vector` the binary operators that are the keys of `emitters`."""
    for symbol, emit in emitters.items():
        type_callable(symbol)(lambda context: lambda a, b: vector if a == b == vector else None)
        lower_builtin(symbol, vector, vector)(
            lambda context, builder, signature, values, emit=emit: emit(builder, *values)
        )


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def emit_load(builder: Any, address: Any, layout: Any) -> Any:
    return builder.load(builder.inttoptr(address, layout.as_pointer()), align=1, typ=layout)


def emit_store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def emit_splat(builder: Any, value: Any, layout: Any) -> Any:
    first = builder.insert_element(layout(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), layout.count)(None))


define_operators(
    BITS,
    {
        operator.and_: ir.IRBuilder.and_,
        operator.or_: ir.IRBuilder.or_,
        operator.xor: ir.IRBuilder.xor,
    },
)


@intrinsic  # type: ignore[untyped-decorator]
def address(typing_context: Any, array: Any) -> Any:
    """Where the first element of `array` lies."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, values[0]).data, _I64)

    return types.int64(array), generate


@instruction(BITS)
def no_bits(builder: Any) -> Any:
    return _WORDS(None)


@instruction(BITS, types.int64)
def load_bits(builder: Any, source: Any) -> Any:
    return emit_load(builder, source, _WORDS)


@instruction(types.none, types.int64, BITS)
def store_bits(builder: Any, target: Any, bits: Any) -> None:
    emit_store(builder, target, bits)


@instruction(BITS, BITS, BITS)
def and_not(builder: Any, bits: Any, removed: Any) -> Any:
    return builder.and_(bits, builder.xor(removed, _WORDS([-1] * VECTOR_WORDS)))


@instruction(types.boolean, BITS)
def any_bit(builder: Any, bits: Any) -> Any:
    return builder.icmp_unsigned("!=", call_llvm(builder, "llvm.vector.reduce.or.v8i64", _I64, bits), _I64(0))


@instruction(types.int64, BITS)
def count_bits(builder: Any, bits: Any) -> Any:
    per_word = call_llvm(builder, "llvm.ctpop.v8i64", _WORDS, bits)
    return call_llvm(builder, "llvm.vector.reduce.add.v8i64", _I64, per_word)


def _splat_byte(builder: Any, value: Any) -> Any:
    return emit_splat(builder, builder.trunc(value, _BYTES.element), _BYTES)


@instruction(types.int64, types.int64, types.int64)
def bytes_with_bit(builder: Any, source: Any, bit: Any) -> Any:
    """Bit i says whether byte i of the 64 at `source` shares a bit with `bit`."""
    masked = builder.and_(emit_load(builder, source, _BYTES), _splat_byte(builder, bit))
    return builder.bitcast(builder.icmp_unsigned("!=", masked, _BYTES(None)), _I64)


@instruction(types.int64, types.int64, types.int64)
def first_byte_up_to(builder: Any, source: Any, limit: Any) -> Any:
    """The index of the first of the 64 bytes at `source` that is at most `limit`, or 64."""
    found = builder.icmp_unsigned("<=", emit_load(builder, source, _BYTES), _splat_byte(builder, limit))
    return builder.cttz(builder.bitcast(found, _I64), cgutils.false_bit)


@instruction(types.none, CPointer(types.uint8), types.int64, types.int64)
def keep_bytes(builder: Any, start: Any, kept: Any, filling: Any) -> None:
    """Of the 64 bytes at the pointer `start`, those without a bit in `kept` become `filling`."""
    place, mask = (
        builder.ptrtoint(start, _I64),
        builder.bitcast(kept, ir.VectorType(ir.IntType(1), VECTOR_BYTES)),
    )
    emit_store(
        builder, place, builder.select(mask, emit_load(builder, place, _BYTES), _splat_byte(builder, filling))
    )


@instruction(types.int64, types.int64)
def count_word_bits(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@instruction(types.int64, types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    """Its index, or 64."""
    return builder.cttz(word, cgutils.false_bit)


@instruction(types.int64, types.int64)
def scramble(builder: Any, word: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood 2014): a bijection whose outputs pass for random keys."""
    word = builder.add(word, _I64(0x9E3779B97F4A7C15))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        word = builder.mul(builder.xor(word, builder.lshr(word, _I64(shift))), _I64(factor))
    return builder.xor(word, builder.lshr(word, _I64(31)))
