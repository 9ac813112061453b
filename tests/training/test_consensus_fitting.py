"""The fit of the consensus parameters, on a few synthetic families."""

import gzip

import pytest

pytest.importorskip("torch")

from synthetic_families import CLOVERLEAF, PSEUDOKNOT, generate_rows, project_pairs

from knotfold_tool import load_model
from knotfold_tool.prediction.consensus.iteration import refine_member
from knotfold_tool.prediction.consensus.weights import load_weights
from knotfold_tool.training.consensus import fitting, homology
from knotfold_tool.training.consensus.__main__ import fit_weights
from knotfold_tool.training.consensus.families import read_examples


def test_fit_gives_the_bundled_arrays_and_ranks_true_pairs_higher(save, monkeypatch):
    lines = ["id\tfamily\tsequence\tpairs\tseed_row\tmafft_row"]
    for family, dot_bracket in enumerate([CLOVERLEAF, PSEUDOKNOT] * 2):
        for row in generate_rows(dot_bracket, 4, seed=family):
            pairs = ",".join(f"{i}-{j}" for i, j in project_pairs(dot_bracket, row) + 1)
            sequence = row.replace("-", "")
            lines.append("\t".join(["member", str(family), sequence, pairs, row, sequence]))
    examples = read_examples(save(gzip.compress("\n".join(lines).encode())))
    minimize = fitting.minimize
    monkeypatch.setattr(homology, "SAMPLE_COUNT", 5)
    monkeypatch.setattr(fitting, "minimize", lambda initial, step, _, rate: minimize(initial, step, 30, rate))

    weights = fit_weights(examples, load_model("hybrid"), 30)

    assert {name: array.shape for name, array in weights.items()} == {
        name: array.shape for name, array in load_weights().items()
    }
    member = examples[0].members[0]
    refine_member(member, weights)
    i, j = examples[0].structures[member].pairs.T
    assert member.refined.to_dense()[j, i].mean() > member.refined.values.mean()
