"""The on-disk cache of compiled kernels. This is the only module that uses numba's private classes.

numba's own cache does not suit clusters and containers. It cannot read from a read-only installation, it
falls back on a HOME that may last for one job, and different processors that share a directory race for its
file names. Its key ignores constants and helpers from other modules, and it loads corrupt files.
"""

import gc
import hashlib
import logging
import pickle
import sys
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.typing.templates import builtin_registry

from knotfold_tool.runtime.background_compiler import BackgroundCompiler
from knotfold_tool.runtime.cache_directories import create_writable_directories, list_readable_directories
from knotfold_tool.runtime.fingerprint import compute_fingerprint

_log = logging.getLogger(__name__)

Processor = tuple[str, str, str]
"""LLVM's target triple, processor name and feature list."""

_FILE_FORMAT_VERSION = 2
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_X86_64_V3_FEATURES = {"+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"}


def attach_cache(dispatcher: Any) -> Any:
    """Make a numba dispatcher load and save its machine code through `KernelCache`, and return it."""
    dispatcher._cache = KernelCache(dispatcher.py_func, dispatcher.targetoptions)
    compile_function = dispatcher._compiler.compile

    def compile_without_garbage_collection(*arguments: Any) -> Any:
        """Compilation allocates many long-lived objects, and collections would take a tenth of its time."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return compile_function(*arguments)
        finally:
            if was_enabled:
                gc.enable()

    dispatcher._compiler.compile = compile_without_garbage_collection
    return dispatcher


def list_portable_processors() -> list[str]:
    """Return LLVM's names of the processor families whose code runs on this machine, fastest first."""
    features = set(_get_processor()[2].split(","))
    return ["x86-64-v3", "generic"] if features >= _X86_64_V3_FEATURES else ["generic"]


class KernelCache(NullCache):
    """One checksummed file per function, signature and processor, so that concurrent writers agree."""

    native_only = False
    """Whether to load only code that was compiled for this processor and is in a writable directory."""
    has_logged_compilation = False

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, sorted(options.items())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (compiled := self._load_file(sig, target_context)) is not None:
            return compiled
        if not KernelCache.has_logged_compilation:
            KernelCache.has_logged_compilation = True
            _log.info("compiling numerical code for this processor; later runs load it from the cache")
        if (compiler := BackgroundCompiler.active) and compiler.handle_miss(self._function.__module__):
            return self._load_file(sig, target_context)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # Such code contains addresses of this process.
            return
        *code, environments = cres._reduce()
        payload = dumps((*code, [_detach_environment(environment) for environment in environments]))
        for directory in create_writable_directories():
            with suppress(OSError):
                path = directory / self._get_file_name(sig, _get_processor())
                _write_atomically(path, hashlib.sha256(payload).digest() + payload)

    def _load_file(self, sig: Any, target_context: Any) -> Any:
        processors = [_get_processor()]
        if self.native_only:
            directories = create_writable_directories()
        else:
            directories = list_readable_directories()
            processors += [(processors[0][0], family, "") for family in list_portable_processors()]
        for processor in processors:
            file_name = self._get_file_name(sig, processor)
            for directory in directories:
                with suppress(Exception):  # Compiling again replaces a file that is unusable for any reason.
                    content = (directory / file_name).read_bytes()
                    checksum, payload = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
                    if hashlib.sha256(payload).digest() == checksum:
                        rtsys.initialize(target_context)
                        return CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    @cached_property
    def _fingerprint(self) -> str:
        """Computed on the first call, when the globals that follow the function's definition exist."""
        return compute_fingerprint(self._function, _get_overloads)

    def _get_file_name(self, signature: Any, processor: Processor) -> str:
        versions = (numba.__version__, llvmlite.__version__, np.__version__, sys.implementation.cache_tag)
        types = [_describe_type(argument) for argument in signature]
        key = repr((_FILE_FORMAT_VERSION, versions, processor, self._options, types, self._fingerprint))
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        return f"{self._function.__module__}.{self._function.__name__}-{processor[1]}-{digest}.nbc"


def _get_processor() -> Processor:
    """Return the processor that numba compiles for."""
    return cpu_target.target_context.codegen().magic_tuple()


def _get_overloads(function: Any) -> list[Any]:
    """Return the implementations of `function` that were registered with ``numba.extending.overload``."""
    return [
        template._overload_func
        for value, function_type in builtin_registry.globals
        if value is function
        for template in function_type.templates
    ]


def _describe_type(numba_type: Any) -> object:
    """Return a description that includes the field names of named tuples, which ``str`` omits."""
    members = numba_type.types if isinstance(numba_type, numba.types.BaseTuple) else ()
    return (
        str(numba_type),
        list(getattr(numba_type, "fields", ())),
        [_describe_type(each) for each in members],
    )


def _detach_environment(environment: Any) -> Any:
    """Return a callee's constants without its module's globals, which compiled code never reads.

    Unpickling would import that module, and numba's NumPy functions would then import ``scipy.linalg``.
    """
    detached = Environment(vars(sys))
    detached.consts[:], detached.env_name = environment.consts, environment.env_name
    return detached


def _write_atomically(path: Path, content: bytes) -> None:
    temporary_path = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
