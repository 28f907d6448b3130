"""Pretrained encoders in ONNX Runtime: build one from its weights, quantize it, and run it."""
