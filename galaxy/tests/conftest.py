"""Fixtures for the Galaxy that galaxy/dev.sh started."""

import os

import pytest
from bioblend.galaxy import GalaxyInstance
from history import History


@pytest.fixture(scope="session")
def galaxy() -> GalaxyInstance:
    """The API, as the only user, whom a browser is also logged in as."""
    return GalaxyInstance(os.environ["GALAXY_URL"], key=os.environ["GALAXY_USER_KEY"])


@pytest.fixture(scope="module")
def history(galaxy, request) -> History:
    return History(galaxy, galaxy.histories.create_history(request.module.__name__)["id"])


@pytest.fixture(scope="module")
def prediction_job(history):
    """The details of a finished job that needs both requirements: it folds, computes an energy and draws."""
    inputs = {"input|source": "pasted", "input|text": ">hairpin\nGGCAGCUCGGCGAAAGCCGAGCUGCC", "energy": True}
    job = history.wait_for_job(history.galaxy.tools.run_tool(history.id, "knotfold_predict", inputs))

    header, row = (line.split("\t") for line in history.read_output(job, "summary").splitlines())
    assert float(row[header.index("free_energy")]) < -10
    drawings = history.galaxy.dataset_collections.show_dataset_collection(
        job["output_collections"]["png_drawings"]["id"]
    )
    assert [element["element_identifier"] for element in drawings["elements"]] == ["hairpin"]
    return job
