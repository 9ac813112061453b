"""The Python examples in the README and the docs run, and the API reference matches the code."""

import __future__

import doctest
import inspect
import re
from functools import reduce
from pathlib import Path

import pytest

import knotfold_tool

ROOT = Path(__file__).parents[2]
API_REFERENCE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def find_code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def list_documented_signatures():
    """Return the name and the remaining text of each signature in the API reference."""
    text = "".join(find_code_blocks(API_REFERENCE, "text")).replace("\n    ", " ")
    return re.findall(r"^([\w.]+)(\(.*)$", text, re.MULTILINE)


@pytest.mark.parametrize("page", ["README.md", "docs/library.md", "docs/api.md", "docs/strands.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rnas.fasta").write_text(f">tRNA\n{TRNA}\n>hairpin\nGGGAGCUUCGGCUCCC\n")
    Path("rnas.shape").write_text(">hairpin\n" + "".join(f"{n} {0.1 + (6 < n < 11)}\n" for n in range(1, 17)))
    blocks, namespace = find_code_blocks((ROOT / page).read_text(encoding="utf-8"), "python"), {}
    assert blocks
    for block in blocks:
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, namespace, page, page, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            namespace = example.globs
        else:
            exec(compile(block, page, "exec"), namespace)


def test_every_public_name_is_in_the_reference():
    documented = {name for name, _ in list_documented_signatures()}
    undocumented = [name for name in knotfold_tool.__all__ if name not in documented]
    assert [name for name in undocumented if f"`{name}`" not in API_REFERENCE] == []
    assert all(inspect.isclass(getattr(knotfold_tool, name)) for name in undocumented)


@pytest.mark.parametrize(("name", "signature"), list_documented_signatures(), ids=lambda text: text[:30])
def test_signature_has_the_parameters_and_defaults_of_the_code(name, signature):
    namespace = {}
    code = compile(f"def stub{signature}: ...", name, "exec", flags=__future__.annotations.compiler_flag)
    exec(code, namespace)
    documented = inspect.signature(namespace["stub"]).parameters
    actual = dict(inspect.signature(reduce(getattr, name.split("."), knotfold_tool)).parameters)
    actual.pop("self", None)
    assert [(key, each.kind) for key, each in documented.items()] == [
        (key, each.kind) for key, each in actual.items()
    ]
    assert all(each.default in (..., actual[key].default) for key, each in documented.items())
