import pytest
from format_samples import (
    BPSEQ,
    BPSEQ_ROWS,
    BRACKETS,
    KNOT_FIELDS,
    SEQUENCE,
    assert_rejected,
    format_rows,
    read_fields,
)

DIALECTS = {
    "bpseq": BPSEQ,
    "bpseq with a lone comment": f"# knot\n{BPSEQ_ROWS}",
    "bpseq with a FASTA header": f">knot\n{BPSEQ_ROWS}",
    "bpseq with a preamble": f"Filename: knot.bpseq\nOrganism: none\nAccession Number: 1\n{BPSEQ_ROWS}",
    "bpseq with column names": f"#Name: knot\nposition base partner\n{BPSEQ_ROWS}",
    "bpseq with semicolons": "#Name: knot;;\n" + BPSEQ_ROWS.replace(" ", ";"),
    "bpseq with decimal points": "#Name: knot\n" + format_rows("{i}.0 {base} {j}.0"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BPSEQ.replace("11 C 1", "11 C 2"), "line 2 .*base 1 pairs with 11, but base 11 pairs with 2"),
        (BPSEQ.replace("4 A 0", "4 A 4"), "line 5 .*base 4 pairs with itself"),
        (BPSEQ.replace("4 A 0", "4 A 16"), "line 5 .*base 4 pairs with 16.*from 1 to 15"),
        (BPSEQ.replace("4 A 0\n", ""), "line 5 .*expected the row of base 4"),
        (BPSEQ.replace("4 A 0", "4 A x"), "line 5 .*'4 A x' is not a whole row"),
        (BPSEQ + "16 A", "line 17 .*'16 A' is not a whole row"),
        (format_rows("{i} {base} {j}", 100), "line 1.*numbered from 101"),
    ],
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


def test_record_without_a_name_is_named_after_its_file(save):
    assert read_fields(save(BPSEQ_ROWS, "5S.v2.bpseq")) == [("5S.v2", SEQUENCE, BRACKETS)]
