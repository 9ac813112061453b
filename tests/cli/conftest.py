"""Fixtures that run ``predict`` and ``decode`` with stub models."""

import csv
from pathlib import Path

import pytest
from stem_model import StemModel


@pytest.fixture
def models(monkeypatch):
    """Replace the bundled models with stubs, and return them by name."""
    stubs = {
        "hybrid": StemModel(max_length=1300, lambda_slope=0.13),
        "paper": StemModel("paper", "knotfold", max_probability=0.5, reference=0.0012345678912),
    }
    monkeypatch.setattr("knotfold_tool.models.registry.load_model", lambda name, device: stubs[name])
    return stubs


@pytest.fixture
def run_command(tmp_path, monkeypatch, cli, models):
    """Return a function that writes files, runs a command line beside them and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run_command(command_line, expected_status=0, **files):
        for name, content in files.items():
            Path(name).write_text(content)
        paths_before = set(tmp_path.iterdir())
        result = cli(*command_line.split())
        assert result.status == expected_status, result.err
        if expected_status:
            assert set(tmp_path.iterdir()) == paths_before
            assert result.err.splitlines()[-1].count("error: ") == 1
        return result

    return run_command


@pytest.fixture
def read_table():
    """Return a function that reads a tab-separated file as a list of dictionaries."""
    return lambda path: list(csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"))
