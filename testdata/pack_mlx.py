"""Quantizes a model with MLX for check_quantized.py, and saves what MLX's own dequantize gives.

Usage: pack_mlx.py MODEL_FILE PACKED_FILE EXPECTED_FILE QUANTIZATION_AS_JSON
"""

import json
import sys

import mlx.core as mx


def main() -> None:
    source, packed_file, expected_file = sys.argv[1:4]
    quantization = json.loads(sys.argv[4])
    usual = {key: value for key, value in quantization.items() if not isinstance(value, dict)}
    packed, expected = {}, {}
    for name, weight in mx.load(source).items():
        if weight.ndim < 2:
            packed[name], expected[name] = weight, weight
            continue
        module = name.removesuffix(".weight")
        arguments = quantization.get(module, usual)
        codes, *terms = mx.quantize(weight, **arguments)
        packed |= dict(zip([name, module + ".scales", module + ".biases"], [codes, *terms]))
        # With terms of float32, MLX too rounds only at the end.
        wide = [term if term.dtype == mx.uint8 else term.astype(mx.float32) for term in terms]
        expected[name] = mx.dequantize(codes, *wide, **arguments).astype(mx.bfloat16)
    mx.save_safetensors(packed_file, packed, {"format": "mlx"})
    mx.save_safetensors(expected_file, expected)


if __name__ == "__main__":
    main()
