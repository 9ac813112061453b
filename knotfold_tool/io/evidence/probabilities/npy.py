"""A matrix in NumPy's ``.npy`` format."""

import os
from tokenize import TokenError

import numpy as np

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.paths import StrPath
from knotfold_tool.core.probabilities import PairProbabilities
from knotfold_tool.io.evidence.probabilities.record import ProbabilityRecord
from knotfold_tool.io.evidence.probabilities.rows import crop_matrix

_NPY_MAGIC, _ZIP_MAGIC = b"\x93NUMPY", b"PK\x03\x04"


def sniff_npy(path: StrPath) -> bool:
    """Return whether ``path`` is a regular ``.npy`` file. Raise ``InputError`` for an archive."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        magic = file.read(len(_NPY_MAGIC))
    if magic.startswith(_ZIP_MAGIC):
        raise InputError(f"{path} is an archive, such as .npz or .pt; save one matrix with numpy.save")
    return magic == _NPY_MAGIC


def load_npy(path: StrPath, sequence: str) -> ProbabilityRecord:
    """Load the matrix for ``sequence``."""
    try:
        # Mapping checks the shape against the file size before it allocates memory, and reads no pickle.
        matrix = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, SyntaxError, TokenError) as error:
        raise InputError(f"this is not a whole .npy file of plain numbers ({error})") from None
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"probabilities must be numbers, not {matrix.dtype}")
    if (square := crop_matrix(matrix, len(sequence))) is None:
        raise InputError(f"the matrix has shape {matrix.shape}, but the sequence has {len(sequence)} bases")
    return ProbabilityRecord(PairProbabilities.from_matrix(square), is_matrix=True)
