"""The Galaxy forms offer the options of the command line. galaxy/dev.sh runs the tools themselves."""

import re
import subprocess
from functools import cache
from importlib import import_module
from pathlib import Path

import click
import pytest
from galaxy.tool_util.loader import load_tool

from knotfold_tool import __version__
from knotfold_tool.cli.main import COMMANDS
from knotfold_tool.io.registry import get_output_formats
from knotfold_tool.models.registry import ARCHITECTURES

TOOL_DIRECTORY = Path(__file__).parents[2] / "galaxy" / "tools"
WRAPPED_COMMANDS = [name for name in COMMANDS if name not in ("train", "export", "warmup")]

OPTIONS_WITHOUT_FIELD = {
    *("--threads", "--memory"),
    *("--output", "--output-dir", "--records", "--elements", "--bases", "--pseudoknots", "--support"),
    *("--summary", "--skipped", "--save-probabilities", "--save-paired", "--save-pseudoknots"),
    *("--save-regions", "--save-alignment", "--save-accessibility"),
    *("--clusters", "--save-representatives", "--save-structures"),
}
"""The job's resources and the paths of its outputs, which the command passes but the form does not show."""

# The tools use --output-as and --output-dir-as instead.
STRUCTURE_OUTPUT_OPTIONS = {"--output", "--output-dir", "--format"}
OMITTED_OPTIONS = {
    "predict": {*STRUCTURE_OUTPUT_OPTIONS, "--device"},
    "consensus": {*STRUCTURE_OUTPUT_OPTIONS, "--device", "--reagent"},  # A family is not a probing file.
    "sample": {*STRUCTURE_OUTPUT_OPTIONS, "--device"},
    "variants": {"--device"},
    "decode": STRUCTURE_OUTPUT_OPTIONS,
    "convert": STRUCTURE_OUTPUT_OPTIONS,
    "annotate": {"--energy"},  # Always passed with --summary.
}
CHOICE_DIFFERENCES = {
    "--kind": {"auto", "variants"},  # `auto` omits the option, and the variants tool draws its own heat map.
    "--color-by": {"probability"},  # The form uses its synonym `confidence`, which saved workflows contain.
}


@cache
def load_wrapper(command):
    return load_tool(str(TOOL_DIRECTORY / f"knotfold_{command}.xml")).getroot()


def get_cli_options(command) -> dict[str, click.Option]:
    """Return the visible options of `command`, under each of their long flags."""
    parameters = import_module(f"knotfold_tool.cli.commands.{command}").command.params
    return {
        flag: option
        for option in parameters
        if isinstance(option, click.Option) and not option.hidden
        for flag in option.opts + option.secondary_opts
        if flag.startswith("--")
    }


def get_form_fields(command):
    return load_wrapper(command).findall("inputs//param[@argument]")


def get_passed_flags(command) -> dict[str, set[str]]:
    """Return the flags that the wrapper of `command` can pass, by the subcommand that receives them."""
    wrapper = load_wrapper(command)
    template = re.sub(r"(?m)^\s*##.*", "", wrapper.findtext("command"))
    for field in wrapper.findall("inputs//param[@type='boolean'][@truevalue]"):
        variable = field.get("argument").lstrip("-").replace("-", "_")
        template = re.sub(rf"\$(\w+\.)*{variable}\b", field.get("truevalue"), template)
    _, *parts = re.split(r"knotfold-tool (\w+)", template)
    return {
        subcommand: set(re.findall(r"--[a-z][a-z-]*", arguments))
        for subcommand, arguments in zip(parts[::2], parts[1::2], strict=True)
    }


def get_choices(field) -> set[str]:
    return {option.get("value") for option in field.findall("option")}


@pytest.mark.parametrize("command", WRAPPED_COMMANDS)
def test_versions_equal_package_version(command):
    wrapper = load_wrapper(command)
    assert re.fullmatch(re.escape(__version__) + r"\+galaxy\d+", wrapper.get("version"))
    requirement = wrapper.find("requirements/requirement")
    assert (requirement.text, requirement.get("version")) == ("knotfold-tool", __version__)


@pytest.mark.parametrize("command", WRAPPED_COMMANDS)
def test_every_cli_option_is_on_the_form_and_in_the_command(command):
    omitted = OMITTED_OPTIONS.get(command, set())
    expected = [set(option.opts) for option in get_cli_options(command).values()]
    expected = [flags for flags in expected if not flags & omitted]
    passed = get_passed_flags(command)[command]
    on_form = {field.get("argument") for field in get_form_fields(command)} | OPTIONS_WITHOUT_FIELD
    assert [flags for flags in expected if not flags & passed] == []
    assert [flags for flags in expected if not flags & on_form] == []


@pytest.mark.parametrize("command", WRAPPED_COMMANDS)
def test_every_wrapper_option_exists_in_the_cli(command):
    assert {field.get("argument") for field in get_form_fields(command)} - get_cli_options(
        command
    ).keys() == set()
    for subcommand, flags in get_passed_flags(command).items():
        assert flags - get_cli_options(subcommand).keys() == set()


@pytest.mark.parametrize("command", WRAPPED_COMMANDS)
def test_choices_limits_and_defaults_equal_those_of_the_cli(command):
    cli_options = get_cli_options(command)
    for field in get_form_fields(command):
        flag = field.get("argument")
        option = cli_options[flag]
        value_type = option.type.types[0] if isinstance(option.type, click.Tuple) else option.type
        default = option.default if isinstance(option.default, str | int | float) else None
        if isinstance(value_type, click.Choice):
            assert get_choices(field) ^ set(value_type.choices) == CHOICE_DIFFERENCES.get(flag, set()), flag
            if default is not None:
                assert field.find("option[@selected='true']").get("value") == default, flag
        elif option.secondary_opts:  # An unset select passes neither of the two flags.
            assert (field.get("type"), field.get("optional"), option.default) == ("select", "true", None)
        elif option.is_flag and field.get("type") == "boolean":
            assert (field.get("truevalue"), field.get("checked")) == (flag, "false")
        elif field.get("type") in ("integer", "float"):
            assert field.get("value") == (None if default is None else str(default)), flag
            if isinstance(value_type, click.IntRange | click.FloatRange):
                limits = [field.get(limit) and float(field.get(limit)) for limit in ("min", "max")]
                assert limits == [value_type.min, value_type.max], flag


def test_every_bundled_model_is_offered():
    fields = load_wrapper("predict").findall("inputs//param[@name='bundled']")
    assert [get_choices(field) for field in fields] == [set(ARCHITECTURES)] * 2
    selected = [option.get("value") for option in fields[0].findall("option[@selected='true']")]
    assert selected == list(get_cli_options("predict")["--model"].default)


@pytest.mark.parametrize("command", ["predict", "decode", "convert"])
def test_every_output_format_has_a_dataset_and_a_collection(command):
    wrapper = load_wrapper(command)
    for name, output_format in get_output_formats().items():
        output = "out_" + name.replace("-", "_")
        assert repr(name) in wrapper.findtext("command")
        assert wrapper.find(f"outputs/data[@name='{output}']") is not None
        discovery = wrapper.find(f"outputs/collection[@name='{output}_records']/discover_datasets")
        assert discovery.get("directory") == f"records/{name}"
        assert re.match(discovery.get("pattern"), "a.1" + output_format.extensions[0])["designation"] == "a.1"


@pytest.mark.parametrize(("memory_mb", "expected_gib"), [("1024", [0.5]), ("6144", [3.0]), ("", [])])
def test_memory_option_is_half_of_the_job_memory(memory_mb, expected_gib):
    [expression] = re.findall(r".*GALAXY_MEMORY_MB.*", load_wrapper("predict").findtext("command"))
    script = f"GALAXY_MEMORY_MB={memory_mb}; echo " + expression.replace("\\$", "$")
    arguments = subprocess.run(
        ["sh", "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    value_type = get_cli_options("predict")["--memory"].type
    assert [value_type(value) for value in arguments[1:]] == expected_gib
