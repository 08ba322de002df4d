"""Hands a kernel and the functions that it calls to numba."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, get_args, get_type_hints

import numba
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from coevo_spark.communities.kernels import arrays, bits
from coevo_spark.communities.kernels.cache import KernelCache
from coevo_spark.errors import CoevoError

# Division never raises, and no references to arrays are counted.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@global_compiler_lock
def load(kernel: Callable[..., Any]) -> Any:
    """The kernel, compiled for its annotated types and for no others."""
    if getattr(numba.config, "DISABLE_JIT", False):
        raise CoevoError(
            "Community detection needs compiled code, but NUMBA_DISABLE_JIT is set. Unset it."
        )
    copy, signature = _copy(kernel), _numba_types(kernel)
    dispatcher, stored = numba.njit(copy, nogil=True, **_OPTIONS), KernelCache(copy)
    if result := stored.load_overload(signature, dispatcher.targetctx):
        dispatcher.add_overload(result)
    else:
        _compile_helpers(copy)
        dispatcher.compile(signature)
        stored.save_overload(signature, dispatcher.overloads[signature])
    dispatcher.disable_compile()
    return dispatcher


def _copy(function: Any) -> FunctionType:
    """With globals of its own, so that its module stays plain Python."""
    return FunctionType(function.__code__, dict(function.__globals__))


def _compile_helpers(copy: FunctionType) -> None:
    for name in copy.__code__.co_names:
        if isinstance(helper := copy.__globals__.get(name), FunctionType):
            copy.__globals__[name] = _INSTRUCTIONS.get(helper) or _compiled_helper(helper)


@cache
def _compiled_helper(helper: FunctionType) -> Any:
    copy = _copy(helper)
    _compile_helpers(copy)
    # A call would pass every array of a named tuple, word by word: inlining is twice as fast.
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit([_numba_types(helper)], **options)(copy)


def _numba_types(annotated: Any) -> tuple[Any, ...]:
    """Of a function's parameters, or a named tuple's fields."""
    hints = get_type_hints(annotated, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any) -> Any:
    if hint in (bool, int, float):
        return numba.typeof(hint())
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types(_numba_types(hint), hint)
    return types.Array(getattr(types, get_args(hint)[1]), 1, "C")


@intrinsic
def _count_ones(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


@intrinsic
def _lowest_one(typing_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = context.make_array(array)(context, builder, arguments[0]).data
        address, number = builder.gep(items, [arguments[1]]), ir.IntType(32)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(call, [address, number(0), number(3), number(1)])  # to read, to keep, data
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


_INSTRUCTIONS: dict[Any, Any] = {
    bits.count_ones: _count_ones,
    bits.lowest_one: _lowest_one,
    arrays.prefetch: _prefetch,
}
