"""Output destinations and cleanup after a failure, tested through ``convert``."""

import gzip
import os
import signal
import subprocess
import sys
import time

import pytest
from format_samples import DBN

from knotfold_tool.io.reading import read_structures

COMMAND = [sys.executable, "-m", "knotfold_tool.cli", "convert"]


@pytest.fixture
def source(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(DBN).name


def list_directory(directory="."):
    return sorted(os.listdir(directory))


def test_dot_bracket_goes_to_standard_output_by_default(cli, source):
    assert cli("convert", source).out == DBN
    assert cli("convert", source, "--format", "fasta").out == ">knot\nGGGAGCAACCCAAGC\n"


def test_one_run_writes_several_formats(cli, source, tmp_path):
    result = cli(
        "convert", source, "-o", "a.ct", "-o", "a.dbn.gz", "--output-as", "nested-dbn", "b.dat",
        "--output-dir", "new/each", "--format", "bpseq", "--output-dir-as", "json", "json",
    )  # fmt: skip
    assert (result.status, result.out, result.err) == (0, "", "")
    assert "ENERGY" in (tmp_path / "a.ct").read_text()
    assert gzip.decompress((tmp_path / "a.dbn.gz").read_bytes()).decode() == DBN
    assert (tmp_path / "b.dat").read_text().endswith("\n(((.....)))....\n")
    assert (list_directory("new/each"), list_directory("json")) == (["knot.bpseq"], ["knot.json"])


def test_format_option_overrides_the_extension_of_a_single_output(cli, source, tmp_path):
    cli("convert", source, "-o", "a.ct", "--format", "dbn")
    assert (tmp_path / "a.ct").read_text() == DBN


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "a.dat"], "unknown extension"),
        (["--output-as", "ct", "./input.dat"], "is also an input"),
        (["-o", "link.ct"], "is also an input"),
        (["-o", "hard.ct"], "is also an input"),
        (["-o", "a.ct", "--output-as", "dbn", "./a.ct"], "two outputs would both go to"),
        (["-o", "-", "--output-as", "ct", "/dev/stdout"], "two outputs would both go to"),
        (["-o", "knot.dbn", "--output-dir", "."], "two outputs would both go to"),
        (["-o", "a.ct", "-o", "missing/a.ct"], "missing/a.ct: No such file"),
        (["--output-as", "ct", "."], "names a directory"),
        (["--output-dir", "input.dat"], "it is a file"),
    ],
)
def test_conflicting_outputs_are_rejected_before_writing(cli, source, tmp_path, options, message):
    os.symlink(source, "link.ct")
    os.link(source, "hard.ct")
    assert message in cli("convert", source, *options).error
    assert list_directory() == ["hard.ct", "input.dat", "link.ct"]
    assert (tmp_path / source).read_text() == DBN


def test_record_file_does_not_replace_the_input(cli, source, save):
    assert "is also an input" in cli("convert", save(DBN, "knot.dbn"), "--output-dir", ".").error


def test_failed_run_keeps_existing_outputs_and_creates_none(cli, source, save):
    old = save("old", "old.ct")
    save(DBN + ">bad\nGAC\n(..\n")
    assert "line 6" in cli("convert", source, "-o", old, "-o", "new.json", "--output-dir", "a/b").error
    assert (list_directory(), old.read_text()) == (["input.dat", "old.ct"], "old")


def test_link_is_followed_and_the_file_keeps_its_mode(cli, source, save, tmp_path):
    target = save("old", "target")
    target.chmod(0o640)
    (tmp_path / source).chmod(0o444)
    os.symlink("target", "link.dbn")
    assert cli("convert", source, "-o", "link.dbn").status == 0
    assert os.path.islink("link.dbn")
    assert (target.read_text(), target.stat().st_mode & 0o777) == (DBN, 0o640)


def test_output_directory_follows_links_and_keeps_modes(cli, source, save, tmp_path):
    save(DBN + DBN.replace("knot", "linked"))
    (tmp_path / "out").mkdir()
    existing, target = save("old", "out/knot.dbn"), save("old", "target")
    existing.chmod(0o600)
    target.chmod(0o640)
    os.symlink("../target", "out/linked.dbn")
    assert cli("convert", source, "--output-dir", "out").status == 0
    assert (list_directory("out"), os.path.islink("out/linked.dbn")) == (["knot.dbn", "linked.dbn"], True)
    assert (existing.read_text(), existing.stat().st_mode & 0o777) == (DBN, 0o600)
    assert (target.read_text(), target.stat().st_mode & 0o777) == (DBN.replace("knot", "linked"), 0o640)


@pytest.mark.parametrize(
    ("extension", "magic"),
    [("gz", b"\x1f\x8b"), ("bz2", b"BZh"), ("xz", b"\xfd7zXZ"), ("zst", b"\x28\xb5\x2f\xfd")],
)
def test_extension_selects_the_compression(cli, source, tmp_path, extension, magic):
    assert cli("convert", source, "-o", f"a.ct.{extension}").status == 0
    assert (tmp_path / f"a.ct.{extension}").read_bytes().startswith(magic)
    assert cli("convert", f"a.ct.{extension}", "--input-format", "ct").out == DBN


def test_named_pipe_is_written_directly(cli, source):
    os.mkfifo("pipe.dbn")
    with open(os.open("pipe.dbn", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert cli("convert", source, "-o", "pipe.dbn").status == 0
        assert pipe.read() == DBN


def test_output_directory_has_one_sanitized_file_name_per_record(cli, source, save):
    names = [
        "x/1-70",
        "a.1",
        "a.2",
        "../up",
        "same",
        "same_2",
        "same",
        "SAME",
        "Phé",
        "n" * 300,
        "次",
        "-rf",
        "nul",
    ]
    save("".join(DBN.replace("knot", name) for name in names))
    assert cli("convert", source, "--output-dir", "out").status == 0
    stems = [
        "x_1-70",
        "a.1",
        "a.2",
        "up",
        "same",
        "same_2",
        "same_3",
        "SAME_4",
        "Phe",
        "n" * 100,
        "record",
        "rf",
        "_nul",
    ]
    assert [next(read_structures(f"out/{stem}.dbn")).name for stem in stems] == names
    assert (list_directory(), len(list_directory("out"))) == (["input.dat", "out"], len(names))


def test_gzipped_standard_input_and_appending_to_standard_output(source, save):
    log = save("before\n", "log")
    with log.open("ab") as stream:
        subprocess.run(
            [*COMMAND, "-", "-o", "/dev/stdout"], input=gzip.compress(DBN.encode()), stdout=stream, check=True
        )
    assert log.read_text() == "before\n" + DBN


def test_closed_pipe_exits_without_a_message(source, save):
    save(DBN * 20_000)
    arguments = [*COMMAND, source, "-o", "-", "-o", "a.ct"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b">knot\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert list_directory() == ["input.dat"]


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_terminated_run_leaves_no_final_output(source, signal_number):
    with subprocess.Popen([*COMMAND, "-", "-o", "a.ct"], stdin=subprocess.PIPE) as process:
        while list_directory() == ["input.dat"] and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal_number)
        status = process.wait(timeout=120)
    remaining = set(list_directory()) - {"input.dat"}
    if signal_number == signal.SIGTERM:
        assert (status, remaining) == (143, set())
    else:
        assert [(name[0], name.rpartition(".")[2]) for name in remaining] == [(".", "partial")]
