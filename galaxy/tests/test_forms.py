"""The forms that Galaxy builds for the tools and workflows, which Planemo's tests bypass."""

import pytest
from bioblend import ConnectionError as ApiError
from history import WORKFLOW_FILES


@pytest.fixture(scope="module")
def dataset_ids(history):
    """A history whose structures are older than its tables and its sequences."""
    datatypes = {"known.dbn": "dbn", "pseudoknot_probabilities.tsv": "tabular", "rnas.fasta": "fasta"}
    return history.upload_files(datatypes)


def get_offered_names(field) -> list[str]:
    return [option["name"] for option in field["options"]["hda"]]


def get_selected_ids(field) -> list[str]:
    return [value["id"] for value in (field["value"] or {"values": []})["values"]]


@pytest.mark.parametrize("tool_id", ["knotfold_annotate", "knotfold_draw"])
def test_single_field_offers_and_preselects_structures(history, dataset_ids, tool_id):
    field = history.build_form(tool_id)["structures"]
    assert get_offered_names(field) == ["known.dbn"]
    assert get_selected_ids(field) == [dataset_ids["known.dbn"]]


@pytest.mark.parametrize(
    ("tool_id", "field_name"),
    [("knotfold_convert", "structures"), ("knotfold_evaluate", "predicted"), ("knotfold_evaluate", "known")],
)
def test_multiple_field_offers_structures_and_preselects_nothing(history, dataset_ids, tool_id, field_name):
    field = history.build_form(tool_id)[field_name]
    assert get_offered_names(field) == ["known.dbn"]
    assert get_selected_ids(field) == []


def test_evaluate_requires_known_structures(galaxy, history, dataset_ids):
    inputs = {"predicted": {"src": "hda", "id": dataset_ids["known.dbn"]}}
    with pytest.raises(ApiError, match="at least 1"):
        galaxy.tools.run_tool(history.id, "knotfold_evaluate", inputs)


@pytest.mark.parametrize("path", WORKFLOW_FILES, ids=lambda path: path.name)
def test_imported_workflow_has_a_run_form(galaxy, history, path):
    workflow_id = galaxy.workflows.import_workflow_dict({"yaml_content": path.read_text()})["id"]
    url = f"{galaxy.url}/workflows/{workflow_id}/download"
    form = galaxy.make_get_request(url, params={"style": "run", "history_id": history.id}).json()
    galaxy.workflows.delete_workflow(workflow_id)

    assert form["has_upgrade_messages"] is False
    assert form["step_version_changes"] == []
