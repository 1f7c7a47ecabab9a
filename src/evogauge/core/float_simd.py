"""Vectors of eight doubles for kernels, and the functions on them that likelihood and simulation need."""

import math
import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.types.misc import CPointer

from evogauge.core.simd import Vector, call_llvm, define_operators, emit_splat, instruction

LANES = 8

_LAYOUT = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
_DOUBLES = Vector("doubles8", _LAYOUT)
_POINTER = CPointer(types.float64)
_MANTISSA_BITS, _BIAS = 52, 1023

define_operators(
    _DOUBLES,
    {
        operator.add: ir.IRBuilder.fadd,
        operator.sub: ir.IRBuilder.fsub,
        operator.mul: ir.IRBuilder.fmul,
        operator.truediv: ir.IRBuilder.fdiv,
    },
)


@instruction(_DOUBLES, _POINTER, types.int64)
def load(builder: Any, start: Any, index: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(start, [index]), _LAYOUT.as_pointer()), align=8)


@instruction(types.none, _POINTER, types.int64, _DOUBLES)
def store(builder: Any, start: Any, index: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(builder.gep(start, [index]), _LAYOUT.as_pointer()), align=8)


@instruction(_DOUBLES, types.float64)
def splat(builder: Any, value: Any) -> Any:
    return emit_splat(builder, value, _LAYOUT)


def _constant(value: float) -> Any:
    return _LAYOUT([value] * LANES)


def _multiply_add(builder: Any, a: Any, b: Any, addend: Any) -> Any:
    return call_llvm(builder, "llvm.fmuladd.v8f64", _LAYOUT, a, b, addend)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _exponent(builder: Any, positive: Any) -> Any:
    """The floor of the logarithm to base 2. Converting through the bits of 2^52 needs no AVX-512."""
    biased = builder.lshr(builder.bitcast(positive, _INTEGERS), _INTEGERS([_MANTISSA_BITS] * LANES))
    shifted = builder.or_(biased, builder.bitcast(_constant(2.0**_MANTISSA_BITS), _INTEGERS))
    return builder.fsub(builder.bitcast(shifted, _LAYOUT), _constant(2.0**_MANTISSA_BITS + _BIAS))


def _power_of_two(builder: Any, whole: Any) -> Any:
    """Of whole numbers; 0 where that would underflow."""
    biased = builder.fadd(_larger(builder, whole, _constant(-_BIAS)), _constant(2.0**_MANTISSA_BITS + _BIAS))
    return builder.bitcast(
        builder.shl(builder.bitcast(biased, _INTEGERS), _INTEGERS([_MANTISSA_BITS] * LANES)), _LAYOUT
    )


multiply_add = instruction(_DOUBLES, _DOUBLES, _DOUBLES, _DOUBLES)(_multiply_add)
larger = instruction(_DOUBLES, _DOUBLES, _DOUBLES)(_larger)
exponent = instruction(_DOUBLES, _DOUBLES)(_exponent)
power_of_two = instruction(_DOUBLES, _DOUBLES)(_power_of_two)


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    value = _constant(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = _multiply_add(builder, value, x, _constant(coefficient))
    return value


@instruction(_DOUBLES, _DOUBLES)
def expm1(builder: Any, x: Any) -> Any:
    """exp(x) - 1 to full relative precision, for x up to a little over 0."""
    x = _larger(builder, x, _constant(-80))
    whole = call_llvm(builder, "llvm.rint.v8f64", _LAYOUT, builder.fmul(x, _constant(1 / math.log(2))))
    rest = _multiply_add(builder, whole, _constant(-math.log(2)), x)
    small = builder.fmul(rest, _polynomial(builder, rest, [1 / math.factorial(n) for n in range(1, 13)]))
    power = _power_of_two(builder, whole)
    return _multiply_add(builder, power, small, builder.fsub(power, _constant(1)))


@instruction(_DOUBLES, _DOUBLES, _DOUBLES)
def scaled_log(builder: Any, positive: Any, scale: Any) -> Any:
    """ln(positive x 2^scale), by the series of artanh."""
    whole = _exponent(builder, builder.fmul(positive, _constant(math.sqrt(2))))
    near_one = builder.fmul(positive, _power_of_two(builder, builder.fneg(whole)))
    ratio = builder.fdiv(builder.fsub(near_one, _constant(1)), builder.fadd(near_one, _constant(1)))
    series = _polynomial(builder, builder.fmul(ratio, ratio), [2 / (2 * n + 1) for n in range(10)])
    return _multiply_add(
        builder, builder.fadd(whole, scale), _constant(math.log(2)), builder.fmul(ratio, series)
    )


@instruction(types.int64, _DOUBLES, _DOUBLES)
def count_below(builder: Any, values: Any, limits: Any) -> Any:
    below = builder.bitcast(builder.fcmp_ordered("<", values, limits), ir.IntType(LANES))
    return builder.ctpop(builder.zext(below, ir.IntType(64)))


@instruction(types.float64, _DOUBLES)
def total(builder: Any, vector: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(32), LANES)
    for half in (4, 2, 1):
        vector = builder.fadd(
            vector, builder.shuffle_vector(vector, vector, lanes([i ^ half for i in range(LANES)]))
        )
    return builder.extract_element(vector, ir.IntType(32)(0))
