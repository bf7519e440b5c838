"""Compares our 8-bit linear layer with those of maintained runtimes, on a model's own weights and inputs.

It needs openvino, onnx, onnxruntime and torchao. Each rounds the weights, and the inputs as it runs.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from anchorqa.models import int8

Layer = Callable[[np.ndarray], np.ndarray]
THREADS = 2
BLOCK = 32  # channels that share a scale, in the runtimes that round by blocks


def ours(weight: np.ndarray, kernel: Callable[[], int8.Kernel] = int8.fastest_kernel) -> Layer:
    layer = int8.Int8Linear(torch.tensor(weight), None, kernel())
    return lambda inputs: layer(torch.from_numpy(inputs)).numpy()


def rounded(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unsigned, about 128, with a scale for each run along the last axis."""
    scales = np.abs(weight).max(-1, keepdims=True).clip(1e-20) / 127
    return (np.rint(weight / scales) + 128).astype(np.uint8), scales.astype(np.float32)


def with_openvino(weight: np.ndarray) -> Layer:
    import openvino
    from openvino import opset13 as ops

    integers, scales = rounded(weight)
    inputs = ops.parameter([-1, weight.shape[1]], np.float32)
    zero_point = ops.convert(ops.constant(np.full(scales.shape, 128, np.uint8)), np.float32)
    widened = ops.multiply(ops.subtract(ops.convert(ops.constant(integers), np.float32), zero_point), scales)
    model = openvino.Model([ops.matmul(inputs, widened, False, True)], [inputs])
    settings = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": BLOCK, "INFERENCE_NUM_THREADS": THREADS}
    compiled = openvino.Core().compile_model(model, "CPU", settings)
    return lambda values: compiled(values)[0]


def onnx_layer(operator: str, constants: dict[str, np.ndarray], **attributes: int) -> Layer:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    node = helper.make_node(operator, ["x", *constants], ["y"], domain="com.microsoft", **attributes)
    x, y = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None])] for name in "xy")
    graph = helper.make_graph(
        [node], "layer", x, y, [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    imports = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    model = helper.make_model(graph, opset_imports=imports, ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda values: session.run(None, {"x": values})[0]


def with_onnx_by_tensor(weight: np.ndarray) -> Layer:
    """The weights have 7 bits, as its documentation advises without VNNI."""
    scales = np.abs(weight).max(1) / 63
    integers = np.rint(weight / scales[:, None]).astype(np.int8).T.copy()
    return onnx_layer("DynamicQuantizeMatMul", {"w": integers, "scales": scales})


def with_onnx_by_block(weight: np.ndarray) -> Layer:
    integers, scales = rounded(weight.reshape(len(weight), -1, BLOCK))
    shape = {"N": len(weight), "K": weight.shape[1], "block_size": BLOCK}
    return onnx_layer(
        "MatMulNBits", {"w": integers, "scales": scales.ravel()}, bits=8, accuracy_level=4, **shape
    )


def with_torchao(weight: np.ndarray) -> Layer:
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    model = torch.nn.Sequential(torch.nn.Linear(*weight.shape[::-1], bias=False))
    model[0].weight.data = torch.tensor(weight)
    quantize_(model, Int8DynamicActivationInt8WeightConfig())
    return lambda inputs: model(torch.from_numpy(inputs)).numpy()


RUNTIMES = {
    "anchorqa": ours,
    "anchorqa with oneDNN's product": lambda weight: ours(weight, int8.Kernel),
    "OpenVINO": with_openvino,
    "ONNX Runtime, a scale for each tensor": with_onnx_by_tensor,
    "ONNX Runtime, a scale for each block": with_onnx_by_block,
    "torchao": with_torchao,
}


def layers_of(folder: Path, text: str, block: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The weight and the inputs of each linear layer of one block."""
    config = AutoConfig.from_pretrained(folder)
    config.num_hidden_layers = block + 1
    model = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32)
    layers = []
    for layer in model.layers[block].modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_hook(
                lambda it, args, _: layers.append((it.weight.numpy(), args[0][0].numpy()))
            )
    model.requires_grad_(False)(
        AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids[:, :512]
    )
    return layers


def measure(make: Callable[[np.ndarray], Layer], layers: list[tuple[np.ndarray, np.ndarray]]) -> str:
    seconds, errors, is_same = 0.0, [], True
    for weight, inputs in layers:
        layer, times = make(weight), []
        for _ in range(3):
            started = time.perf_counter()
            outputs = layer(inputs)
            times.append(time.perf_counter() - started)
        seconds += min(times)
        exact = inputs @ weight.T
        errors.append(np.mean(np.linalg.norm(outputs - exact, axis=1) / np.linalg.norm(exact, axis=1)))
        is_same &= np.array_equal(layer(inputs[40:72].copy()), outputs[40:72])
    return f"{1000 * seconds:.0f} | {np.mean(errors):.1%} | {'yes' if is_same else 'no'}"


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="its folder")
    parser.add_argument("text", type=Path, help="of which the first 512 tokens are read")
    parser.add_argument("--block", type=int, default=4)
    args = parser.parse_args()
    torch.set_num_threads(THREADS)
    layers = layers_of(args.model, args.text.read_text()[:5000], args.block)
    print("| Runtime | Milliseconds | Error | The same in any batch |\n|---|---|---|---|")
    for name, make in RUNTIMES.items():
        print(f"| {name} | {measure(make, layers)} |", flush=True)


if __name__ == "__main__":
    main()
