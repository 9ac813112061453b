import csv
import io
from dataclasses import replace

import pytest
from format_samples import (
    BRACKETS,
    DBN,
    KNOT,
    KNOT_FIELDS,
    SEQUENCE,
    assert_rejected,
    format_file,
    read_fields,
    read_named_sequences,
)

from knotfold_tool.io.reading import read_structures

DIALECTS = {
    "table": f"id\tsequence\tpairs\nknot\t{SEQUENCE}\t1-11,2-10,3-9,5-15,6-14\n",
    "table with a title, commas and pairs in any order": "My RNAs,,\n\nName,Sequence,Pairs\n"
    f'knot,{SEQUENCE},"15-5, 1-11, 2-10, 3-9, 6-14, 11-1"\n',
    "table of brackets": f"gene;sequence;structure\nknot;{SEQUENCE};{BRACKETS}\n",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\tsequence\tpairs\nx\tGAAAC\t1-6\n", "line 2 .*pair 1-6"),
        ("id\tsequence\tpairs\nx\tGAAAC\t05-Jan\n", "line 2 .*not '05-Jan'"),
        ("name\ti\tj\tsequence\nx\t2\t6\t\nx\t1\t7\tGGAAACC\n", "line 2 .*sorted"),
        ("name\ti\tj\tsequence\nx\t1\t7\tGGAAACC\nx\t2\t8\t\n", "line 3 .*position 8 is outside"),
        ("gene,rna\nx,GGAAACC\n", r"this is a table \(columns gene, rna\).*'sequence' column"),
    ],
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


@pytest.mark.parametrize("format", ["pairs", "table"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_tables_saved_as_csv(save, format, separator):
    resaved = io.StringIO()
    rows = csv.reader(format_file(format, KNOT).splitlines(), delimiter="\t")
    csv.writer(resaved, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert read_fields(save(resaved.getvalue())) == [KNOT_FIELDS]


def test_table_of_sequences(save):
    assert read_named_sequences(save("name,sequence\nx,GGGAAATCCC\n")) == [("x", "GGGAAAUCCC")]


@pytest.mark.parametrize(("column", "value"), [("pairs", "1-6,2-5"), ("structure", "((.&.))")])
def test_positions_do_not_count_strand_separators(save, column, value):
    assert read_fields(save(f"id\tsequence\t{column}\nx\tGGA&ACC\t{value}\n")) == [("x", "GGAACC", "((.&.))")]


@pytest.mark.parametrize("format", ["pairs", "table"])
def test_name_cannot_run_as_a_formula_or_add_a_column(format):
    text = format_file(format, replace(KNOT, name="=SUM(A1)\tx\ny"))
    header, *rows = (line.split("\t") for line in text.splitlines())
    assert {(row[0], len(row)) for row in rows} == {("'=SUM(A1) x y", len(header))}


@pytest.mark.parametrize(
    ("header", "description"),
    [
        ("name length pairs knotted_pairs knot_type expected_f1", "a prediction summary"),
        ("name position base paired_probability", "a table of paired probabilities"),
        ("name i j probability reference", "a table of probabilities"),
        ("name element type positions bases pairs sequence closing_pairs", "an annotation table"),
        ("name position base partner probability loop_type", "an annotation table"),
        ("by group records f1", "an evaluation table"),
    ],
)
def test_report_table_is_rejected_by_name(save, header, description):
    columns = header.split()
    row = ["x", "1", "G", "12", "0", "3", "GGGAAACCC", "1-9"][: len(columns)]
    assert_rejected(save("\t".join(columns) + "\n" + "\t".join(row) + "\n"), f"this is {description}")


def test_annotate_output_is_rejected_by_name(cli, save):
    assert_rejected(save(cli("annotate", save(DBN)).out), "this is an annotation table")


def test_shared_data_tables(shared):
    records = list(read_structures(shared / "data" / "test_shape.tsv.gz"))
    assert (len(records), sum(record.knot_type != "none" for record in records)) == (24, 12)
    assert all(record.source and record.reactivity.shape == (len(record.sequence),) for record in records)
    complexes = list(read_structures(shared / "data" / "test_complexes.tsv.gz"))
    assert (len(complexes), {len(record.strand_starts) for record in complexes}) == (64, {1})
