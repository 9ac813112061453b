"""``predict`` and ``Predictor``: settings, evidence, ensembles, batches and threads."""

import itertools
import pickle
import shutil
import threading

import numpy as np
import pytest
from stem_model import HAIRPIN, KNOT, KNOT_FOLD, StemModel, random_rna

from knotfold_tool import Decoding, Evidence, InputError, Predictor, decode_probabilities, predict
from knotfold_tool.models.registry import load_model, resolve_model_path
from knotfold_tool.prediction.scheduler import MAX_BATCH_LENGTH

HAIRPIN_SHAPE = [2.0] + [0.1] * 15


def test_prediction_has_the_scores_of_its_pairs():
    result = predict(KNOT.lower().replace("u", "t"), model=StemModel(), lone_pairs=True)
    assert (result.name, result.sequence, result.dot_bracket) == ("seq1", KNOT, KNOT_FOLD)
    probabilities = 0.9 / (1 + np.diff(result.pairs).ravel() / 777)
    costs = 4.2 - np.log(probabilities / (1 - probabilities) * 0.995 / 0.005)
    assert result.probabilities == pytest.approx(probabilities, abs=2e-6)
    assert result.potential == pytest.approx(costs.sum(), abs=1e-3)
    assert result.confidence == pytest.approx(np.log(-costs.mean()), abs=1e-4)
    assert result.expected_f1 == pytest.approx(2 * probabilities.sum() / (12 + probabilities.sum()), abs=1e-5)
    assert (result.paired_probability > 0.8).tolist() == [symbol != "." for symbol in KNOT_FOLD]


@pytest.mark.parametrize("length", [1, 5, 4000, 5000])
@pytest.mark.parametrize("letter", "AN")
def test_sequence_without_pairs(letter, length):
    result = predict(letter * length, model=StemModel(), suboptimal=2)
    assert result.dot_bracket == "." * length
    assert (result.potential, result.confidence, result.suboptimal) == (0, None, ())


def test_settings_override_the_model_defaults():
    model = StemModel(decoder="nested", lambda_at_100=5.0, lambda_slope=1.0)
    assert predict("A" * 200, model=model).decoding == Decoding("nested", 6.0, "canonical", lone_pairs=False)
    assert predict(KNOT, model=model).knot_type == "none"
    assert predict(KNOT, model=model, decoder="flow").knot_type == "H"
    assert predict(KNOT, model=model, triples=True).decoding.decoder == "flow"
    assert len(predict(KNOT, model=model, penalty=9).pairs) == 0
    assert predict(HAIRPIN, model=model, min_hairpin=5).dot_bracket == "(((((......)))))"
    relaxed = predict(KNOT, model=model, pairs="any", lone_pairs=True).decoding
    assert (relaxed.pairs, relaxed.lone_pairs) == ("any", True)


@pytest.mark.parametrize(
    "settings",
    [{"threads": 0}, {"threads": 1.5}, {"max_span": 1}, {"memory": np.nan}, {"decoder": "x"}, {"pairs": "x"}],
)
def test_invalid_setting_is_named_before_any_fold(settings):
    with pytest.raises(InputError, match=f"`{next(iter(settings))}`"):
        Predictor(StemModel(), **settings)


def test_ensemble_averages_probabilities_references_and_penalties():
    empty_model = StemModel(lambda_at_100=3.0, reference=0.5, max_probability=0)
    single = predict(KNOT, model=StemModel(reference=0.1))
    averaged = predict(KNOT, model=[StemModel(reference=0.1), empty_model])
    assert averaged.pair_probabilities.values == pytest.approx(single.pair_probabilities.values / 2, abs=2e-6)
    assert averaged.pair_probabilities.reference == pytest.approx(0.25)
    assert averaged.decoding.penalty == pytest.approx(3.6)
    assert predict(KNOT, model=[StemModel(reference=0.1)] * 2).scores == pytest.approx(single.scores)


def test_evidence_keywords():
    assert predict(HAIRPIN, model=StemModel(), shape=HAIRPIN_SHAPE).dot_bracket == ".(((((....)))))."
    sequence_only = StemModel("paper", "knotfold")
    result = predict(HAIRPIN, model=sequence_only, constraints="x.....(..)......")
    assert result.dot_bracket == ".((((((..))))))."
    with pytest.raises(InputError, match="paper takes no SHAPE"):
        predict(HAIRPIN, model=sequence_only, shape=HAIRPIN_SHAPE)
    with pytest.raises(InputError, match="'seq1': there are 15 DMS reactivities for 16 bases"):
        predict(HAIRPIN, model=StemModel(), dms=HAIRPIN_SHAPE[1:])
    with pytest.raises(InputError, match="several RNAs"):
        predict([HAIRPIN], model=StemModel(), shape=HAIRPIN_SHAPE)


def test_minus_999_is_a_missing_reactivity():
    model = StemModel()
    predict(HAIRPIN, model=model, shape=[-999, *HAIRPIN_SHAPE[1:]])
    assert np.isnan(model.calls[0][1].shape).tolist() == [True] + [False] * 15


def test_energy_is_that_of_viennarna():
    vienna = pytest.importorskip("RNA")
    result = predict(HAIRPIN, model=StemModel(), energy=True, suboptimal=1)
    expected = vienna.energy_of_struct(HAIRPIN, result.dot_bracket)
    assert result.scores["free_energy"] == pytest.approx(expected, abs=0.01) and expected < 0
    assert result.suboptimal[0].scores["free_energy"] == 0
    assert "free_energy" not in predict(HAIRPIN, model=StemModel()).scores


def test_decode_probabilities_takes_a_matrix():
    matrix = predict(KNOT, model=StemModel()).pair_probabilities.matrix()
    assert decode_probabilities(KNOT, matrix).dot_bracket == KNOT_FOLD
    assert len(decode_probabilities(KNOT, matrix, reference=np.full(matrix.shape, 0.5)).pairs) == 0
    with pytest.raises(InputError, match=r"31.*16"):
        decode_probabilities(HAIRPIN, matrix)


def test_max_length_is_checked_before_any_fold():
    model = StemModel()
    with pytest.raises(InputError, match=r"'seq1': sequence length 500,001 exceeds `max_length` \(500,000\)"):
        predict("A" * 500_001, model=model)
    assert not model.calls


def test_only_a_single_long_rna_gives_the_model_threads():
    model = StemModel()
    predictor = Predictor(model, threads=3)
    for rnas in (["A" * 900], [KNOT], ["A" * 900] * 2):
        list(predictor.predict_many(rnas))
    assert [thread_count for *_, thread_count in model.calls] == [3, 1, 1, 1]


def test_short_records_are_batched_and_long_ones_are_not():
    model = StemModel()
    list(predict(["A" * 40] * 250 + ["A" * 800] * 2, model=model, threads=1))
    assert model.batch_sizes == [MAX_BATCH_LENGTH // 40] * 2 + [50, 1, 1]


def test_results_do_not_depend_on_neighbors_order_or_threads():
    model = StemModel(max_length=400)
    rnas = [random_rna(length, length) for length in (900, 1, 50, 700, 701, 300, *range(100, 200))]

    def fold_all(rnas, **settings):
        return [(each.dot_bracket, each.scores) for each in predict(rnas, model=model, **settings)]

    expected = [fold_all([rna], threads=1)[0] for rna in rnas]
    assert fold_all(rnas, threads=4) == expected
    assert fold_all(rnas[::-1], threads=2, memory=0) == expected[::-1]


@pytest.mark.parametrize("threads", [1, 3])
def test_infinite_input_is_streamed(threads):
    counter, thread_count = itertools.count(), threading.active_count()
    stream = predict((KNOT for _ in counter), model=StemModel(), threads=threads)
    assert [each.name for each in itertools.islice(stream, 300)] == [f"seq{n}" for n in range(1, 301)]
    stream.close()
    assert next(counter) < 5000 and threading.active_count() == thread_count


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("invalid", ["MEEPQSDPSVEPPLSQ", ("AAAAAAAA", Evidence(forced_paired=[0]))])
def test_records_before_an_invalid_one_are_yielded(invalid, threads):
    stream = predict([KNOT] * 40 + [invalid, KNOT], model=StemModel(), threads=threads)
    assert len(list(itertools.islice(stream, 40))) == 40
    with pytest.raises(InputError, match="record 'seq41'"):
        next(stream)


def test_pickled_predictor_keeps_its_settings_and_omits_the_weights(tmp_path, monkeypatch):
    shutil.copy(resolve_model_path("knotfold"), tmp_path / "own.onnx")
    monkeypatch.chdir(tmp_path)
    predictor = Predictor(["hybrid", "own.onnx"], decoder="nested", suboptimal=1, threads=1)
    content = pickle.dumps(predictor)
    monkeypatch.chdir(tmp_path.parent)
    expected, actual = predictor.predict(KNOT), pickle.loads(content).predict(KNOT)
    assert len(content) < 5000 and actual.decoding.decoder == "nested"
    assert (actual.dot_bracket, actual.scores) == (expected.dot_bracket, expected.scores)
    assert pickle.loads(pickle.dumps(actual)).suboptimal[0].scores == expected.suboptimal[0].scores


def test_predictor_with_a_loaded_model_can_be_pickled():
    predictor = Predictor(load_model("hybrid"), threads=1)
    assert pickle.loads(pickle.dumps(predictor)).predict(KNOT).scores == predictor.predict(KNOT).scores
