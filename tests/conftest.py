"""Settings and fixtures for all tests."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from knotfold_tool.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# Whether a kernel is cached depends on earlier runs, so assertions must not see the compilation message.
logging.getLogger("knotfold_tool.runtime.jit_cache").setLevel(logging.WARNING)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def error(self) -> str:
        """The one line that a failed command printed."""
        assert self.status != 0
        (line,) = self.err.splitlines()
        return line


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def run(*arguments) -> Result:
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def save(tmp_path):
    """Write text or bytes, exactly as given, to a file in the test's directory."""

    def write(content: str | bytes, name: str = "input.dat") -> Path:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def shared() -> Path:
    """The public data sets and other programs' files, if they sit beside the repository."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "data").is_dir():
        pytest.skip("../shared is absent")
    return directory
