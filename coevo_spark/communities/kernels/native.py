"""Runs kernels as machine code, without the GIL.

Importing numba and loading code from its own cache takes longer than detection on most graphs.
So numba is imported only to compile, and cached code is linked by llvmlite alone.
"""

import ctypes
import hashlib
import threading
from collections.abc import Callable, Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from coevo_spark.store import user_cache

State = TypeVar("State", bound=tuple)

_SYMBOL = "coevo_kernel"
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class _Linked(NamedTuple):
    call: Callable[[int], int]
    engine: llvm.ExecutionEngine  # owns the memory that holds the code


_linked: dict[Callable[[Any], int], _Linked] = {}
_linking = threading.Lock()


def run(kernel: Callable[[State], int], state: State) -> int:
    words = np.array(list(_words(state)), np.int64)
    return load(kernel)(words.ctypes.data)


def load(kernel: Callable[[Any], int]) -> Callable[[int], int]:
    if kernel not in _linked:
        with _linking:
            if kernel not in _linked:
                _linked[kernel] = _link(_machine_code(kernel))
    return _linked[kernel].call


def _words(state: tuple) -> Iterator[int]:
    """The state as a C struct: a word for each integer, and for each array's address."""
    for value, hint in zip(state, _field_hints(type(state)), strict=True):
        if hint is int:
            yield value
        elif isinstance(value, tuple):
            yield from _words(value)
        elif value.dtype == get_args(hint)[1] and value.flags.c_contiguous:
            yield value.ctypes.data
        else:
            raise TypeError(f"{type(state).__name__} needs a contiguous {hint}, not {value.dtype}")


@cache
def _field_hints(state_type: type) -> list[Any]:
    return list(get_type_hints(state_type, include_extras=True).values())


def _machine_code(kernel: Callable[[Any], int]) -> bytes:
    name = f"{kernel.__name__}-{_fingerprint(kernel.__module__.rpartition('.')[0])}"
    code = user_cache.read(name)
    if code is None:
        from coevo_spark.communities.kernels import compiler

        code = compiler.machine_code(kernel, _SYMBOL, _target_machine())
        user_cache.write(name, code)
    return code


def _link(code: bytes) -> _Linked:
    empty_module = llvm.parse_assembly("", llvm.create_context())
    engine = llvm.create_mcjit_compiler(empty_module, _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _Linked(_PROTOTYPE(engine.get_function_address(_SYMBOL)), engine)


@cache
def _fingerprint(package: str) -> str:
    """Covers all that machine code depends on: this package and the kernel's, LLVM and the CPU."""
    digest = hashlib.sha256(
        f"{llvmlite.__version__} {llvm.get_process_triple()} {_cpu_features()}".encode()
    )
    files = [*resources.files(__package__).iterdir(), *resources.files(package).iterdir()]
    for file in sorted(files, key=lambda file: file.name):
        if file.name.endswith((".py", ".pyc")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


def _target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # LLVM's in-memory linker needs these relocation models.
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(features=_cpu_features(), opt=3, reloc=relocation, jit=True)


def _cpu_features() -> str:
    try:
        return llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every platform
        return ""
