"""Rewrite the speed table of docs/galaxy.md, using the `galaxy/dev.sh serve` at $GALAXY_URL."""

import os
import time
from pathlib import Path
from statistics import median

from bioblend.galaxy import GalaxyInstance
from common import TRNA, Rows, format_fasta, parse_arguments, publish_table, read_data_set
from timing import measure_predict

ADMIN_KEY = "test_key"  # Planemo's default.
REPEAT_COUNT = 3


def measure_job(galaxy: GalaxyInstance, history_id: str, dataset_id: str) -> tuple[float, bytes]:
    """Run predict without drawings. Return the seconds from submission to `ok`, and the structures."""
    start = time.perf_counter()
    inputs = {"input|sequences": {"src": "hda", "id": dataset_id}, "drawings|kind": "none"}
    response = galaxy.tools.run_tool(history_id, "knotfold_predict", inputs)
    galaxy.jobs.wait_for_job(response["jobs"][0]["id"], interval=0.2)
    seconds = time.perf_counter() - start
    [structures] = (output for output in response["outputs"] if output["file_ext"] == "dbn")
    return seconds, galaxy.datasets.download_dataset(structures["id"])


def build_job_table(galaxy: GalaxyInstance, data_directory: Path, work_directory: Path) -> Rows:
    rows: Rows = [["Input", "Command line", "Galaxy, from submission to `ok`"]]
    history_id = galaxy.histories.create_history("Speed")["id"]
    input_path, output_path = work_directory / "galaxy.fasta", work_directory / "galaxy.dbn"
    options = ["-o", output_path, "--summary", work_directory / "galaxy.tsv"]
    pktest = [record.sequence for record in read_data_set(data_directory, "test_pktest")]
    for name, sequences in (("One tRNA", [TRNA]), ("`test_pktest`", pktest)):
        input_path.write_text(format_fasta(sequences))
        [upload] = galaxy.tools.upload_file(str(input_path), history_id, file_type="fasta")["outputs"]
        galaxy.datasets.wait_for_dataset(upload["id"])
        cli_seconds, galaxy_seconds = [], []
        for _ in range(REPEAT_COUNT):
            cli_seconds.append(measure_predict(input_path, *options, threads=2).wall_seconds)
            seconds, structures = measure_job(galaxy, history_id, upload["id"])
            galaxy_seconds.append(seconds)
            if structures != output_path.read_bytes():
                raise SystemExit(f"{name}: Galaxy's structures differ from those of the command line")
        rows.append([name, f"{median(cli_seconds):.1f} s", f"{median(galaxy_seconds):.1f} s"])
    return rows


if __name__ == "__main__":
    arguments = parse_arguments(__doc__, ["jobs"])
    admin = GalaxyInstance(os.environ["GALAXY_URL"], key=ADMIN_KEY)
    user_key = admin.users.get_or_create_user_apikey(admin.users.get_users()[0]["id"])
    galaxy = GalaxyInstance(admin.base_url, key=user_key)
    publish_table("galaxy.md", "jobs", build_job_table(galaxy, arguments.data, arguments.work))
