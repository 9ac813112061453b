"""Families that evolve from a random ancestor while they keep a given structure."""

import numpy as np

from knotfold_tool import accuracy
from knotfold_tool.core.dot_bracket import parse_dot_bracket

CLOVERLEAF = "..((((((...((((.......))))...(((((.......)))))....((((......))))..))))))..."
PSEUDOKNOT = "....((((((...[[[[[[..))))))........]]]]]].....((((((......))))))...."

_BASE_PAIRS = ["GC", "CG", "AU", "UA"]


def generate_rows(dot_bracket, member_count, *, seed=0, mutation_rate=0.3, deletion_rate=0.04):
    """Return alignment rows. Each pair or unpaired base is redrawn with probability ``mutation_rate``."""
    rng, pairs = np.random.default_rng(seed), parse_dot_bracket(dot_bracket)
    is_unpaired = np.array(list(dot_bracket)) == "."

    def draw_sequence():
        bases = rng.choice(list("ACGU"), len(dot_bracket), p=[0.35, 0.2, 0.2, 0.25])
        bases[pairs] = [list(pair) for pair in rng.choice(_BASE_PAIRS, len(pairs))]
        return bases

    ancestor, rows = draw_sequence(), []
    for _ in range(member_count):
        is_mutated = rng.random(len(ancestor)) < mutation_rate
        is_mutated[pairs[:, 1]] = is_mutated[pairs[:, 0]]
        row = np.where(is_mutated, draw_sequence(), ancestor)
        row[is_unpaired & (rng.random(len(row)) < deletion_rate)] = "-"
        rows.append("".join(row))
    return rows


def remove_gaps(rows):
    return [row.replace("-", "") for row in rows]


def project_pairs(dot_bracket, row):
    """Return the pairs of ``dot_bracket`` in the ungapped positions of ``row``."""
    return (np.cumsum(np.array(list(row)) != "-") - 1)[parse_dot_bracket(dot_bracket)]


def compute_mean_f1(predictions, dot_bracket, rows):
    pairs = zip(predictions, rows, strict=True)
    return np.mean(
        [accuracy(prediction.pairs, project_pairs(dot_bracket, row)).f1 for prediction, row in pairs]
    )
