"""The ``warmup`` command."""

import os
import subprocess
import sys
from pathlib import Path

from knotfold_tool.runtime.jit_cache import list_portable_processors

RUN_AND_LIST_COMPILED_KERNELS = """
import gc, sys
import knotfold_tool
rna = "GGGGAAAACCCCAUAU"
for decoder in ("flow", "nested", "lagrangian"):
    list(knotfold_tool.predict(["A", "A" * 9, rna, rna * 25, f"{rna}&{rna}"], decoder=decoder, suboptimal=1))
knotfold_tool.predict(rna, dms=range(16), constraints="(..x.......)....", triples=True)
knotfold_tool.predict(rna * 2, constraints="|<" + "." * 30, circular=True)
knotfold_tool.predict("A" * 4600 + rna)
knotfold_tool.predict_consensus([rna * 3, rna * 3 + "A", "C" + rna * 3])
for sequence in (rna * 4, "GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"):
    prediction = knotfold_tool.predict(sequence)
    knotfold_tool.compute_accessibility(prediction, 3)
    knotfold_tool.cluster_structures(knotfold_tool.sample_structures(prediction, 20))
    list(knotfold_tool.score_variants(prediction, ["G1A"]))
from numba.core.dispatcher import Dispatcher
kernels = [value for value in gc.get_objects() if isinstance(value, Dispatcher)]
kernels = [kernel for kernel in kernels if kernel.py_func.__module__.startswith("knotfold_tool")]
assert any(kernel.stats.cache_hits for kernel in kernels) and "scipy.linalg" not in sys.modules
print([kernel.__name__ for kernel in kernels if kernel.stats.cache_misses])
"""


def run_python(*arguments, **variables):
    command, environment = [sys.executable, *arguments], os.environ | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_warmup_leaves_nothing_to_compile():
    [directory, *_] = run_python("-m", "knotfold_tool.cli", "warmup").splitlines()
    assert any(Path(directory).glob("*.nbc"))
    assert run_python("-c", RUN_AND_LIST_COMPILED_KERNELS) == "[]\n"


def test_portable_warmup_compiles_for_each_processor_family(tmp_path):
    # Every process, the children too, compiles one small kernel in place of all of them.
    (tmp_path / "sitecustomize.py").write_text(
        "from knotfold_tool.api import warmup\n"
        "from knotfold_tool.runtime.jit import kernel\n"
        "@kernel\ndef double(x): return 2 * x\n"
        "warmup.run_all_kernels = lambda: double(1)\n"
    )
    cache = tmp_path / "cache"
    search_path = os.pathsep.join([str(tmp_path), *filter(None, sys.path)])
    variables = {"KNOTFOLD_CACHE_DIR": str(cache), "PYTHONPATH": search_path}
    assert run_python("-m", "knotfold_tool.cli", "warmup", "--portable", **variables) == f"{cache}\n"
    processors = {path.stem.partition("-")[2].rpartition("-")[0] for path in cache.iterdir()}
    assert processors > set(list_portable_processors())
    script = "from sitecustomize import double; print(double(21), len(double.stats.cache_misses))"
    assert run_python("-c", script, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="", **variables) == "42 0\n"
