"""Linear layers that multiply 8-bit integers, which a CPU does twice as fast as numbers in fp32.

A language model's activations have a few huge channels, beside which the rest would round to nothing. So
inputs and weights are first turned by the same Hadamard matrix. That leaves their product as it is, and
spreads each outlier over many channels (Ashkboos et al. 2024, QuaRot).
"""

import ctypes
import mmap
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from anchorqa.models.weights import Widened
from anchorqa.runtime.hardware import return_freed_memory

TURNED = 64  # channels that are turned together. More would cost more time than they save in error
LARGEST = 127
ZERO = 128  # what stands for 0 in the inputs, which are unsigned
_ROWS = 256  # of a matrix that are rounded at a time


class Int8Linear(nn.Module):
    """Each token and each row of the weights has a scale of its own, so no score depends on its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None):
        super().__init__()
        integers, scales = zip(*map(_rounded_weights, weight.split(_ROWS)), strict=True)
        self.packed = torch.ops.onednn.qlinear_prepack(torch.cat(integers), None)
        self.scales = torch.cat(scales)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows = _turned(inputs.reshape(-1, inputs.shape[-1]))
        scales = _scales(rows)
        integers = rows.div_(scales).add_(ZERO + 0.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            integers,
            1.0,
            ZERO,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        product = product.mul_(scales).view(*inputs.shape[:-1], -1)
        return product if self.bias is None else product.add_(self.bias)


def compute_in_int8(model: Any) -> None:
    """Replace the linear layers of the attention and feed-forward blocks. The output layer stays in fp32."""
    for parent in list(model.base_model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear and layer.in_features % TURNED == 0:
                weight = layer.weight.stored if isinstance(layer.weight, Widened) else layer.weight.detach()
                setattr(parent, name, Int8Linear(weight, layer.bias))
                _release(weight)
                return_freed_memory()


def _rounded_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    rows = _turned(weight.float())
    # AVX2 adds the products of two neighbours in 16 bits, so their sum too must fit in 8.
    scales = torch.maximum(_scales(rows), _scales(rows[:, ::2] + rows[:, 1::2]))
    return rows.div_(scales).round_().to(torch.int8), scales[:, 0]


def _scales(rows: Tensor) -> Tensor:
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return largest.clamp(min=1e-30) / LARGEST


def _turned(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, TURNED) @ _hadamard()).view(rows.shape)


@cache
def _hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < TURNED:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / TURNED**0.5


def _release(weight: Tensor) -> None:
    """Give back the pages of a weight that is never read again. Its file stays mapped for the others."""
    start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0 and weight.is_contiguous():
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
