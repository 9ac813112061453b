"""Probability matrices for decoder tests, and checks that do not use the package's own rules."""

import itertools
import math

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.decode import Decoding, decode_pairs

CANONICAL = {"AU", "UA", "GC", "CG", "GU", "UG"}


@st.composite
def random_matrices(draw, max_length=30):
    """A strategy for a sequence and a matrix, from sparse to dense, with many ties or none."""
    length = draw(st.integers(1, max_length))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (length, length)
    values = rng.choice([0.1, 0.5, 0.9, 1.0], shape) if draw(st.booleans()) else rng.random(shape)
    matrix = np.triu(values * (rng.random(shape) < draw(st.sampled_from([0.05, 0.15, 0.4, 1]))), 1)
    return "".join(rng.choice(list("ACGU"), length)), matrix


@st.composite
def stem_matrices(draw, min_length=8, max_length=50):
    """A strategy for a sequence and a symmetric matrix of stems, without ties. Stems may span the origin."""
    length = draw(st.integers(min_length, max_length))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    matrix = np.zeros((length, length))
    for _ in range(rng.integers(1, 14)):
        (i, j), probability = rng.integers(length, size=2), rng.random()
        for offset in range(rng.integers(1, 7)):
            pair = (i + offset) % length, (j - offset) % length
            matrix[pair] = matrix[pair[::-1]] = probability * rng.uniform(0.6, 1)
    return "".join(rng.choice(list("GUGUGUAC"), length)), matrix


def build_matrix(length, probability_by_pair):
    matrix = np.zeros((length, length))
    for pair, probability in probability_by_pair.items():
        matrix[pair] = probability
    return matrix


def build_stem(i, j, size, probability):
    return {(i + offset, j - offset): probability for offset in range(size)}


def decode_matrix(rna, matrix, evidence=None, **settings):
    pairs = decode_pairs(rna, PairProbabilities.from_matrix(matrix), Decoding(**settings), evidence)
    return [tuple(pair) for pair in pairs.tolist()]


def compute_expected_costs(sequence, matrix, pairs="any", penalty=4.2, min_hairpin=3):
    """Return KnotFold's Eq. 4 for every allowed pair."""
    return {
        (i, j): penalty
        - math.log((matrix[i, j] + 1e-8) / (0.005 + 1e-8))
        + math.log((1 - matrix[i, j] + 1e-8) / (0.995 + 1e-8))
        for i, j in itertools.combinations(range(len(sequence)), 2)
        if j - i > min_hairpin and (pairs == "any" or sequence[i] + sequence[j] in CANONICAL)
    }


def compute_min_matching_cost(costs):
    graph = nx.Graph([(*pair, {"weight": -cost}) for pair, cost in costs.items() if cost < 0])
    return sum(costs[min(pair), max(pair)] for pair in nx.max_weight_matching(graph))


def count_max_partners(pairs):
    return np.bincount(np.ravel(pairs).astype(int), minlength=1).max()


def has_crossing(pairs):
    return any(i < k < j < m for i, j in pairs for k, m in pairs)


def find_lone_pairs(pairs):
    return [(i, j) for i, j in pairs if (i + 1, j - 1) not in pairs and (i - 1, j + 1) not in pairs]
