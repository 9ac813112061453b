"""Behavior that all commands share: help, exit statuses, messages and imports."""

import os
import subprocess
import sys

import click
import pytest

import knotfold_tool
from knotfold_tool.cli.main import COMMANDS
from knotfold_tool.cli.messages import MessagePrinter


def run_python(script, **environment):
    """Run `script` in a new process without ORT_DISABLE_TELEMETRY, and return its standard output."""
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, env=inherited | environment, check=True, capture_output=True, text=True
    ).stdout


def test_version_is_printed_without_a_label(cli):
    assert cli("--version").out == f"{knotfold_tool.__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_has_help(cli, name):
    assert f"\n  {name} " in cli("--help").out
    assert cli(name, "--help").out.startswith(f"Usage: knotfold-tool {name} ")


def test_usage_errors_exit_with_2_and_invalid_data_with_1(cli, tmp_path):
    usage, data = cli("convert", "--nonsense"), cli("convert", tmp_path / "absent.ct")
    assert (usage.status, data.status, cli().status, cli("fold").status) == (2, 1, 2, 2)
    assert "--nonsense" in usage.error
    assert data.error == f"knotfold-tool: error: {tmp_path}/absent.ct: No such file or directory"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("exceeds `max_length` (5)", "exceeds --max-length (5)"),
        ("the model's `penalty` isn't set", "the model's --lambda isn't set"),
        (
            'use `max_length=9`, `circular=True` or `penalty="x"`',
            "use --max-length 9, --circular or --lambda x",
        ),
        ("record '`circular`': `other` is invalid", "record '`circular`': `other` is invalid"),
    ],
)
def test_parameter_names_are_printed_as_flags(capsys, message, expected):
    options = [click.Option(names) for names in (["--max-length"], ["--lambda", "penalty"], ["--circular"])]
    printer = MessagePrinter()
    printer.register_options(click.Command("test", params=options))
    printer.print_message(message, "error: ")
    assert capsys.readouterr().err == f"knotfold-tool: error: {expected}\n"


def test_every_public_name_resolves():
    assert all(callable(getattr(knotfold_tool, name)) for name in knotfold_tool.__all__)


def test_importing_the_package_imports_no_heavy_library():
    modules = run_python("import sys, knotfold_tool; print(*sys.modules)").split()
    assert not {"numpy", "numba", "onnxruntime"} & set(modules)


def test_structure_commands_import_no_heavy_library(save):
    path = str(save(">x\nGAAAC\n(...)\n"))
    script = f"""
import sys
from knotfold_tool.cli.main import main
for arguments in (["--help"], ["convert", {path!r}], ["annotate", {path!r}], ["evaluate", "--help"]):
    assert main(arguments) == 0
print(*sys.modules)
"""
    assert not {"numba", "Bio", "matplotlib", "onnxruntime", "torch"} & set(run_python(script).split())


@pytest.mark.parametrize(
    "script",
    [
        "from knotfold_tool.cli.main import main; assert main(['predict', PATH, '--model', 'knotfold']) == 0",
        "import knotfold_tool; knotfold_tool.load_model('knotfold').probabilities('GGGGAAAACCCC')",
    ],
    ids=["command", "library"],
)
def test_onnx_runtime_writes_no_telemetry_files(save, tmp_path, script):
    home = tmp_path / "home"
    home.mkdir()
    script = script.replace("PATH", repr(str(save("GGGGAAAACCCC"))))
    run_python(script, HOME=str(home), XDG_CACHE_HOME=str(home / ".cache"))
    assert [path for path in home.rglob("*") if path.is_file() and path.suffix != ".nbc"] == []


def test_telemetry_setting_is_a_default():
    script = "import os, knotfold_tool; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert (run_python(script), run_python(script, ORT_DISABLE_TELEMETRY="0")) == ("1\n", "0\n")
