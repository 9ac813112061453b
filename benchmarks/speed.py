"""Rewrite the tables of docs/performance.md."""

import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median

import numpy as np
from common import (
    TOOL,
    TRNA,
    Rows,
    format_fasta,
    generate_random_sequence,
    parse_arguments,
    publish_table,
    read_data_set,
)
from timing import (
    Usage,
    describe_processor,
    measure_peer,
    measure_predict,
    measure_process,
    record_native_calls,
)

import knotfold_tool
from knotfold_tool.models.registry import resolve_model_path

OLIGO_COUNT, OLIGO_LENGTH = 12_000, 40
LONG_LENGTHS = (1500, 4500, 30_000)


@dataclass
class Benchmark:
    data_directory: Path
    work_directory: Path
    model: str

    def read_sequences(self, name: str) -> list[str]:
        return [record.sequence for record in read_data_set(self.data_directory, name)]

    def write_fasta(self, sequences: Iterable[str], name: str = "speed") -> Path:
        path = self.work_directory / f"{name}.fasta"
        path.write_text(format_fasta(sequences))
        return path

    def list_workloads(self) -> dict[str, tuple[list[str], int]]:
        """Return each workload's sequences, and the step at which ``RNA.fold`` samples them."""
        mrnas = self.read_sequences("test_mrna")
        starts = [(mrna, start) for mrna in mrnas for start in range(0, len(mrna) - OLIGO_LENGTH, 10)]
        oligos = [mrna[start : start + OLIGO_LENGTH] for mrna, start in starts[:OLIGO_COUNT]]
        return {
            f"{len(oligos):,} mRNA segments of {OLIGO_LENGTH} nt": (oligos, 1),
            "`test_bprna_new`": (self.read_sequences("test_bprna_new"), 4),
            "`test_pktest`": (self.read_sequences("test_pktest"), 4),
            "`test_mrna`": (mrnas, 8),
        }


def describe_environment(_: Benchmark) -> Rows:
    packages = "onnxruntime", "numba", "ViennaRNA", "pylinearfold"
    return [
        ["Processor", "Python", *packages],
        [describe_processor(), platform.python_version(), *map(version, packages)],
    ]


def compare_rnafold(benchmark: Benchmark) -> Rows:
    """Time the model on whole workloads, between two disjoint samples for ``RNA.fold``.

    The samples are systematic in order of length. Their time, less start-up, is scaled to the workload.
    """
    rows: Rows = [["Input", "Mean length", "`RNA.fold`", "knotfold-tool", "Relative speed"]]
    start_seconds = measure_peer("rnafold", benchmark.write_fasta(["GGGAAACCC"])).cpu_seconds
    for label, (sequences, step) in benchmark.list_workloads().items():
        sample = sorted(sequences, key=len)[step // 2 :: step]
        first_half, second_half = (benchmark.write_fasta(sample[k::2], f"sample{k}") for k in (0, 1))
        path = benchmark.write_fasta(sequences)
        sample_seconds = measure_peer("rnafold", first_half).cpu_seconds
        seconds = measure_predict(path, "--model", benchmark.model).cpu_seconds
        sample_seconds += measure_peer("rnafold", second_half).cpu_seconds - 2 * start_seconds
        rnafold_seconds = start_seconds + sample_seconds * len(sequences) / len(sample)
        cells = f"{seconds:.1f} s", f"{rnafold_seconds / seconds:.2f}×"
        rows.append([label, f"{np.mean(list(map(len, sequences))):.0f}", f"{rnafold_seconds:.1f} s", *cells])
    return rows


def generate_long_rna(length: int) -> str:
    return generate_random_sequence(length, np.random.default_rng(length))


def format_usage(usage: Usage) -> str:
    return f"{usage.cpu_seconds:.1f} s, {usage.peak_mebibytes:.0f} MiB"


def measure_long_rnas(benchmark: Benchmark) -> Rows:
    rows: Rows = [["Length", "knotfold-tool", "`RNA.fold`", "LinearFold"]]
    for length in LONG_LENGTHS:
        path = benchmark.write_fasta([generate_long_rna(length)])
        peer_cells = [
            format_usage(measure_peer(peer, path)) if length <= max_length else "not run"
            for peer, max_length in (("rnafold", 1500), ("linearfold", 4500))
        ]
        rows.append([f"{length:,} nt", format_usage(measure_predict(path)), *peer_cells])
    return rows


def measure_threads(benchmark: Benchmark) -> Rows:
    workloads = {
        "`test_pktest`, 1 in 4": benchmark.read_sequences("test_pktest")[::4],
        "`test_mrna`, 1 in 4": benchmark.read_sequences("test_mrna")[::4],
        "One random RNA of 3,000 nt": [generate_long_rna(3000)],
    }
    rows: Rows = [["Input", "One thread", "Two threads", "Speed-up"]]
    for label, sequences in workloads.items():
        seconds = []
        for thread_count in (1, 2):
            predictor = knotfold_tool.Predictor(threads=thread_count)
            predictor.predict(generate_long_rna(600))  # Loads the kernels and creates the sessions.
            start = time.perf_counter()
            list(predictor.predict_many(sequences))
            seconds.append(time.perf_counter() - start)
        rows.append([label, *(f"{value:.1f} s" for value in seconds), f"{seconds[0] / seconds[1]:.2f}×"])
    return rows


def measure_python_time(benchmark: Benchmark) -> Rows:
    predictor = knotfold_tool.Predictor(threads=1)
    rows: Rows = [["Input", "Per record", "In Python and NumPy"]]
    for label, (sequences, _) in benchmark.list_workloads().items():
        sample = sequences[::16]
        list(predictor.predict_many(sample))
        with record_native_calls() as durations:
            start = time.process_time()
            list(predictor.predict_many(sample))
            seconds = time.process_time() - start
        total, python = (1000 * value / len(sample) for value in (seconds, seconds - sum(durations)))
        rows.append([label, f"{total:.2f} ms", f"{python:.2f} ms ({python / total:.0%})"])
    return rows


def measure_first_run(path: Path) -> Usage:
    """Return the usage of ``predict`` in a copy of the package that has no compiled kernels."""
    package = Path(knotfold_tool.__file__).parent
    with tempfile.TemporaryDirectory() as directory:
        ignore = shutil.ignore_patterns("__pycache__", "onnx_models")
        shutil.copytree(package, Path(directory, package.name), ignore=ignore)
        measure_process(sys.executable, "-m", "compileall", "-q", directory)  # As pip does on installation.
        model = resolve_model_path("hybrid")
        variables = "PYTHONPATH", "KNOTFOLD_CACHE_DIR", "XDG_CACHE_HOME"
        environment = os.environ | dict.fromkeys(variables, directory)
        return measure_process(TOOL, "predict", path, "--model", model, environment=environment)


def measure_start_up(benchmark: Benchmark) -> Rows:
    path = benchmark.write_fasta([TRNA])
    commands = {
        "`--version`": ["--version"],
        "`convert`, one tRNA": ["convert", path, "--format", "ct"],
        "`predict`, one tRNA": ["predict", path],
    }
    rows: Rows = [["Command", "Time"]]
    for label, arguments in commands.items():
        seconds = median(measure_process(TOOL, *arguments).cpu_seconds for _ in range(3))
        rows.append([label, f"{seconds:.2f} s"])
    first_run = measure_first_run(path)
    cell = f"{first_run.cpu_seconds:.0f} s, in {first_run.wall_seconds:.0f} s of wall time"
    return [*rows, ["The same on the first run, which compiles", cell]]


def measure_commands_at_scale(benchmark: Benchmark, scale: int) -> dict[tuple[str, str], Usage]:
    """Return the usage by command and usual input, with that input multiplied by `scale`."""
    sequences, work = benchmark.read_sequences("test_bprna_new"), benchmark.work_directory
    one, five, fifty = (benchmark.write_fasta(sequences[: n * scale], f"first{n}") for n in (1, 5, 50))
    family_records = read_data_set(benchmark.data_directory, "train")
    trnas = [record.sequence for record in family_records if record.family == "RF00005"]
    family = benchmark.write_fasta(trnas[: 10 * scale], "family")
    genome = benchmark.write_fasta([benchmark.read_sequences("test_genomes")[0][: 1000 * scale]], "genome")
    structures, copy, table = work / "speed.dbn", work / "speed.ct", work / "speed.tsv"
    report, single_thread = work / "report.tsv", ("--threads", 1)
    predict = "predict", *single_thread
    commands = {
        ("predict --save-probabilities", "50 RNAs"): (
            *predict, fifty, "-o", structures, "--save-probabilities", table,
        ),
        ("predict --suboptimal 5 --energy", "50 RNAs"): (*predict, fifty, "--suboptimal", 5, "--energy"),
        ("predict --save-accessibility", "50 RNAs"): (*predict, fifty, "--save-accessibility", report),
        ("predict --circular", "5 RNAs"): (*predict, five, "--circular"),
        ("predict --save-tracks", "1 kb of a genome"): (*predict, genome, "--save-tracks", work / "tracks"),
        ("predict --model knotfold", "5 RNAs"): (*predict, five, "--model", "knotfold"),
        ("predict --model transufold", "1 RNA"): (*predict, one, "--model", "transufold"),
        ("consensus", "10 tRNAs"): ("consensus", *single_thread, family),
        ("sample -n 1000", "1 RNA"): ("sample", *single_thread, one, "-n", 1000, "--clusters", report),
        ("variants --all", "1 RNA"): ("variants", *single_thread, one, "--all"),
        ("decode", "50 RNAs"): ("decode", fifty, "--probabilities", table),
        ("convert", "50 RNAs"): ("convert", structures, "-o", copy),
        ("evaluate", "50 RNAs"): ("evaluate", structures, copy),
        ("annotate", "50 RNAs"): ("annotate", structures),
        ("draw", "1 RNA"): ("draw", structures, "--output-dir", work / "drawings", "--first", scale),
    }  # fmt: skip
    return {label: measure_process(TOOL, *arguments) for label, arguments in commands.items()}


def measure_commands(benchmark: Benchmark) -> Rows:
    usual, tenfold = (measure_commands_at_scale(benchmark, scale) for scale in (1, 10))
    rows = [[f"`{key[0]}`", key[1], format_usage(usual[key]), format_usage(tenfold[key])] for key in usual]
    return [["Command", "Input", "At that size", "At ten times that size"], *rows]


TABLES = {
    "environment": describe_environment,
    "rnafold": compare_rnafold,
    "start": measure_start_up,
    "python": measure_python_time,
    "long": measure_long_rnas,
    "commands": measure_commands,
    "threads": measure_threads,
}


def main() -> None:
    options = parse_arguments(__doc__, TABLES)
    measure_process(TOOL, "warmup")
    benchmark = Benchmark(options.data, options.work, options.model)
    for name in options.only:
        publish_table("performance.md", name, TABLES[name](benchmark))


if __name__ == "__main__":
    main()
