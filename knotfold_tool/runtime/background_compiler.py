"""Compilation of one module's kernels in a child process, while this process compiles others.

numba holds a global lock, so threads cannot compile in parallel. The two processes share the kernel cache.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from knotfold_tool.runtime.cache_directories import create_writable_directories


class BackgroundCompiler:
    """Starts a child process on a cache miss in one module, and waits for it on a miss in another.

    Args:
        trigger_module: A miss of a kernel in this module shows that the cache is cold.
        target_module: The module whose kernels the child compiles.
        script_module: The module that the child runs to compile them.
    """

    active: "BackgroundCompiler | None" = None

    def __init__(self, trigger_module: str, target_module: str, script_module: str) -> None:
        self._trigger_module, self._target_module = trigger_module, target_module
        self._command = [sys.executable, "-P", "-m", script_module]
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Receive the kernel cache's misses while the block runs, and end the child afterwards."""
        BackgroundCompiler.active = self
        try:
            yield
        finally:
            BackgroundCompiler.active = None
            if self._process:
                self._process.kill()
                self._process.wait()

    def handle_miss(self, module: str) -> bool:
        """Handle a cache miss in `module`, and return whether the child may have cached the kernel since."""
        if self._process is None and module == self._trigger_module and create_writable_directories():
            null = subprocess.DEVNULL
            with suppress(OSError):  # If the child fails in any way, this process compiles everything.
                self._process = subprocess.Popen(self._command, stdin=null, stdout=null, stderr=null)
        return self._process is not None and module == self._target_module and self._process.wait() == 0
