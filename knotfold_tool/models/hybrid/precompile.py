"""A script that compiles the graph kernel without running the partition functions that feed it."""

import numpy as np

from knotfold_tool.core.molecule import Molecule
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.energy import parameters
from knotfold_tool.models.hybrid.cascade import Proposal
from knotfold_tool.models.hybrid.graph import build_graph
from knotfold_tool.models.hybrid.thermodynamics import Thermodynamics, apply_evidence

_LENGTH = 8


def compile_graph_kernel() -> None:
    """Build the graph of a short RNA from zeros that have the types of a real fold."""
    request = FoldRequest(Molecule("A" * _LENGTH))
    matrices = np.zeros((3, _LENGTH, _LENGTH), np.float32)
    factors = np.ones((2, parameters.SIZE))
    learned, turner, mean = matrices
    thermodynamics = Thermodynamics(
        request.molecule.codes, factors, learned, turner, mean, *apply_evidence(request, np.empty(0))
    )
    zeros = np.zeros((_LENGTH, 3), np.float32)
    build_graph(thermodynamics, Proposal(np.full((_LENGTH, 3), -1), zeros, zeros))


if __name__ == "__main__":
    compile_graph_kernel()
