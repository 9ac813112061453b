"""`train` and `export`, on a few synthetic families."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from hairpin_data import compute_raw_scores, create_hairpin

from knotfold_tool import accuracy, load_model, predict, write_structures
from knotfold_tool.training.data.batches import collate_samples
from knotfold_tool.training.data.corpus import Record
from knotfold_tool.training.recipes import RECIPES
from knotfold_tool.training.stage_weights import read_exported_stages, read_stage, write_stage

SMALL_HYBRID = ["width=32", "layout=FAP", "rounds=1"]


def format_settings(settings):
    return [word for setting in settings for word in ("--set", setting)]


def test_train_export_predict_and_continue(cli, save, table, tmp_path):
    run, model, hairpin = tmp_path / "run", tmp_path / "mine.onnx", create_hairpin(100)
    values = ",".join("0.1" if symbol in "()" else "0.9" for symbol in hairpin.dot_bracket)
    profiles = save(f"sequence\treactivity\treagent\n{hairpin.sequence}\t{values}\t1M7\n", "profiles.tsv")
    train = ["train", table, "--minutes", "0.03", "--threads", "1", "--validate", table]
    first = [*train, "-o", run, "--mrna", table, "--reactivity", profiles, *format_settings(SMALL_HYBRID)]
    assert "finished training run" in cli("export", tmp_path, "-o", model).error
    assert cli(*first).status == 0
    assert cli(*first).err.count("already trained") == 4
    assert cli("export", run, "-o", model, "--validate", table).status == 0
    info = load_model(model).info
    assert (info.name, info.format_version, len(info.calibration)) == ("mine", 4, 9)
    assert info.training["refiner"]["data"] == ["hairpins.tsv", "hairpins.tsv", "profiles.tsv"]
    assert accuracy(predict(hairpin.sequence, model=model), hairpin).f1 > 0.8

    write_structures([create_hairpin(0)], excluded := tmp_path / "excluded.tsv", "table")
    options = [
        "--start-from",
        model,
        "--stage",
        "specialist",
        "--rate",
        "0.25",
        "--exclude-families",
        excluded,
    ]
    assert cli(*train, "-o", tmp_path / "more", *options).status == 0
    provenance = read_stage(tmp_path / "more", "specialist").provenance
    assert provenance["settings"]["width"] == 32 and provenance["continued_from"]["samples"] > 0
    assert (provenance["records"], provenance["rate"]) == (55, 0.25 * RECIPES["specialist"].rate)
    initial_refiner = read_stage(tmp_path / "more", "refiner")
    assert initial_refiner.provenance == info.training["refiner"]
    continued = tmp_path / "continued.onnx"
    assert cli("export", tmp_path / "more", "-o", continued, "--calibration-from", model).status == 0
    assert load_model(continued).info.calibration == info.calibration


@pytest.mark.parametrize(
    ("model", "settings"),
    [("knotfold", ["width=128", "layers=1"]), ("transufold", ["width=4", "vit_width=0"])],
)
@torch.no_grad()
def test_float32_export_equals_the_trained_network(cli, table, tmp_path, model, settings):
    run, path, hairpin = tmp_path / "run", tmp_path / "mine.onnx", create_hairpin(0)
    with torch.enable_grad():
        result = cli(
            "train", table, "--model", model, "-o", run, "--minutes", "0.005", *format_settings(settings)
        )
    assert result.status == 0 and cli("export", run, "-o", path, "--float32").status == 0
    assert onnx.TensorProto.INT8 not in {tensor.data_type for tensor in onnx.load(path).graph.initializer}
    pairs, actual = compute_raw_scores(load_model(path), hairpin)
    network = read_stage(run, model).build_network(model)
    batch = collate_samples([(Record.from_structure(hairpin).sample, "")], 32, {})
    expected = network.compute_probabilities(batch)[0].numpy()[tuple(pairs.T)]
    assert len(expected) > 10
    np.testing.assert_allclose(actual, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "depth=3"], "no setting depth"),
        (["--set", "width=wide"], "NAME=NUMBER"),
        (["--set", "width=30", "--stage", "specialist"], "multiple of 8"),
        (["--stage", "gate"], "no stage gate"),
        (["--stage", "refiner"], "has not been trained"),
        (["--start-from", "knotfold"], "is not a hybrid model"),
    ],
)
def test_bad_options_get_one_line(cli, table, tmp_path, options, message):
    assert message in cli("train", table, "-o", tmp_path / "run", *options).error


def test_run_directory_of_format_2_is_exported(cli, tmp_path):
    original = Path(__file__).parents[1] / "model_files" / "format2-hybrid.onnx"
    for name, stage in read_exported_stages(original).items():
        stage.weights.pop("probing", None)
        write_stage(tmp_path, name, stage)
    assert cli("export", tmp_path, "-o", tmp_path / "mine.onnx").status == 0
    model, hairpin = load_model(tmp_path / "mine.onnx"), create_hairpin(0)
    assert model.info.rules == load_model(original).info.rules
    actual, expected = (each.probabilities(hairpin.sequence) for each in (model, load_model(original)))
    np.testing.assert_allclose(
        actual.get_values(hairpin.pairs), expected.get_values(hairpin.pairs), atol=0.05
    )


def test_one_record_without_a_family_is_enough_to_train_on(cli, save, tmp_path):
    record = save(">a\nGGGGAAAACCCC\n((((....))))\n", "one.dbn")
    assert cli("train", record, "-o", tmp_path, "--minutes", "0.001", "--set", "width=8").status == 0
    assert read_stage(tmp_path, "refiner").provenance["samples"] > 0
