"""Llama, Qwen2 and Qwen3 models on ONNX Runtime, converted once and with no need of torch."""
