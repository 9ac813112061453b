"""ONNX Runtime sessions."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from threading import Lock
from typing import Any

import onnxruntime

from knotfold_tool.core.errors import InputError

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")

_FATAL_SEVERITY = 4
_OUT_OF_MEMORY = re.compile(
    "bad.alloc|failed to allocate|out of memory|cannot allocate memory", re.IGNORECASE
)


class Network:
    """One ONNX graph. An instance is thread-safe and can be pickled.

    Args:
        source: An ONNX file or its content.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"``, which is the CPU while CUDA results are unverified.

    Attributes:
        metadata: The graph's custom metadata.
        shapes: The shape of each input. A variable axis has a name in place of a size.
    """

    def __init__(self, source: Path | bytes, device: str) -> None:
        if device not in DEVICES:
            raise InputError(f"unknown `device` {device!r}: choose from {', '.join(DEVICES)}")
        self._source, self._device, self._lock = source, device, Lock()
        self._session = _create_session(source, CPU, threads=1)
        self._multithreaded_sessions: dict[tuple[int, int], Any] = {}
        if self.on_gpu:
            self._session = _create_cuda_session(source)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.shapes: list[list[Any]] = [node.shape for node in self._session.get_inputs()]
        self._input_names = [node.name for node in self._session.get_inputs()]

    @property
    def on_gpu(self) -> bool:
        return self._device == "cuda"

    def __call__(self, *inputs: Any, threads: int = 1) -> list[Any]:
        """Return the graph's outputs for `inputs`, both in the graph's order."""
        with _translate_allocation_errors():
            return self._get_session(threads).run(None, dict(zip(self._input_names, inputs, strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self._source, self._device)

    def _get_session(self, threads: int) -> Any:
        if threads == 1 or self.on_gpu:
            return self._session
        key = (os.getpid(), threads)  # A session's threads do not exist in a forked child.
        with self._lock:
            if key not in self._multithreaded_sessions:
                self._multithreaded_sessions[key] = _create_session(self._source, CPU, threads)
            return self._multithreaded_sessions[key]


@contextmanager
def _translate_allocation_errors() -> Iterator[None]:
    """Raise ``MemoryError`` for a failed allocation, which ONNX Runtime reports only in a message."""
    try:
        yield
    except Exception as error:
        if _OUT_OF_MEMORY.search(str(error)):
            raise MemoryError(str(error)) from None
        raise


def _create_session(source: Path | bytes, provider: str | tuple[str, dict[str, str]], threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # It would store an allocation plan for every sequence length.
    options.log_severity_level = _FATAL_SEVERITY
    with _translate_allocation_errors():
        # The fallback prints errors on standard output and continues on another provider.
        return onnxruntime.InferenceSession(source, options, [provider], enable_fallback=False)


def _create_cuda_session(source: Path | bytes) -> Any:
    """Return a session on the GPU, or raise ``InputError``. TF32 is off, because it changes the results."""
    if CUDA not in onnxruntime.get_available_providers():
        raise InputError(
            "`device` cuda needs ONNX Runtime's CUDA provider: uninstall onnxruntime, then install"
            " 'onnxruntime-gpu[cuda,cudnn]'"
        )
    from knotfold_tool.models.cuda_graph import convert_for_cuda  # onnx is slow to import.

    graph = convert_for_cuda(source)
    onnxruntime.set_default_logger_severity(_FATAL_SEVERITY)
    reason = "it needs an NVIDIA GPU, its driver, and the libraries of 'onnxruntime-gpu[cuda,cudnn]'"
    try:
        with redirect_stdout(io.StringIO()):  # Standard output may be the structure file.
            onnxruntime.preload_dlls()
            session = _create_session(graph, (CUDA, {"use_tf32": "0"}), threads=1)
        if CUDA in session.get_providers():
            return session
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"`device` cuda: the CUDA provider did not start; {reason}") from error
    raise InputError(f"`device` cuda: the CUDA provider did not start; {reason}")
