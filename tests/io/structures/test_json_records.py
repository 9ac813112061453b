import json
from dataclasses import replace

import numpy as np
import pytest
from format_samples import (
    KNOT,
    KNOT_FIELDS,
    assert_rejected,
    format_file,
    read_fields,
)

from knotfold_tool.io.reading import read_structures

JSON = format_file("json", KNOT)
DIALECTS = {
    "indented json": json.dumps(json.loads(JSON), indent=2),
    "json on one line": json.dumps(json.loads(JSON)),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(save, dialect):
    assert read_fields(save(DIALECTS[dialect])) == [KNOT_FIELDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JSON.replace('"version": 1', '"version": 2'), "format version 2"),
        (JSON.replace("[1, 11]", "[1.5, 11]"), "line 2 .*whole numbers"),
        (JSON.replace('"pairs"', '"circular": "no", "pairs"'), "line 2 .*true or false"),
        (JSON.replace("[1, 11]", "[1, " + "9" * 5000 + "]"), "line 2: .*too many digits"),
        (JSON.replace("[1, 11]", "[" * 200_000 + "]" * 200_000), "line 2: .*nested too deeply"),
        ("[" * 200_000 + "]" * 200_000, "nested too deeply"),
        ('{"a":' * 200_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_invalid_file_is_rejected_with_its_line(save, text, message):
    assert_rejected(save(text), message)


@pytest.mark.parametrize("topology", [{"strand_starts": (9,)}, {"circular": True}])
def test_every_field_round_trips_as_strict_json(save, topology):
    fields = {"family": "f", "source": "s", "scores": {"confidence": 1.5, "free_energy": -3.2}, **topology}
    reactivity = [np.nan] + [0.5] * 14
    text = format_file("json", replace(KNOT, reactivity=np.array(reactivity), **fields))
    (record,) = read_structures(save(text))
    assert {name: getattr(record, name) for name in fields} == fields
    np.testing.assert_array_equal(record.reactivity, reactivity)
    document = json.loads(text, parse_constant=pytest.fail)
    assert (document["version"], document["records"][0]["pairs"][0]) == (1, [1, 11])


def test_energy_score_of_earlier_releases_is_read_as_free_energy(save):
    (record,) = read_structures(save(JSON.replace('"pairs"', '"scores": {"energy": -2.5}, "pairs"')))
    assert record.scores == {"free_energy": -2.5}
