"""Decoders: from base-pair probabilities to a structure, under KnotFold's potential."""

from knotfold_tool.decode.problem import Problem, decode_pairs
from knotfold_tool.decode.settings import Decoding

__all__ = ["Decoding", "Problem", "decode_pairs"]
