"""The script blocks of the Nextflow processes, run by bash as Nextflow would stage and run them."""

import os
import re
import subprocess
import sys
import textwrap
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = ROOT / "nextflow" / "modules" / "knotfold"
TEST_DATA = ROOT / "test-data"
CHUNKS = [TEST_DATA / f"chunk_{number}.fasta" for number in (1, 2)]


def read_module(module: str) -> str:
    return (MODULES / module / "main.nf").read_text()


def run_block(module: str, directory: Path, variables: dict[str, str], block="script") -> dict[str, Path]:
    """Substitute `variables` into a script block and run it in `directory`. Return the emitted files."""
    template = re.search(rf'{block}:.*?"""(.*?)"""', read_module(module), re.DOTALL)[1]
    script = re.sub(r"\\([\\$])|\$\{(.*?)\}", lambda match: match[1] or variables[match[2]], template)
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    directory.mkdir(exist_ok=True)
    subprocess.run(
        ["bash", "-ue", "-c", textwrap.dedent(script)],
        cwd=directory,
        env=os.environ | {"PATH": search_path},
        check=True,
    )
    outputs = re.findall(r"path[( ]'(.+?)'\)?, emit: (\w+)", read_module(module))
    return {name: file for glob, name in outputs for file in directory.iterdir() if fnmatch(file.name, glob)}


def stage_file(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)


def run_predict(directory: Path, cpus: int = 1, memory_option: str = "", **files: Path) -> dict[str, Path]:
    """Run KNOTFOLD_PREDICT on the path inputs `files`, with the `ext.args` of nextflow.config."""
    source = read_module("predict")
    staged_names = dict(re.findall(r"path\((\w+), stageAs: '(.+?)'\)", source))
    for name, file in files.items():
        stage_file(directory / staged_names[name], file)
    config = (ROOT / "nextflow" / "nextflow.config").read_text()
    args = re.search(r'ext\.args = \{ "(.*)" \}', config)[1].replace("${params.args}", "")
    variables = {"args": args, "prefix": directory.name, "task.cpus": str(cpus)}
    for variable, name, option in re.findall(r"def (\w+) = (\w+) \? '(.+?)' : ''", source):
        variables[variable] = option if name in files else ""
    return run_block("predict", directory, variables | {"memory_option": memory_option})


def run_merge(directory: Path, results: list[dict[str, Path]]) -> dict[str, Path]:
    for output, digits in re.findall(r"stageAs: '(\w+)/(\?+)'", read_module("merge")):
        for number, file in enumerate((result[output] for result in results if output in result), 1):
            stage_file(directory / output / f"{number:0{len(digits)}}", file)
    return run_block("merge", directory, {})


def read_first_column(table: Path) -> list[str]:
    return [line.split("\t")[0] for line in table.read_text().splitlines()]


@pytest.fixture(scope="module")
def chunk_results(tmp_path_factory):
    return [run_predict(tmp_path_factory.mktemp("chunk"), fasta=fasta) for fasta in CHUNKS]


def test_merged_chunks_equal_a_single_run(tmp_path, chunk_results):
    concatenated = tmp_path / "all.fasta"
    concatenated.write_text("".join(chunk.read_text() for chunk in CHUNKS))
    single = run_predict(tmp_path / "single", cpus=2, memory_option="--memory 0.5", fasta=concatenated)
    merged = run_merge(tmp_path / "merged", chunk_results)

    assert merged["dbn"].read_text() == single["dbn"].read_text()
    assert merged["summary"].read_text() == single["summary"].read_text()
    assert read_first_column(merged["summary"]) == ["name", "tRNA-Phe yeast", "MMTV_pseudoknot", "hairpin"]
    assert read_first_column(merged["skipped"]) == read_first_column(single["skipped"]) == ["name", "insulin"]


def test_merge_orders_chunks_numerically(tmp_path, chunk_results):
    merged = run_merge(tmp_path, [chunk_results[0]] * 9 + [chunk_results[1]])
    expected = ["name", *["tRNA-Phe yeast", "MMTV_pseudoknot"] * 9, "hairpin"]
    assert read_first_column(merged["summary"]) == expected


def test_merge_without_chunks_writes_empty_outputs(tmp_path):
    merged = run_merge(tmp_path, [])
    assert {name: file.read_text() for name, file in merged.items()} == {
        "dbn": "",
        "summary": "",
        "skipped": "",
    }


def test_merge_without_skipped_tables_keeps_the_other_outputs(tmp_path, chunk_results):
    merged = run_merge(tmp_path, [{name: chunk_results[1][name] for name in ("dbn", "summary")}])
    assert read_first_column(merged["summary"]) == ["name", "hairpin"]
    assert merged["skipped"].read_text() == ""


def test_stub_outputs_can_be_merged(tmp_path):
    stub_result = run_block("predict", tmp_path / "stub", {"prefix": "sample"}, "stub")
    assert stub_result.keys() == {"dbn", "summary"}
    assert run_merge(tmp_path / "merged", [stub_result]).keys() == {"dbn", "summary", "skipped"}


def test_probing_data_and_constraints_reach_the_prediction(tmp_path, save):
    fasta = save(">hairpin\nGGCAGCUCGGCGAAAGCCGAGCUGCC\n", "hairpin.fasta")
    constraints = save("xx" + "." * 24 + "\n", "constraints.txt")
    profile = TEST_DATA / "hairpin.shape"
    result = run_predict(tmp_path / "task", fasta=fasta, shape=profile, dms=profile, constraints=constraints)

    assert result["dbn"].read_text().splitlines()[2].startswith("..")
    summary = dict(
        zip(*(line.split("\t") for line in result["summary"].read_text().splitlines()), strict=True)
    )
    assert set(summary["evidence"].lower().split(",")) == {"shape", "dms", "constraints"}
