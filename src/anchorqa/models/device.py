"""Where a model runs, and in which precision."""

import torch

from anchorqa.runtime.hardware import claim_gpu, keep_freed_memory


def claim_device(threads: int) -> torch.device:
    """A GPU that no other job holds, or else the CPU with `threads`."""
    torch.set_num_threads(threads)
    keep_freed_memory()
    if not torch.cuda.is_available():
        return torch.device("cpu")
    device = torch.device("cuda", claim_gpu(torch.cuda.device_count()))
    torch.cuda.set_device(device)
    return device


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def uses_bf16(precision: str, device: torch.device) -> bool:
    return precision == "bf16" or (precision == "auto" and has_bf16(device))
