"""The committed Galaxy workflows equal what galaxy/workflows/generate.py writes."""

import runpy
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
import yaml

WORKFLOW_DIRECTORY = Path(__file__).parents[2] / "galaxy" / "workflows"
GENERATOR = runpy.run_path(str(WORKFLOW_DIRECTORY / "generate.py"))
WORKFLOW_FILES = sorted(WORKFLOW_DIRECTORY.glob("*.gxwf.yml"))

INPUTS = fromstring("""
<inputs>
    <param argument="--max-span" type="integer" value="600"/>
    <section name="options">
        <conditional name="file">
            <param name="format" type="select">
                <option value="png" selected="true"/><option value="svg"/>
            </param>
            <when value="png"><param argument="--dpi" type="integer" optional="true"/></when>
            <when value="svg"><param name="editable" type="boolean" checked="true"/></when>
        </conditional>
    </section>
</inputs>""")


def test_workflows_are_up_to_date():
    committed = {path: path.read_text() for path in WORKFLOW_FILES}
    assert committed == GENERATOR["render_workflows"](), "run galaxy/workflows/generate.py"


@pytest.mark.parametrize("path", WORKFLOW_FILES, ids=lambda path: path.name)
def test_steps_have_distinct_positions_and_outputs_have_distinct_names(path):
    workflow = yaml.safe_load(path.read_text())
    nodes = workflow["inputs"] | workflow["steps"]
    assert len({tuple(node["position"].values()) for node in nodes.values()}) == len(nodes)

    sources = [output["outputSource"].split("/") for output in workflow["outputs"].values()]
    assert len({nodes[step]["out"][output]["rename"] for step, output in sources}) == len(sources)


def test_state_has_the_defaults_of_the_selected_case():
    build_state = GENERATOR["build_state"]
    assert build_state(INPUTS, {}) == {"max_span": 600, "options": {"file": {"format": "png", "dpi": None}}}
    state = build_state(INPUTS, {"options": {"file": {"format": "svg"}}})
    assert state["options"] == {"file": {"format": "svg", "editable": True}}


def test_parameter_of_an_unselected_case_is_rejected():
    with pytest.raises(ValueError, match="unknown parameters: dpi"):
        GENERATOR["build_state"](INPUTS, {"options": {"file": {"format": "svg", "dpi": 100}}})
