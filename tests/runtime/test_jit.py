"""The kernel cache: its key, its directories, corrupt files and different processors."""

import logging
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from knotfold_tool import predict
from knotfold_tool.models.hybrid import graph, precompile
from knotfold_tool.runtime import cache_directories, jit, jit_cache
from knotfold_tool.runtime.background_compiler import BackgroundCompiler

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the per-user directories are POSIX paths")


def add_one(number):
    return number + 1


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Return a directory that holds an empty installation, HOME and /var/tmp."""
    monkeypatch.setattr(cache_directories, "_INSTALLED_DIRECTORY", tmp_path / "install")
    monkeypatch.setattr(cache_directories, "_PERSISTENT_TEMP_DIRECTORY", tmp_path / "var")
    monkeypatch.setattr(jit_cache.KernelCache, "native_only", False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("KNOTFOLD_CACHE_DIR", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def make_read_only(monkeypatch):
    """File permissions do not apply to the superuser, so `os.access` is replaced."""
    return lambda top: monkeypatch.setattr(os, "access", lambda path, _: not Path(path).is_relative_to(top))


def is_cache_miss():
    """Return whether a new copy of a kernel has to be compiled."""
    kernel = jit.kernel(add_one)
    assert kernel(1) == 2
    return bool(kernel.stats.cache_misses)


def test_read_only_installation_is_loaded(root, make_read_only):
    assert is_cache_miss()
    make_read_only(root)
    assert not is_cache_miss()
    assert [path.name for path in root.iterdir()] == ["install"]


def test_read_only_installation_compiles_once_although_home_changes(root, make_read_only, monkeypatch):
    make_read_only(root / "install")
    assert is_cache_miss()
    monkeypatch.setenv("HOME", str(root / "next job"))
    assert not is_cache_miss()
    monkeypatch.setenv("HOME", str(root / "home"))
    shutil.rmtree(root / "var")
    assert not is_cache_miss()


def test_kernel_runs_without_a_writable_directory(root, make_read_only):
    make_read_only(root)
    assert is_cache_miss() and is_cache_miss()


def test_world_writable_directory_is_ignored(root, make_read_only):
    make_read_only(root / "install")
    is_cache_miss()
    for directory in cache_directories.create_writable_directories():
        directory.chmod(0o777)
    assert is_cache_miss() and cache_directories.create_writable_directories() == []


@pytest.mark.parametrize("corruption", ["truncated", "overwritten", "empty"])
def test_corrupt_file_is_compiled_again(root, corruption):
    is_cache_miss()
    [path] = (root / "install").iterdir()
    content = path.read_bytes()
    offset = content.index(b"\x7fELF") + 200 if b"\x7fELF" in content else len(content) // 2
    overwritten = content[:offset] + b"\xff" * 64 + content[offset + 64 :]
    path.write_bytes({"truncated": content[:offset], "overwritten": overwritten, "empty": b""}[corruption])
    assert is_cache_miss() and not is_cache_miss()


def test_each_processor_has_its_own_file(root, monkeypatch):
    triple = jit_cache._get_processor()[0]
    misses = []
    for name in ("first", "second", "first", "second"):
        monkeypatch.setattr(jit_cache, "_get_processor", lambda name=name: (triple, name, ""))
        misses.append(is_cache_miss())
    assert misses == [True, True, False, False]


def test_compilation_is_logged_once(root, monkeypatch, caplog):
    monkeypatch.setattr(jit_cache.KernelCache, "has_logged_compilation", False)
    with caplog.at_level(logging.INFO, jit_cache.__name__):
        jit.kernel(add_one)(1)
        jit.kernel(add_one)(1.0)
    [message] = caplog.messages
    assert message.startswith("compiling")


def test_untested_numba_uses_its_own_cache(root, monkeypatch):
    monkeypatch.setattr(jit, "TESTED_NUMBA_VERSIONS", set())
    monkeypatch.setattr("numba.config.CACHE_DIR", str(root / "numba"))
    assert is_cache_miss() and not is_cache_miss()
    assert [path.name for path in root.iterdir()] == ["numba"]


CONSTANTS_MODULE = """
import numpy
from typing import NamedTuple
from numba.extending import overload, register_jitable
UNUSED, OFFSET, FACTOR, TABLE = 0, 1, 10, numpy.array([100, 200])
Bounds = NamedTuple("Bounds", [("low", int), ("high", int)])
@register_jitable(fastmath=False)
def scale(value): return FACTOR * value
def get_base(): pass
@overload(get_base)
def implement_get_base(): return lambda: 1000
"""
KERNEL_MODULE = """
import cached_constants
from cached_constants import TABLE, get_base, scale
from knotfold_tool.runtime.jit import kernel
@kernel
def compute(bounds): return cached_constants.OFFSET + scale(bounds.low) + TABLE[0] + get_base()
"""


@pytest.mark.parametrize(
    ("old", "new", "expected", "is_recompiled"),
    [
        ("= 0, 1,", "= 5, 1,", 1111, False),
        ("import numpy", "# A comment moves every line.\nimport numpy", 1111, False),
        ("0, 1, 10", "0, 2, 10", 1112, True),
        ("1, 10,", "1, 20,", 1121, True),
        ("[100,", "[300,", 1311, True),
        ("FACTOR * value", "FACTOR - value", 1110, True),
        ("fastmath=False", "fastmath=True", 1111, True),
        ("lambda: 1000", "lambda: 2000", 2111, True),
        ('("low", int), ("high", int)', '("high", int), ("low", int)', 1121, True),
    ],
)
def test_key_covers_exactly_what_a_kernel_reads(root, monkeypatch, old, new, expected, is_recompiled):
    def run_kernel(directory, constants_source):
        directory.mkdir()
        (directory / "cached_constants.py").write_text(constants_source)
        (directory / "cached_kernel.py").write_text(KERNEL_MODULE)
        monkeypatch.syspath_prepend(directory)
        compute = import_module("cached_kernel").compute
        result = compute(sys.modules["cached_constants"].Bounds(1, 2))
        del sys.modules["cached_constants"], sys.modules["cached_kernel"]
        return result, bool(compute.stats.cache_misses)

    assert old in CONSTANTS_MODULE
    assert run_kernel(root / "before", CONSTANTS_MODULE) == (1111, True)
    assert run_kernel(root / "after", CONSTANTS_MODULE.replace(old, new)) == (expected, is_recompiled)


def test_portable_code_is_loaded_without_native_code(tmp_path):
    (tmp_path / "double.py").write_text(
        "import sys\nfrom knotfold_tool.runtime import jit, jit_cache\n"
        "jit_cache.KernelCache.native_only = len(sys.argv) > 1\n"
        "@jit.kernel\ndef double(x): return 2 * x\n"
        "print(double(21), len(double.stats.cache_misses))\n"
    )

    def run_script(*arguments, **variables):
        environment = os.environ | {"KNOTFOLD_CACHE_DIR": str(tmp_path / "cache")} | variables
        command = [sys.executable, tmp_path / "double.py", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    assert run_script(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == "42 1\n"
    assert run_script() == "42 0\n"
    assert run_script("native") == "42 1\n"


@pytest.mark.parametrize(
    ("child_script", "is_recompiled"), [("import late; late.run(1)", False), ("1 / 0", True)]
)
def test_background_compiler_supplies_a_later_kernel(tmp_path, monkeypatch, child_script, is_recompiled):
    for name in ("early", "late"):
        source = "from knotfold_tool.runtime.jit import kernel\n@kernel\ndef run(x): return x + 1\n"
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.delitem(sys.modules, name, raising=False)
    (tmp_path / "child.py").write_text(child_script)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
    monkeypatch.setenv("KNOTFOLD_CACHE_DIR", str(tmp_path / "cache"))
    early, late = (import_module(name).run for name in ("early", "late"))
    with BackgroundCompiler("early", "late", "child").activate():
        assert (early(1), late(1)) == (2, 2)
    assert early.stats.cache_misses and bool(late.stats.cache_misses) == is_recompiled


def test_precompiled_graph_kernel_has_the_signature_of_a_real_fold():
    predict("GGGAGCUUCGGCUCCC", threads=1)
    signatures = list(graph._build_graph.signatures)
    precompile.compile_graph_kernel()
    assert graph._build_graph.signatures == signatures
