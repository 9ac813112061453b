"""The decorator that compiles this package's numerical kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

TESTED_NUMBA_VERSIONS = {(0, 68)}
"""The (major, minor) releases whose private classes `jit_cache` has been tested with."""

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, cache the machine code on disk, and release the GIL.

    Division by zero follows NumPy's rules and raises no exception.
    """
    if has_kernel_cache():
        from knotfold_tool.runtime.jit_cache import attach_cache

        return cast(Function, attach_cache(numba.njit(**_OPTIONS)(function)))
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no writable cache directory.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def has_kernel_cache() -> bool:
    """Return whether kernels use this package's cache. With an untested numba they use numba's own."""
    return tuple(numba.version_info.short) in TESTED_NUMBA_VERSIONS
