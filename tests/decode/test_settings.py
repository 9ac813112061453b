import math

import pytest

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.molecule import PairRules
from knotfold_tool.decode import Decoding

PREDICT_DEFAULTS = Decoding.create_default("nested", 5.0)


@pytest.mark.parametrize(
    ("settings", "parameter"),
    [
        ({"decoder": "x"}, "decoder"),
        ({"pairs": "x"}, "pairs"),
        ({"penalty": math.nan}, "penalty"),
        ({"decoder": "nested", "triples": True}, "triples"),
        ({"min_hairpin": -1}, "min_hairpin"),
        ({"min_hairpin": 2.5}, "min_hairpin"),
    ],
)
def test_invalid_setting_is_named(settings, parameter):
    with pytest.raises(InputError, match=f"`{parameter}`"):
        Decoding(**settings)


def test_decode_restricts_only_hairpins_and_predict_restricts_more():
    assert Decoding().build_rules() == PairRules("any", min_hairpin=3, lone_pairs=True)
    assert PREDICT_DEFAULTS.build_rules(50) == PairRules("canonical", 3, lone_pairs=False, max_span=50)


def test_override_replaces_only_the_given_settings():
    assert PREDICT_DEFAULTS.override() == PREDICT_DEFAULTS
    overridden = PREDICT_DEFAULTS.override(penalty=0, min_hairpin=0, lone_pairs=True)
    assert overridden == Decoding("nested", 0, "canonical", min_hairpin=0, lone_pairs=True)


def test_triples_imply_flow_any_pairs_and_lone_pairs_unless_given():
    assert PREDICT_DEFAULTS.override(triples=True) == Decoding("flow", 5.0, "any", True, lone_pairs=True)
    explicit = PREDICT_DEFAULTS.override(triples=True, pairs="canonical", lone_pairs=False)
    assert explicit == Decoding("flow", 5.0, "canonical", True, lone_pairs=False)


def test_lagrangian_implies_canonical_pairs_unless_given():
    assert Decoding().override("lagrangian").pairs == "canonical"
    assert Decoding().override("lagrangian", pairs="any").pairs == "any"
