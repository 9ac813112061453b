"""numba types for SIMD vectors of float64, and pointers for the kernels that use them.

A vector has one lane for each of two weight sets, so one pass of a recursion evaluates both. A block is
`BLOCK_SIZE` consecutive vectors, which LLVM maps to the processor's widest registers. Both support ``+``,
``*`` and ``/``. Pointers are indexed like arrays, without negative-index handling or reference counts.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANE_COUNT = 2
BLOCK_SIZE = 8

Vector = Any
"""The annotation of a SIMD vector in a kernel."""
Pointer = Any
"""The annotation of a pointer in a kernel."""


class _VectorType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"float64x{width}")
        self.width = width


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _VectorType) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.DoubleType(), numba_type.width))


_VECTOR, _BLOCK = _VectorType(LANE_COUNT), _VectorType(LANE_COUNT * BLOCK_SIZE)


def _shuffle(builder: Any, vector: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(indices))(indices))


def _get_block_address(context: Any, builder: Any, pointer: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), context.get_value_type(_BLOCK).as_pointer())


def _register_operator(function: Callable[..., Any], instruction: str) -> None:
    """Implement the binary operator `function` on vectors with an LLVM `instruction`."""

    @type_callable(function)
    def infer_type(context: Any) -> Any:
        return lambda left, right: left if left == right and isinstance(left, _VectorType) else None

    @lower_builtin(function, _VectorType, _VectorType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("contract",))


_register_operator(operator.add, "fadd")
_register_operator(operator.iadd, "fadd")
_register_operator(operator.mul, "fmul")
_register_operator(operator.imul, "fmul")
_register_operator(operator.truediv, "fdiv")


@intrinsic
def broadcast(typing_context: Any, value: Any) -> Any:
    """Return a vector with `value` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.insert_element(context.get_constant_null(_VECTOR), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, vector, [0] * LANE_COUNT)

    return _VECTOR(types.float64), generate


@intrinsic
def get_lane(typing_context: Any, vector: Any, lane: Any) -> Any:
    """Return the value in one lane of `vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float64(_VECTOR, types.int64), generate


@intrinsic
def is_any_greater(typing_context: Any, left: Any, right: Any) -> Any:
    """Return whether ``left > right`` in at least one lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(LANE_COUNT))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_VECTOR, _VECTOR), generate


@intrinsic
def select_greater(typing_context: Any, left: Any, right: Any, value: Any) -> Any:
    """Return `value` in the lanes where ``left > right``, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_greater = builder.fcmp_ordered(">", *arguments[:2])
        return builder.select(is_greater, arguments[2], context.get_constant_null(_VECTOR))

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), generate


@intrinsic
def repeat_vector(typing_context: Any, vector: Any) -> Any:
    """Return a block of copies of `vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], [*range(LANE_COUNT)] * BLOCK_SIZE)

    return _BLOCK(_VECTOR), generate


@intrinsic
def sum_block(typing_context: Any, block: Any) -> Any:
    """Return the sum of the vectors in `block`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = arguments[0]
        while (half := total.type.count // 2) >= LANE_COUNT:
            total = builder.fadd(*(_shuffle(builder, total, [*range(at, at + half)]) for at in (0, half)))
        return total

    return _VECTOR(_BLOCK), generate


@intrinsic
def load_block(typing_context: Any, pointer: Any, index: Any) -> Any:
    """Return the block of vectors that starts at ``pointer[index]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_get_block_address(context, builder, *arguments), align=8)

    return _BLOCK(pointer, types.int64), generate


@intrinsic
def store_block(typing_context: Any, pointer: Any, index: Any, block: Any) -> Any:
    """Store `block` starting at ``pointer[index]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _get_block_address(context, builder, *arguments[:2]), align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, _BLOCK), generate


def _generate_data_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(data, context.get_value_type(signature.return_type))


@intrinsic
def get_pointer(typing_context: Any, array: Any) -> Any:
    """Return a pointer to the elements of a C-contiguous array, which the kernel's caller keeps alive."""
    return (types.CPointer(array.dtype)(array), _generate_data_pointer) if array.layout == "C" else None


@intrinsic
def get_vector_pointer(typing_context: Any, array: Any) -> Any:
    """Return a pointer to the vectors of a C-contiguous float64 array of shape (..., `LANE_COUNT`).

    The array must be aligned to the size of a vector, as NumPy's allocations are.
    """
    is_valid = array.layout == "C" and array.dtype == types.float64
    return (types.CPointer(_VECTOR)(array), _generate_data_pointer) if is_valid else None


@intrinsic
def advance(typing_context: Any, pointer: Any, offset: Any) -> Any:
    """Return a pointer to ``pointer[offset]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], arguments[1:])

    return pointer(pointer, types.int64), generate
