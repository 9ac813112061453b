"""A job whose requirements Galaxy installs through conda. Run it with ``galaxy/dev.sh conda``."""

import os
from pathlib import Path

import pytest


@pytest.mark.usefixtures("prediction_job")
def test_job_runs_in_the_environment_that_galaxy_created():
    [environment] = Path(os.environ["STATE_DIR"], "conda", "envs").glob("mulled-*")
    assert list(environment.glob("conda-meta/viennarna-*.json"))
    # The job's `dependencies` are empty for a merged environment. The package has no compiled kernels, so
    # cache files show that the job ran this installation and not one on the PATH.
    assert list(environment.glob("lib/python*/site-packages/knotfold_tool/**/*.nbc"))
