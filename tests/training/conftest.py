"""Fixtures of the training tests, which are skipped without PyTorch."""

from importlib.util import find_spec

import pytest

from knotfold_tool import write_structures

collect_ignore_glob = [] if find_spec("torch") else ["test_*.py"]


@pytest.fixture
def table(tmp_path):
    from hairpin_data import create_hairpin

    write_structures(map(create_hairpin, range(60)), tmp_path / "hairpins.tsv", "table")
    return tmp_path / "hairpins.tsv"


@pytest.fixture(scope="session")
def bundled_networks():
    """The bundled networks in PyTorch, by stage."""
    from knotfold_tool.training.stage_weights import read_exported_stages

    models = [read_exported_stages(name) for name in ("hybrid", "knotfold", "transufold")]
    return {
        name: stage.build_network(name)
        for stages in models
        for name, stage in stages.items()
        if name not in ("energy", "locator")
    }
