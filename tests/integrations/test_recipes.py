"""The conda recipe, the Dockerfile and the Nextflow files agree with pyproject.toml."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from knotfold_tool import __version__

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
RECIPE = (ROOT / "conda" / "meta.yaml").read_text()
CONDA_NAMES = {"matplotlib": "matplotlib-base"}


def get_project_requirements() -> dict[str, Requirement]:
    """Return the runtime requirements, including the `energy` extra, by conda package name."""
    lines = ["python" + PROJECT["requires-python"], *PROJECT["dependencies"]]
    requirements = map(Requirement, lines + PROJECT["optional-dependencies"]["energy"])
    return {CONDA_NAMES.get(requirement.name, requirement.name): requirement for requirement in requirements}


def get_image_pins() -> dict[str, str]:
    return dict(re.findall(r"(\w+)==([\d.]+)", (ROOT / "Dockerfile").read_text()))


@pytest.mark.parametrize(
    ("file", "template"),
    [
        ("conda/meta.yaml", 'set version = "{}"'),
        ("nextflow/nextflow.config", "version = '{}'"),
        ("nextflow/nextflow.config", "container = 'docker.io/library/knotfold-tool:{}'"),
        ("nextflow/modules/knotfold/merge/main.nf", "container 'docker.io/library/knotfold-tool:{}'"),
        ("nextflow/modules/knotfold/predict/main.nf", "container 'docker.io/library/knotfold-tool:{}'"),
        ("nextflow/modules/knotfold/predict/environment.yml", "knotfold-tool={}\n"),
    ],
)
def test_version_equals_package_version(file, template):
    assert template.format(__version__) in (ROOT / file).read_text()


def test_recipe_requirements_equal_project_requirements():
    expected = {name: requirement.specifier for name, requirement in get_project_requirements().items()}
    expected["onnxruntime"] = "==" + get_image_pins()["onnxruntime"]
    run_section = RECIPE.partition("  run:\n")[2].partition("\n\n")[0]
    assert expected == dict(re.findall(r"(?m)^ +- (\S+) (\S+)", run_section))


def test_recipe_entry_point_equals_project_script():
    assert f"- knotfold-tool = {PROJECT['scripts']['knotfold-tool']}\n" in RECIPE


def test_image_pins_satisfy_project_requirements():
    pins, requirements = get_image_pins(), get_project_requirements()
    assert pins.keys() == {"onnxruntime", "viennarna"}
    assert all(version in requirements[name].specifier for name, version in pins.items())


@pytest.mark.parametrize(
    ("file", "template"),
    [
        ("galaxy/tools/macros.xml", 'version="{}">viennarna<'),
        ("galaxy/tests/viennarna/meta.yaml", 'set version = "{}"'),
    ],
)
def test_galaxy_uses_the_viennarna_version_of_the_image(file, template):
    assert template.format(get_image_pins()["viennarna"]) in (ROOT / file).read_text()
