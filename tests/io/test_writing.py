"""Round trips that are common to the writers of all formats."""

from dataclasses import replace

import numpy as np
import pytest
from format_samples import KNOT
from hypothesis import given
from hypothesis import strategies as st
from random_structures import structures

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.structure import Structure
from knotfold_tool.io.reading import read_structures
from knotfold_tool.io.writing import Destination, open_writer, write_structures

WITH_TRIPLES = ["pairs", "table", "json"]
WITHOUT_TRIPLES = ["dbn", "ct", "bpseq", "stockholm"]


def write_and_read(records, directory, format):
    write_structures(records, directory / "out.dat", format)
    return list(read_structures(directory / "out.dat", need_pairs=format != "fasta"))


def list_fields(records):
    return [(record.name, record.sequence, record.strand_starts, record.pairs.tolist()) for record in records]


@pytest.mark.parametrize("format", WITH_TRIPLES + WITHOUT_TRIPLES)
@given(data=st.data())
def test_random_structures_round_trip(tmp_path, format, data):
    records = data.draw(st.lists(structures(triples=format in WITH_TRIPLES), min_size=1, max_size=3))
    assert list_fields(write_and_read(records, tmp_path, format)) == list_fields(records)


@pytest.mark.parametrize("format", [*WITH_TRIPLES, "dbn", "ct", "fasta"])
@given(record=structures(), boundaries=st.sets(st.integers(1, 30), max_size=4))
def test_strands_round_trip(tmp_path, format, record, boundaries):
    starts = tuple(sorted(start for start in boundaries if start < len(record.sequence)))
    record = replace(record, strand_starts=starts, pairs=[] if format == "fasta" else record.pairs)
    assert list_fields(write_and_read([record] * 2, tmp_path, format)) == list_fields([record] * 2)


@pytest.mark.parametrize("format", ["bpseq", "stockholm"])
def test_format_without_strands_warns_once(tmp_path, caplog, format):
    records = write_and_read([replace(KNOT, strand_starts=(7,))] * 2, tmp_path, format)
    assert list_fields(records) == list_fields([KNOT] * 2)
    assert [message.startswith(f"{format} cannot mark strands") for message in caplog.messages] == [True]


@pytest.mark.parametrize("format", [*WITH_TRIPLES, *WITHOUT_TRIPLES, "fasta"])
def test_special_characters_in_names_round_trip(tmp_path, format):
    names = [
        "x/1-70",
        "../up",
        "Phé 5′",
        "n" * 300,
        "=1+1",
        "-5",
        'a "b" c',
        "12 A 3",
        "a,sequence",
        "a;b;",
        "@x",
    ]
    for name in [*names, "seq", "GGGAAACCCAAA"]:
        records = write_and_read([replace(KNOT, name=name)] * 2, tmp_path, format)
        assert [record.name for record in records] == [name] * 2


@pytest.mark.parametrize("format", WITH_TRIPLES)
def test_probabilities_round_trip(tmp_path, format):
    (record,) = write_and_read([replace(KNOT, probabilities=np.linspace(0.2, 1, 5))], tmp_path, format)
    assert record.probabilities == pytest.approx(np.linspace(0.2, 1, 5))


@pytest.mark.parametrize("format", WITHOUT_TRIPLES)
def test_triples_are_an_error_where_the_format_cannot_store_them(tmp_path, format):
    triple = Structure("t", "GAAACAC", [(0, 4), (0, 6)])
    with pytest.raises(InputError, match=r"base 1 of 't' has more than one partner.*pairs, table and json"):
        write_structures([KNOT, triple], tmp_path / "out", format)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("with_energy", "scores", "suffix"),
    [(True, {"free_energy": -1.2}, " ( -1.20)"), (True, {}, ""), (False, {"free_energy": -1.2}, "")],
)
def test_dot_bracket_has_the_free_energy_only_on_request(tmp_path, with_energy, scores, suffix):
    path = tmp_path / "knot.dbn"
    with open_writer([Destination(path, "dbn", with_energy=with_energy)]) as writer:
        writer.write(replace(KNOT, scores=scores))
    assert path.read_text().splitlines()[2] == KNOT.dot_bracket + suffix
    assert next(read_structures(path)).dot_bracket == KNOT.dot_bracket
