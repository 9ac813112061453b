"""Measuring the time and memory of a process, and the Python time within one."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from common import TOOL


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mebibytes: float


# A child's peak memory starts at its parent's, so the command is started from a bare interpreter.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


def measure_process(*command: object, environment: Mapping[str, str] | None = None) -> Usage:
    launcher = [sys.executable, "-S", "-c", _LAUNCHER]
    return Usage(
        *map(float, subprocess.check_output([*launcher, *map(str, command)], env=environment).split())
    )


def measure_predict(path: Path, *options: object, threads: int = 1) -> Usage:
    return measure_process(TOOL, "predict", path, "--threads", threads, *options)


def measure_peer(peer: str, path: Path) -> Usage:
    return measure_process(sys.executable, Path(__file__).with_name("peers.py"), peer, path)


@contextmanager
def record_native_calls() -> Iterator[list[float]]:
    """Yield a list that receives the CPU seconds of each numba kernel call and ONNX Runtime run.

    The kernels must already be compiled, since numba cannot compile a call to the wrappers.
    """
    from numba.core.dispatcher import Dispatcher
    from onnxruntime import InferenceSession

    durations: list[float] = []

    def wrap(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            start = time.thread_time()
            result = function(*arguments, **keywords)
            durations.append(time.thread_time() - start)
            return result

        return call

    modules = [module for name, module in sys.modules.items() if name.startswith("knotfold_tool.")]
    with ExitStack() as stack:
        stack.enter_context(patch.object(InferenceSession, "run", wrap(InferenceSession.run)))
        for module in modules:
            for name, value in list(vars(module).items()):
                if isinstance(value, Dispatcher):
                    stack.enter_context(patch.object(module, name, wrap(value)))
        yield durations


def describe_processor() -> str:
    """Return the processor's name and family, and whether it has VNNI instructions. Linux only."""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = fields.get("model name", platform.machine())
    family = f"family {fields.get('cpu family')}, model {fields.get('model')}"
    return f"{name} ({family}), {'with' if 'vnni' in fields.get('flags', '') else 'without'} VNNI"
