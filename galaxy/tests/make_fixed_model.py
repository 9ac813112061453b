"""Write test-data/fixed_pseudoknot.onnx, a user's own model small enough for a tool test.

For any sequence, it returns the pairs of pseudoknot_probabilities.npy. Needs the ``train`` extra.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from knotfold_tool.core.probabilities import DEFAULT_REFERENCE
from knotfold_tool.models.metadata import ModelInfo

TEST_DATA = Path(__file__).parents[2] / "test-data"

matrix = np.triu(np.load(TEST_DATA / "pseudoknot_probabilities.npy"))
values = matrix[matrix > 0]
outputs = {
    "pairs": np.argwhere(matrix),
    "values": values,
    "reference": np.full_like(values, DEFAULT_REFERENCE),
}
tensors = [numpy_helper.from_array(array, name) for name, array in outputs.items()]
graph = helper.make_graph(
    [helper.make_node("Constant", [], [tensor.name], value=tensor) for tensor in tensors],
    "fixed",
    [
        helper.make_tensor_value_info("codes", TensorProto.INT64, ["length"]),
        helper.make_tensor_value_info("floor", TensorProto.FLOAT, [1]),
    ],
    [helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims) for tensor in tensors],
)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
helper.set_model_props(model, ModelInfo("fixed", "knotfold", max_length=len(matrix)).metadata())
onnx.save(model, TEST_DATA / "fixed_pseudoknot.onnx")
