"""A job that runs in the image of the Dockerfile. Run it with ``galaxy/dev.sh container``."""


def test_job_runs_in_the_image(galaxy, prediction_job):
    metrics = {
        metric["name"]: metric["raw_value"] for metric in galaxy.jobs.get_metrics(prediction_job["id"])
    }
    assert metrics["container_id"] == "knotfold-tool:galaxy-test"
