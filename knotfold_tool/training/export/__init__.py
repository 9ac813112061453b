"""Conversion of trained stages to an ONNX model file."""
