"""Termination of the console script."""

import subprocess
import sys

SCRIPT = """
import signal, time
from knotfold_tool.cli import main as cli

class Finalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def main():
    Finalizer()
    time.sleep(60)
    return 0

cli.main = main
cli.run()
"""


def test_signal_inside_a_finalizer_still_terminates():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True)
    assert (result.returncode, result.stderr) == (143, b"")
