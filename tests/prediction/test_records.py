"""The Python objects that ``predict`` accepts, and those that it refuses."""

import io
from pathlib import Path

import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from stem_model import HAIRPIN, HAIRPIN_FOLD, KNOT, KNOT_FOLD, StemModel

from knotfold_tool import Evidence, InputError, Predictor, Structure, predict, to_dataframe
from knotfold_tool.core.sequence_record import SequenceRecord

MODEL = StemModel()


def test_biopython_objects_mappings_and_iterators():
    record = SeqRecord(Seq(HAIRPIN), id="a", description="a hairpin")
    assert predict(record, model=MODEL).name == "a hairpin"
    assert predict(Seq(HAIRPIN), model=MODEL).dot_bracket == HAIRPIN_FOLD
    results = predict(iter([record, KNOT, SeqRecord(Seq(KNOT), id="b"), SeqRecord(Seq(KNOT))]), model=MODEL)
    assert [result.name for result in results] == ["a hairpin", "seq2", "b", "seq4"]
    assert [result.name for result in predict({"one": KNOT, 2: KNOT}, model=MODEL)] == ["one", "2"]
    assert list(predict([], model=MODEL)) == []
    with pytest.raises(TypeError, match="rna, evidence"):
        list(predict([("name", KNOT)], model=MODEL))


def test_structure_keeps_its_strands_and_circularity():
    assert predict(Structure("x", "GGCGCG&CGCGCC"), model=MODEL).strand_starts == (6,)
    assert predict(Structure("x", HAIRPIN, circular=True), model=MODEL).circular


def test_evidence_in_a_record_is_merged_with_the_argument():
    record = SequenceRecord("x", HAIRPIN, evidence=Evidence(forced_unpaired=[0]))
    assert predict(record, model=MODEL).dot_bracket == ".(((((....)))))."
    assert predict(record, model=MODEL, constraints=".x" + "." * 14).dot_bracket == "..((((....)))).."


@pytest.mark.parametrize(
    "value", ["data.txt", "rnas.fasta", "a.ct", "/data/rna", "my run/rna.fa.gz", "DATA.CSV", Path("rna")]
)
def test_file_name_is_not_folded(value):
    for argument in (value, [value]):
        with pytest.raises(InputError, match=r"read_sequences\(path\)"):
            list(predict(argument, model=MODEL))


def test_existing_file_without_an_extension_is_not_folded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mrna").touch()
    with pytest.raises(InputError, match="'mrna' is a file name"):
        predict("mrna", model=MODEL)


@pytest.mark.parametrize(("text", "expected"), [("ggg..aaa.ccc", "GGGAAACCC"), ("GGN.RY-CC.", "GGNRYCC")])
def test_gapped_sequence_is_not_a_file_name(text, expected):
    assert predict(text, model=MODEL).sequence == expected


@pytest.mark.parametrize("value", [None, 7, b"ACGU", io.StringIO(">x\nACGU\n")])
def test_other_types_are_refused_at_once(value):
    with pytest.raises(InputError, match="expected"):
        predict(value, model=MODEL)


def test_predict_many_refuses_a_string():
    with pytest.raises(InputError, match="not a single RNA"):
        Predictor(MODEL).predict_many(KNOT)


def test_alignment_rows_give_one_message_about_consensus(caplog):
    list(predict([KNOT, KNOT, KNOT + "-"], model=MODEL))
    assert not caplog.messages
    list(predict([KNOT + "-", "." + KNOT], model=MODEL))
    [message] = caplog.messages
    assert "consensus" in message


@pytest.mark.parametrize("column", ["seq", "rna"])
def test_dataframe_is_refused_and_its_column_keeps_the_index(column):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({column: [KNOT, HAIRPIN]}, index=["seq", 7])
    with pytest.raises(InputError, match="not a DataFrame; pass one column"):
        predict(table, model=MODEL)
    results = predict(table[column], model=MODEL)
    assert results.index.equals(table.index) and results[7].name == "7"
    assert table.join(to_dataframe(results)).dot_bracket.tolist() == [KNOT_FOLD, HAIRPIN_FOLD]
    with pytest.raises(InputError, match=r"record 'missing'.*not float"):
        predict(pandas.Series({"present": KNOT, "missing": float("nan")}), model=MODEL)


def test_to_dataframe_has_one_typed_row_per_structure():
    pandas = pytest.importorskip("pandas")
    table = to_dataframe(predict(pandas.Series({"x": HAIRPIN, "y": "AAAA"}), model=MODEL, suboptimal=1))
    assert table.index.tolist() == ["x", "x", "y"] and table["rank"].tolist() == [1, 2, 1]
    assert table.pairs.tolist() == [6, 0, 0] and table.confidence.isna().tolist() == [False, True, True]
    assert to_dataframe(predict(KNOT, model=MODEL)).knot_type.tolist() == ["H"]
    assert list(to_dataframe([]).columns) == list(table.columns)
