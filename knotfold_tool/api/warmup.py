"""Compilation of every kernel ahead of its first use."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from knotfold_tool.api.consensus import predict_consensus
from knotfold_tool.api.predict import predict
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import Molecule
from knotfold_tool.decode.settings import DECODERS
from knotfold_tool.prediction.distribution.accessibility import compute_accessibility
from knotfold_tool.prediction.distribution.sampling import sample_structures
from knotfold_tool.prediction.duplex_search import find_distant_duplexes
from knotfold_tool.runtime.cache_directories import create_writable_directories
from knotfold_tool.runtime.jit import has_kernel_cache

_log = logging.getLogger(__name__)

_SEQUENCE = "GGGCGCAAGCCUAUGCGCUUCGGCGCAUAGGAAGCGCCC" * 20
"""Long enough for a model to take any path that it has for long RNAs."""
_COMPETING_PAIRS_PENALTY = -5
"""With this λ, candidate pairs compete for bases, so that a decoder cannot skip its kernel."""


def warm_up(portable: bool = False) -> list[Path]:
    """Compile every kernel for this processor, and return the directories that hold the machine code.

    Args:
        portable: Also compile for whole processor families, for machines that get no code of their own.
    """
    if not has_kernel_cache():
        _log.warning("this numba release is untested, so numba's own cache is used, for this processor only")
        run_all_kernels()
        return []
    from knotfold_tool.runtime.jit_cache import KernelCache, list_portable_processors

    directories = create_writable_directories()
    if not directories:
        raise InputError("no directory for compiled code is writable; set KNOTFOLD_CACHE_DIR to one")
    KernelCache.native_only = True
    run_all_kernels()

    # numba fixes its target processor on import, so each family needs its own process.
    for family in list_portable_processors() if portable else ():
        environment = os.environ | {"NUMBA_CPU_NAME": family, "NUMBA_CPU_FEATURES": ""}
        command = [sys.executable, "-P", "-m", "knotfold_tool.cli", "warmup"]
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        if process.returncode:
            reason = process.stderr.strip().rpartition("\n")[2]
            raise InputError(f"compiling for {family} processors failed: {reason}")
    return directories


def run_all_kernels() -> None:
    """Run every kernel that a command other than ``train`` can need, with the types that it gets there."""
    short_sequence = _SEQUENCE[:80]
    for decoder in DECODERS:
        predict(short_sequence, decoder=decoder, penalty=_COMPETING_PAIRS_PENALTY)
    predict(f"{short_sequence}&{short_sequence}")
    predict(short_sequence, circular=True)
    prediction = predict(short_sequence)
    compute_accessibility(prediction)
    sample_structures(prediction, 1)
    reactivities = [index % 3 / 2 for index in range(len(_SEQUENCE))]
    predict(_SEQUENCE, shape=reactivities, max_span=300, threads=2)
    predict_consensus([short_sequence, f"{short_sequence[:40]}A{short_sequence[40:]}"])
    find_distant_duplexes(Molecule(_SEQUENCE), min_span=100, max_span=None)
