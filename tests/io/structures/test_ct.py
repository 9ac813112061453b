from dataclasses import replace

import pytest
from format_samples import (
    CT,
    CT_PATTERN,
    CT_ROWS,
    KNOT,
    KNOT_FIELDS,
    assert_rejected,
    format_file,
    format_rows,
    read_fields,
)

from knotfold_tool.core.structure import Structure
from knotfold_tool.io.reading import read_sequences, read_structures

DIALECTS = {
    "ct": CT,
    "ct with an energy": f"  15  ENERGY = -3.2  knot\n{CT_ROWS}",
    "ct with two energies": f"15 dG = -3.2 [initially -3.5] knot\n{CT_ROWS}",
    "ct with comments and a quoted title": f"# a database\n# 2 strands? no\n15 Energy = 0 'knot'\n{CT_ROWS}",
    "ct with a preamble": f"Filename: k.ct\nOrganism: none\n\n{CT}",
    "ct with double tabs": "15\t\tknot\t\ta program\n\n" + CT_ROWS.replace(" ", "\t\t"),
    "ct with five columns": "15 knot\n" + format_rows("{i} {base} {previous} {next} {j}"),
    "ct with stacking columns": "15 knot\n" + format_rows("{i} {base} {previous} {next} {j} {i} 0 0"),
    "ct with commas": "15,knot,,,,\n" + CT_ROWS.replace(" ", ","),
    "ct with quoted cells": '"15";"knot"\n' + format_rows('"{i}";"{base}";"{previous}";"{next}";"{j}";"{i}"'),
    "ct numbered from 101": "15 knot\n" + format_rows(CT_PATTERN, 100),
    "ct numbered from 3": "15 knot\n" + format_rows(CT_PATTERN, 2),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CT.replace("15 knot", "16 knot"), "line 1 .*16 bases, but 15 rows"),
        (
            CT.replace("15 knot", "9" * 5000 + " knot"),
            "line 1 .*the length in the header.*exceeds `max_length`",
        ),
        (CT.replace("4 A 3 5 0 4", "4 A 3 5 " + "9" * 5000), "line 5 .*is not a whole row"),
        (CT.replace("4 A 3 5 0 4", "4 A 3 5 -1 4"), "line 5 .*is not a whole row"),
        (format_rows(CT_PATTERN, 100), "line 1.*numbered from 101"),
        ("15 knot\n" + format_rows(CT_PATTERN, 100).replace("102 111", "102 11"), "line 2 .*from 101 to 115"),
    ],
    ids=range(6),
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


def split_lines(structure):
    return [" ".join(line.split()) for line in format_file("ct", structure).splitlines()]


def test_sections_with_their_own_numbering_are_separate_records(save):
    text = "".join("15 knot\n" + format_rows(CT_PATTERN, offset) for offset in (100, 115, 40, 0))
    assert read_fields(save(text)) == [KNOT_FIELDS] * 4


def test_header_has_the_energy_field_that_galaxy_requires_but_no_other_score():
    structure = Structure("rna", "GAC", [(0, 2)], scores={"potential": -7.5})
    assert split_lines(structure) == [
        "3 ENERGY = 0 [not computed] rna",
        "1 G 0 2 3 1",
        "2 A 1 3 0 2",
        "3 C 2 0 1 3",
    ]


@pytest.mark.parametrize(
    ("free_energy", "text"), [(-123.4, "-123.40"), (-12345.67, "-12345.67"), (0.0, "0.00")]
)
def test_free_energy_round_trips_in_the_header(save, free_energy, text):
    structure = replace(KNOT, scores={"free_energy": free_energy})
    assert split_lines(structure)[0] == f"15 ENERGY = {text} knot"
    assert next(read_structures(save(format_file("ct", structure)))).scores == structure.scores


def test_placeholder_energy_is_not_a_score(save):
    assert next(read_structures(save(format_file("ct", KNOT)))).scores == {}


def test_strand_ends_link_to_zero(save):
    structure = Structure("duplex", "GG&CC", [(0, 3), (1, 2)])
    assert split_lines(structure)[1:] == ["1 G 0 2 4 1", "2 G 1 0 3 2", "3 C 0 4 2 3", "4 C 3 0 1 4"]
    assert next(read_sequences(save(format_file("ct", structure)))).strand_starts == (2,)


def test_ends_of_a_circle_link_to_each_other(save):
    structure = Structure("circle", "GAC", circular=True)
    assert split_lines(structure)[1:] == ["1 G 3 2 0 1", "2 A 1 3 0 2", "3 C 2 1 0 3"]
    assert next(read_sequences(save(format_file("ct", structure)))).circular
    assert not next(read_sequences(save(CT))).circular
