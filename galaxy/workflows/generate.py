"""Write the ``*.gxwf.yml`` workflows from ``sources/*.yml`` and the tools' XML.

Galaxy's Workflows page refuses to run a workflow whose steps omit any parameter. A source lists only the
parameters that differ from their defaults; this script adds the others, the tool versions, the editor
positions and the names of the output datasets. Run it after changing a source or a tool's inputs.
"""

import copy
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import yaml
from galaxy.tool_util.loader import load_tool

WORKFLOW_DIRECTORY = Path(__file__).parent
TOOL_DIRECTORY = WORKFLOW_DIRECTORY.parent / "tools"
COLUMN_WIDTH, ROW_HEIGHT = 340, 330  # In pixels of the workflow editor.
CONNECTED = {"__class__": "ConnectedValue"}
COMMON_METADATA = {
    "license": "MIT",
    "creator": [{"class": "Organization", "name": "The knotfold-tool project"}],
    "tags": ["RNA", "structure"],
}

State = dict[str, Any]


def get_parameter_name(parameter: Element) -> str:
    """Return the name of an input element, which Galaxy derives from ``argument`` if it has none."""
    return parameter.get("name") or parameter.attrib["argument"].lstrip("-").replace("-", "_")


def get_default_value(parameter: Element) -> Any:
    """Return the value that a ``<param>`` has on an untouched form; None for a dataset."""
    parameter_type, value = parameter.get("type"), parameter.get("value")
    if parameter_type == "boolean":
        return parameter.get("checked") == "true"
    if parameter_type == "select":
        selected = [option.get("value") for option in parameter.findall("option[@selected='true']")]
        if parameter.get("multiple") == "true":
            return selected or None
        return selected[0] if selected else None
    if value and parameter_type in ("integer", "float"):
        return int(value) if parameter_type == "integer" else float(value)
    return value


def build_state(elements: Iterable[Element], overrides: State) -> State:
    """Return a value for every parameter under ``elements``, from ``overrides`` or else its default.

    Raises ValueError if ``overrides`` has a key that is not a parameter.
    """
    state: State = {}
    for element in elements:
        name = get_parameter_name(element)
        override = overrides.get(name, {})
        if element.tag == "section":
            state[name] = build_state(element, override)
        elif element.tag == "repeat":
            state[name] = [build_state(element, instance) for instance in override]
        elif element.tag == "conditional":
            [selector] = element.findall("param")
            choice = override.get(get_parameter_name(selector), get_default_value(selector))
            [case] = element.findall(f"when[@value='{choice}']")
            state[name] = build_state([selector, *case], override)
        else:
            state[name] = overrides.get(name, get_default_value(element))
    if unknown_names := overrides.keys() - state.keys():
        raise ValueError(f"unknown parameters: {', '.join(sorted(unknown_names))}")
    return state


def complete_step(step: State) -> None:
    """Give ``step`` its full state and tool version. A stock Galaxy tool's source must already have both."""
    state = step.setdefault("state", {})
    for path in step["in"]:
        *groups, name = path.split("|")
        parent = state
        for group in groups:
            parent = parent.setdefault(group, {})
        parent[name] = copy.copy(CONNECTED)  # YAML would write a shared object as an alias.
    if step["tool_id"].startswith("knotfold_"):
        tool = load_tool(str(TOOL_DIRECTORY / f"{step['tool_id']}.xml")).getroot()
        step["tool_version"] = tool.get("version")
        step["state"] = build_state(tool.find("inputs"), step.pop("state"))


def assign_positions(workflow: State) -> None:
    """Lay out the inputs and steps in columns, each step to the right of the nodes that it reads."""
    columns: dict[str, int] = {}
    row_counts: Counter[int] = Counter()
    for label, node in (workflow["inputs"] | workflow["steps"]).items():
        upstream_labels = [source.split("/")[0] for source in node.get("in", {}).values()]
        column = columns[label] = max((columns[upstream] + 1 for upstream in upstream_labels), default=0)
        node["position"] = {"left": column * COLUMN_WIDTH, "top": row_counts[column] * ROW_HEIGHT}
        row_counts[column] += 1


def name_outputs(workflow: State) -> None:
    """Rename each output dataset after the workflow output's label, or its ``doc`` if it has one."""
    for label, output in workflow["outputs"].items():
        step_label, output_name = output["outputSource"].split("/")
        dataset_name = output.pop("doc", label.replace("_", " ").capitalize())
        workflow["steps"][step_label].setdefault("out", {})[output_name] = {"rename": dataset_name}


def render_workflow(source: Path) -> str:
    """Return the text of the complete workflow for the file ``source``."""
    workflow = {"class": "GalaxyWorkflow", **COMMON_METADATA, **yaml.safe_load(source.read_text())}
    for step in workflow["steps"].values():
        complete_step(step)
    assign_positions(workflow)
    name_outputs(workflow)
    header = f"# Generated by generate.py from sources/{source.name}. Do not edit.\n"
    return header + yaml.safe_dump(workflow, sort_keys=False, allow_unicode=True, width=110)


def render_workflows() -> dict[Path, str]:
    """Return the text of every workflow, by the path where it belongs."""
    sources = sorted((WORKFLOW_DIRECTORY / "sources").glob("*.yml"))
    return {WORKFLOW_DIRECTORY / f"{source.stem}.gxwf.yml": render_workflow(source) for source in sources}


if __name__ == "__main__":
    for path, text in render_workflows().items():
        path.write_text(text)
