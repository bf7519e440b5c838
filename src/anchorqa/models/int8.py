"""Linear layers that multiply 8-bit integers, which an x86 CPU does several times as fast as fp32.

Each token and each row of the weights has a scale of its own, so no layer's output depends on the batch.
"""

import ctypes
import mmap
from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from torch import Tensor, nn
from transformers.activations import SiLUActivation

from anchorqa.models import avx2
from anchorqa.models.quantising import ROTATION_BLOCK, ZERO_POINT, quantise, quantise_gated
from anchorqa.models.weights import Widened
from anchorqa.runtime.hardware import return_freed_memory

_ROWS = 256  # of a matrix that are widened to fp32 at a time


class Quantised(NamedTuple):
    integers: Any  # as the kernel takes them
    scales: np.ndarray


class Kernel:
    """oneDNN's product, which uses VNNI or AMX. The layers of a model share one kernel."""

    has_signed_inputs = False

    def __init__(self) -> None:
        self._latest: tuple[Tensor, Quantised] | None = None

    def quantised(self, inputs: Tensor) -> Quantised:
        """The latest are kept, since several layers in a row read the same tensor."""
        if self._latest is None or self._latest[0] is not inputs:
            _use_torchs_number_of_threads()
            rows = inputs.detach().reshape(-1, inputs.shape[-1]).contiguous().numpy()
            integers, scales = quantise(rows, self.has_signed_inputs)
            self._latest = inputs, Quantised(self.pack_inputs(integers), scales)
        return self._latest[1]

    def pack_inputs(self, integers: np.ndarray) -> Any:
        return torch.from_numpy(integers)

    def pack_weights(self, integers: np.ndarray) -> Any:
        return torch.ops.onednn.qlinear_prepack(torch.from_numpy(integers.view(np.int8)), None)

    def multiply(self, inputs: Quantised, weights: Quantised) -> np.ndarray:
        """With the weights' scales, and as yet without those of the inputs."""
        scales = torch.from_numpy(weights.scales)
        operands = (
            inputs.integers,
            1.0,
            ZERO_POINT,
            weights.integers,
            scales,
            torch.zeros_like(scales).long(),
        )
        return torch.ops.onednn.qlinear_pointwise(
            *operands, None, 1.0, 0, torch.float32, "none", [], ""
        ).numpy()


class Avx2Kernel(Kernel):
    has_signed_inputs = True

    def pack_inputs(self, integers: np.ndarray) -> Any:
        return avx2.pack_inputs(integers)

    def pack_weights(self, integers: np.ndarray) -> Any:
        return avx2.pack_weights(integers)

    def multiply(self, inputs: Quantised, weights: Quantised) -> np.ndarray:
        return avx2.multiply(inputs.integers, weights.integers, weights.scales)[: len(inputs.scales)]


def fastest_kernel() -> Kernel:
    features = torch.cpu.get_capabilities()
    has_vnni = features.get("avx512_vnni") or features.get("avx_vnni")
    return Avx2Kernel() if features.get("avx2") and not has_vnni else Kernel()


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, kernel: Kernel):
        super().__init__()
        _use_torchs_number_of_threads()
        parts = [quantise(rows.float().numpy(), not kernel.has_signed_inputs) for rows in weight.split(_ROWS)]
        integers, scales = map(np.concatenate, zip(*parts, strict=True))
        self.weights = Quantised(kernel.pack_weights(integers), scales)
        self.bias = bias
        self.kernel = kernel

    def forward(self, inputs: Tensor) -> Tensor:
        return self.outputs_for(self.kernel.quantised(inputs)).view(*inputs.shape[:-1], -1)

    def outputs_for(self, inputs: Quantised) -> Tensor:
        product = torch.from_numpy(self.kernel.multiply(inputs, self.weights))
        product.mul_(torch.from_numpy(inputs.scales)[:, None])
        return product if self.bias is None else product.add_(self.bias)


class Int8FeedForward(nn.Module):
    """Llama's block, down(silu(gate(x)) × up(x)), with one pass over memory between its products."""

    def __init__(self, block: Any):
        super().__init__()
        self.gate, self.up, self.down = block.gate_proj, block.up_proj, block.down_proj

    @staticmethod
    def can_replace(block: Any) -> bool:
        layers = [getattr(block, name, None) for name in ("gate_proj", "up_proj", "down_proj")]
        is_plain = all(isinstance(layer, Int8Linear) and layer.bias is None for layer in layers)
        return is_plain and isinstance(block.act_fn, nn.SiLU | SiLUActivation)

    def forward(self, inputs: Tensor) -> Tensor:
        kernel = self.down.kernel
        quantised = kernel.quantised(inputs)
        gates, ups = (kernel.multiply(quantised, layer.weights) for layer in (self.gate, self.up))
        integers, scales = quantise_gated(gates, ups, quantised.scales, kernel.has_signed_inputs)
        return self.down.outputs_for(Quantised(kernel.pack_inputs(integers), scales)).view_as(inputs)


def compute_in_int8(model: Any) -> None:
    """Replace the linear layers of the attention and feed-forward blocks. The output layer stays in fp32."""
    kernel = fastest_kernel()
    for parent in reversed(list(model.base_model.modules())):  # a block's layers come before the block
        for name, child in list(parent.named_children()):
            if _can_quantise(child):
                weight = child.weight.stored if isinstance(child.weight, Widened) else child.weight.detach()
                setattr(parent, name, Int8Linear(weight, child.bias, kernel))
                _release(weight)
                return_freed_memory()
            elif Int8FeedForward.can_replace(child):
                setattr(parent, name, Int8FeedForward(child))


def _can_quantise(layer: nn.Module) -> bool:
    return type(layer) is nn.Linear and not (
        layer.in_features % ROTATION_BLOCK or layer.out_features % avx2.TILE_COLUMNS
    )


def _use_torchs_number_of_threads() -> None:
    numba.set_num_threads(min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]


def _release(weight: Tensor) -> None:
    """Give back the pages of a weight that is never read again. Its file stays mapped for the others."""
    start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0 and weight.is_contiguous():
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
