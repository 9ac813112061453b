"""The files of probing pipelines, as reactivity files and as the only input."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool import InputError, Structure, read_reactivities, read_sequences
from knotfold_tool.core.errors import InputWarning
from knotfold_tool.io.evidence.reactivity import select_embedded_profiles

NAN = np.nan
RNA = Structure("unrelated name", "GGACUCC")
RDAT = """RDAT_VERSION\t0.34
NAME\ta small RNA
SEQUENCE\tggACUcc
OFFSET\t-2
ANNOTATION\ttemperature:24C
ANNOTATION_DATA:1  \tmodifier:1M7\tchemical:MgCl2:0mM
ANNOTATION_DATA:2  \tmodifier:1M7\tchemical:MgCl2:10mM
ANNOTATION_DATA:3  \tmodifier:DMS
ANNOTATION_DATA:4  \tmodifier:CMCT
SEQPOS\t\tg0\tA1\tC2
REACTIVITY:1  \t 0.1\t 0.2\t 0.3
REACTIVITY:2  \t 1.1\t 1.2\t NaN
REACTIVITY:3  \t 2.1\t 2.2\t 2.3
REACTIVITY:4  \t 3.1\t 3.2\t 3.3
REACTIVITY_ERROR:1  \t 9\t 9\t 9
"""
OLD_RDAT = """RDAT_VERSION 0.22
NAME scan
SEQUENCE  GGACUCC
OFFSET 10
SEQPOS  14 13 12
ANNOTATION experimentType:MutateAndMap modifier:SHAPE
ANNOTATION_DATA   1   mutation:WT
ANNOTATION_DATA   2   mutation:A13U
ANNOTATION_DATA   3   mutation:C14X
AREA_PEAK   1   3 2 1
AREA_PEAK   2   6 5 4
AREA_PEAK   3   9 8 7
"""
LIBRARY_RDAT = """RDAT_VERSION\t0.34
NAME\tlibrary
SEQUENCE\tXXXXXXX
OFFSET\t0
ANNOTATION\tmodifier:1M7
ANNOTATION_DATA:1\tMAPseq:design_name:first design\tsequence:AAAAAAA
ANNOTATION_DATA:2\tMAPseq:design_name:second design\tsequence:GGACUCC
SEQPOS\tX1\tX2
REACTIVITY:1\t0.1\t0.2
REACTIVITY:2\t0.3\t0.4
"""
XML = """<?xml version="1.0" encoding="UTF-8"?>
<data reactive="{reactive}" tool="rf-norm">
\t<meta-data><probe>{probe}</probe></meta-data>
\t<transcript id="tx1" length="7">
\t\t<sequence>
\t\t\tGGAC
\t\t\tTCC
\t\t</sequence>
\t\t<reactivity>
\t\t\tNaN,NaN,0.5,0.1,
\t\t\tNaN,0.2,0.3
\t\t</reactivity>
\t</transcript>
</data>
"""
SHAPEMAPPER = (
    "Nucleotide\tSequence\tModified_rate\tReactivity_profile\tStd_err\tHQ_profile\tNorm_profile\n"
    + "".join(
        f"{position}\t{base}\t0.03\t0.02\t0.001\t0.01\t{position / 10}\n"
        for position, base in enumerate("gGACUCc", 1)
    )
)
MAP = "".join(f"{position}\t{position / 10}\t0.01\t{base}\n" for position, base in enumerate("GGACTCC", 1))


def read_embedded(path, side_data=None, **options):
    return [select_embedded_profiles(record, side_data or {}, **options) for record in read_sequences(path)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"profile": 1}, [0.1, 0.2, 0.3]),
        ({"profile": "10mm"}, [1.1, 1.2, NAN]),
        ({"reagent": "dms"}, [2.1, 2.2, 2.3]),
        ({"reagent": "shape", "profile": ["2", "DMS"]}, [1.1, 1.2, NAN]),
    ],
)
def test_rdat_profile_selection(save, options, expected):
    np.testing.assert_equal(
        read_reactivities(save(RDAT), **options).get(RNA), [NAN, *expected, NAN, NAN, NAN]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"3 profiles .*`profile`.* 1 \('1M7 chemical:MgCl2:0mM'\), 2 \(.*\), 3 \('DMS'\)$"),
        ({"reagent": "shape"}, "2 profiles"),
        ({"profile": "NAI"}, "`profile` 'NAI' matches none of 1"),
        ({"profile": 4}, r"expected SHAPE or DMS data, found 4 \('CMCT'\)"),
        ({"profile": 3, "reagent": "shape"}, "expected SHAPE data.*give this file as `dms`"),
    ],
)
def test_an_ambiguous_or_wrong_profile_is_an_error(save, options, message):
    with pytest.raises(InputError, match=message):
        read_reactivities(save(RDAT), **options).get(RNA)
    with pytest.raises(InputError, match=message):
        read_embedded(save(RDAT), **options)


def test_rdat_as_the_only_input_can_give_both_reagents(save):
    (record,) = read_embedded(save(RDAT), profile=[1, 3])
    assert (record.name, record.sequence) == ("a small RNA", RNA.sequence)
    assert (record.evidence.shape[1], record.evidence.dms[1]) == (0.1, 2.1)


def test_rdat_mutants_are_records_of_their_own(save):
    wild_type, mutant = read_embedded(save(OLD_RDAT))
    assert (wild_type.name, mutant.name, mutant.sequence) == ("scan", "scan A13U", "GGUCUCC")
    assert (wild_type.evidence.shape[1:4].tolist(), mutant.evidence.shape[1:4].tolist()) == (
        [1, 2, 3],
        [4, 5, 6],
    )


def test_rdat_library_rows_match_by_sequence(save):
    assert [record.name for record in read_embedded(save(LIBRARY_RDAT))] == ["first design", "second design"]
    assert read_reactivities(save(LIBRARY_RDAT)).get(RNA)[:2].tolist() == [0.3, 0.4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RDAT.replace("OFFSET\t-2", "OFFSET\t-3"), "line 10.*SEQPOS g0 is A in the sequence with OFFSET -3"),
        (RDAT.replace("\t 0.3", ""), "line 11.*2 reactivities for 3 positions"),
        (RDAT[: RDAT.index("REACTIVITY")], "no REACTIVITY line"),
        (XML[:-30], "malformed or truncated"),
        (XML.replace("0.2,", ""), "line 4.*6 reactivities for 7 nucleotides"),
        (XML.replace("reactivity>", "shannon>"), "has no <reactivity>"),
    ],
)
def test_damaged_files(save, content, message):
    with pytest.raises(InputError, match=message):
        read_reactivities(save(content.replace("{reactive}", "N")), profile=1).get(RNA)


@pytest.mark.parametrize(
    ("reactive", "probe", "reagent", "other"),
    [("AC", "", "dms", "shape"), ("ACGT", "DMS", "dms", "shape"), ("ACGT", "2A3", "shape", "dms")],
)
def test_the_reagent_of_xml_is_used_and_checked(save, reactive, probe, reagent, other):
    path = save(XML.format(reactive=reactive, probe=probe))
    (record,) = read_embedded(path)
    np.testing.assert_equal(getattr(record.evidence, reagent), [NAN, NAN, 0.5, 0.1, NAN, 0.2, 0.3])
    assert (record.name, getattr(record.evidence, other)) == ("tx1", None)
    with pytest.raises(InputError, match=f"give this file as `{reagent}`"):
        read_reactivities(path, reagent=other).get(RNA)


def test_shapemapper_profile_uses_the_normalized_column_without_primer_sites(save):
    path = save(SHAPEMAPPER, "run_profile.txt")
    np.testing.assert_equal(read_reactivities(path).get(RNA), [NAN, 0.2, 0.3, 0.4, 0.5, 0.6, NAN])
    assert read_reactivities(path, profile="modified_rate").get(RNA)[1] == 0.03
    with pytest.warns(InputWarning, match="does not name its reagent"):
        (record,) = read_embedded(path)
    assert (record.name, record.sequence, record.evidence.shape[1]) == ("run_profile", RNA.sequence, 0.2)
    assert read_embedded(path, reagent="dms")[0].evidence.shape is None


def test_a_side_file_replaces_or_joins_the_embedded_profile(save):
    path, other = save(MAP), np.arange(7.0)
    own = read_reactivities(path).get(RNA)
    assert read_embedded(path, {"shape": other})[0].evidence is None
    assert read_embedded(path, {"dms": own})[0].evidence is None
    np.testing.assert_equal(read_embedded(path, {"dms": other})[0].evidence.shape, own)


@pytest.mark.parametrize("content", ["1 G 0.5\n3 A 0.1\n", "variableStep chrom=x\n1 0.5\n", "x 0 1 0.5\n"])
def test_a_file_without_its_whole_sequence_cannot_be_the_only_input(save, content):
    with pytest.raises(InputError, match="give the sequence as the input"):
        read_embedded(save(content))


@pytest.mark.parametrize(
    "content",
    [
        "pos,apo,holo\n1,0.1,0.7\n",
        "pos,condition,reactivity\n1,apo,0.1\n1,holo,0.7\n",
        'track name="apo"\nx 0 1 0.1\ntrack name="holo"\nx 0 1 0.7\n',
    ],
)
def test_conditions_are_profiles(save, content):
    record = Structure("x", "G")
    assert read_reactivities(save(content), profile="holo").get(record).tolist() == [0.7]
    with pytest.raises(InputError, match=r"1 \('apo.*2 \('holo"):
        read_reactivities(save(content)).get(record)


def test_the_files_of_a_directory_match_by_name_or_sequence(save, tmp_path):
    save(MAP, "run_1.map")
    save("1 0.9\n", "short.shape")
    index = read_reactivities(tmp_path)
    assert (index.get(Structure("short", "AC"))[0], index.get(RNA)[0]) == (0.9, 0.1)


@given(
    st.permutations(["position", "base", "reactivity", "name", "stderr", "depth"]), st.sampled_from("\t,; ")
)
def test_columns_may_have_any_order(save, columns, separator):
    rows = [
        {
            "position": index + 1,
            "base": base,
            "reactivity": index / 4,
            "name": "x",
            "stderr": 0.5,
            "depth": 99,
        }
        for index, base in enumerate(RNA.sequence)
    ]
    lines = [columns, *([str(row[column]) for column in columns] for row in rows)]
    (record,) = read_embedded(save("\n".join(map(separator.join, lines))), reagent="shape")
    assert (record.name, record.sequence) == ("x", RNA.sequence)
    assert record.evidence.shape.tolist() == [index / 4 for index in range(7)]


def test_real_files(shared):
    directory = shared / "probing"
    for name, expected in json.loads((directory / "expected.json").read_text()).items():
        (record,) = read_sequences(directory / f"{name}.fasta")
        values = read_reactivities(directory / name, reagent="shape").get(record)
        assert (len(values), np.isfinite(values).sum()) == (expected["length"], expected["finite_count"]), (
            name
        )
        for position, value in expected["values_by_position"].items():
            assert values[int(position) - 1] == value, name
        if not name.startswith("derived"):
            (embedded,) = read_embedded(directory / name, reagent="shape")
            assert embedded.sequence == record.sequence
            np.testing.assert_equal(embedded.evidence.shape, values)
