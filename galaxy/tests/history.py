"""A Galaxy history, driven through the API."""

from pathlib import Path
from typing import Any

from bioblend.galaxy import GalaxyInstance

TEST_DATA = Path(__file__).parents[2] / "test-data"
WORKFLOW_FILES = sorted((Path(__file__).parents[1] / "workflows").glob("*.gxwf.yml"))
JOB_TIMEOUT = 1800  # Seconds. A job may have to install its requirements and compile the kernels.


class History:
    def __init__(self, galaxy: GalaxyInstance, history_id: str):
        self.galaxy = galaxy
        self.id = history_id

    def upload_texts(self, elements: list[dict[str, str]], **target: Any) -> dict[str, Any]:
        """Upload ``elements`` (name, ext, paste_content) in one job, and wait for it. Return the response."""
        target = {"destination": {"type": "hdas"}, **target}
        target["elements"] = [{"src": "pasted", **element} for element in elements]
        request = {"history_id": self.id, "targets": [target]}
        response = self.galaxy.make_post_request(f"{self.galaxy.url}/tools/fetch", request)
        self.wait_for_job(response)
        return response

    def upload_files(self, datatypes: dict[str, str], **target: Any) -> dict[str, str]:
        """Upload the test-data files named by the keys of ``datatypes``. Return their dataset ids by name."""
        elements = [
            {"name": name, "ext": datatype, "paste_content": (TEST_DATA / name).read_text()}
            for name, datatype in datatypes.items()
        ]
        return {output["name"]: output["id"] for output in self.upload_texts(elements, **target)["outputs"]}

    def wait_for_job(self, response: dict[str, Any]) -> dict[str, Any]:
        """Wait for the one job of a tool's ``response``, assert that it succeeded, and return its details."""
        [job] = response["jobs"]
        self.galaxy.jobs.wait_for_job(job["id"], maxwait=JOB_TIMEOUT, interval=1, check=False)
        details = self.galaxy.jobs.show_job(job["id"], full_details=True)
        assert details["state"] == "ok", details["stderr"]
        return details

    def build_form(self, tool_id: str) -> dict[str, dict[str, Any]]:
        """Return the top-level fields of a tool's untouched form, by name."""
        form = self.galaxy.tools.build(tool_id, history_id=self.id)
        return {field["name"]: field for field in form["inputs"]}

    def read_output(self, job: dict[str, Any], output_name: str) -> str:
        return self.galaxy.datasets.download_dataset(job["outputs"][output_name]["id"]).decode()
