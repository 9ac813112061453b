"""A digest of a function's code and of every global that it reads, directly or through its callees."""

import hashlib
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_VERSIONED_PACKAGES = sys.stdlib_module_names | {"numba", "numpy", "llvmlite"}
"""Their contents are identified by name, because the cache key includes their versions."""


def compute_fingerprint(
    function: Callable[..., object], get_overloads: Callable[[Any], Iterable[Any]]
) -> str:
    """Return a digest that changes with anything that numba would compile into `function`.

    Args:
        function: A Python function.
        get_overloads: Returns the functions that implement a given function in compiled code.
    """
    digest, visited = hashlib.sha256(), set()

    def add_value(value: Any, attribute_names: Iterable[str] = ()) -> None:
        value = getattr(value, "__wrapped__", value)  # A dispatcher or an intrinsic wraps a function.
        digest.update(type(value).__name__.encode())
        if isinstance(value, np.ndarray):
            digest.update(repr((value.dtype, value.shape)).encode() + value.tobytes())
        elif isinstance(value, tuple | list):
            digest.update(repr((len(value), getattr(value, "_fields", None))).encode())
            for item in value:
                add_value(item)
        elif isinstance(value, frozenset):
            add_value(sorted(value, key=repr))
        elif isinstance(value, ModuleType):
            digest.update(value.__name__.encode())
            if not _is_versioned(value.__name__):
                names = [name for name in attribute_names if name in vars(value)]
                for name in names:
                    add_value(vars(value)[name], [other for other in attribute_names if other != name])
        elif isinstance(value, CodeType):
            digest.update(value.co_code + repr(value.co_names).encode())
            add_value(value.co_consts)
        elif isinstance(value, EnumMeta):
            digest.update(repr(value.__members__).encode())
        elif callable(value) and hasattr(value, "__qualname__"):
            module_name = getattr(value, "__module__", None) or "builtins"
            digest.update(repr((module_name, value.__qualname__, getattr(value, "_fields", None))).encode())
            if isinstance(value, FunctionType) and not _is_versioned(module_name) and value not in visited:
                add_function(value)
        else:
            digest.update(repr(value).encode())

    def add_function(function: Any) -> None:
        visited.add(function)
        code = function.__code__
        digest.update(_read_source(code).encode())  # It includes the decorators' options, such as fastmath.
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        add_value([code, function.__defaults__, closure, list(get_overloads(function))])
        names = sorted(set(_iterate_names(code)))
        for name in names:
            if name in function.__globals__:
                add_value(function.__globals__[name], names)

    add_value(function)
    return digest.hexdigest()


def _is_versioned(module_name: str) -> bool:
    return module_name.partition(".")[0] in _VERSIONED_PACKAGES


def _iterate_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names that `code` and its nested functions use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_names(constant)


def _read_source(code: CodeType) -> str:
    last_line = max(line or 0 for _, _, line in code.co_lines())
    return "".join(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last_line])
