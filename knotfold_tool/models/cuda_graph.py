"""Conversion of an int8 graph to operators that ONNX Runtime's CUDA provider implements."""

from pathlib import Path

import onnx
import onnx.parser

_DOMAIN, _OPERATOR = "knotfold", "DynamicQuantizeMatMul"

# ONNX Runtime implements this operator only on the CPU, where a whole batch shares one quantization scale.
# Here each record has its own scale, as when it runs alone. The products are integers that float32 holds.
_FUNCTION_BODY = """
(x, quantized_weights, weight_scales, bias) => (y) {
    zero = Constant <value_float = 0.0> ()
    epsilon = Constant <value_float = 1e-30> ()
    max_level = Constant <value_float = 255.0> ()
    feature_axis = Constant <value_ints = [1]> ()
    records = Flatten (x)
    minimum = ReduceMin (records, feature_axis)
    maximum = ReduceMax (records, feature_axis)
    lower_bound = Min (minimum, zero)
    upper_bound = Max (maximum, epsilon)
    range = Sub (upper_bound, lower_bound)
    input_scale = Div (range, max_level)
    scaled_lower_bound = Div (lower_bound, input_scale)
    lowest_level = Round (scaled_lower_bound)
    highest_level = Add (lowest_level, max_level)
    scaled_records = Div (records, input_scale)
    rounded = Round (scaled_records)
    clipped = Min (rounded, highest_level)
    x_shape = Shape (x)
    quantized_x = Reshape (clipped, x_shape)
    weights = Cast <to = 1> (quantized_weights)
    product = MatMul (quantized_x, weights)
    y_shape = Shape (product)
    scaled_product = Mul (product, weight_scales)
    product_by_record = Flatten (scaled_product)
    dequantized = Mul (product_by_record, input_scale)
    unbiased = Reshape (dequantized, y_shape)
    y = Add (unbiased, bias)
}
"""


def convert_for_cuda(source: Path | bytes) -> bytes:
    """Return the model with its int8 products expressed in standard operators; unchanged if it has none."""
    content = source if isinstance(source, bytes) else source.read_bytes()
    model = onnx.load_from_string(content)
    nodes = [node for node in model.graph.node if node.op_type == _OPERATOR]
    if not nodes:
        return content
    for node in nodes:
        node.domain = _DOMAIN
        del node.input[3]  # The weights' zero point, which is always empty.
    version = next(opset.version for opset in model.opset_import if not opset.domain)
    header = f'<domain: "{_DOMAIN}", opset_import: ["" : {version}]> {_OPERATOR}'
    model.functions.append(onnx.parser.parse_function(header + _FUNCTION_BODY))
    model.opset_import.add(domain=_DOMAIN, version=1)
    return model.SerializeToString()
