"""Where a model runs, and in which precision."""

import logging
import re
from pathlib import Path

import torch
from torch import nn

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import claim_gpu, has_gpu, keep_freed_memory

log = logging.getLogger(__name__)

# The least version of NVIDIA's driver for each major version of CUDA.
DRIVERS = {"12": 525, "13": 580}


def check_gpus() -> None:
    """Refuse a GPU that torch cannot use, so that no job takes days on the CPU in silence."""
    if not has_gpu() or torch.cuda.is_available():
        return
    cuda = torch.version.cuda
    driver = DRIVERS.get((cuda or "").partition(".")[0])
    needs = f"driver {driver} or later" if driver else "a newer driver"
    cause = f"It is built for CUDA {cuda}, which needs {needs}" if cuda else "It is built for the CPU alone"
    raise UserError(
        f"this machine has a GPU, but torch {torch.__version__} cannot use it. {cause}. Check that "
        f"nvidia-smi works, and install a build of torch for the CUDA version that it shows. "
        f"To use the CPU, set CUDA_VISIBLE_DEVICES=-1."
    )


def claim_device(threads: int, needed_bytes: int = 0) -> torch.device:
    """A GPU that no other job holds, if it can run a model that needs this memory. Or else the CPU."""
    torch.set_num_threads(threads)
    keep_freed_memory()
    check_gpus()
    if not torch.cuda.is_available():
        return torch.device("cpu")
    device = torch.device("cuda", claim_gpu(torch.cuda.device_count()))
    if fault := _why_unfit(device, needed_bytes):
        log.warning(
            "%s %s, so the model runs on the CPU, which is much slower. "
            "Set CUDA_VISIBLE_DEVICES=-1 to give it all cores.",
            torch.cuda.get_device_name(device),
            fault,
        )
        return torch.device("cpu")
    torch.cuda.set_device(device)
    return device


def _why_unfit(device: torch.device, needed_bytes: int) -> str | None:
    major, minor = torch.cuda.get_device_capability(device)
    built_for = [
        int(number) for number in re.findall(r"(?:sm|compute)_(\d+)", str(torch.cuda.get_arch_list()))
    ]
    if 10 * major + minor < min(built_for, default=0):
        return f"is too old for torch {torch.__version__}"
    free, _ = torch.cuda.mem_get_info(device)
    if free < needed_bytes:
        return f"has {free / 1e9:.1f} GB free where {needed_bytes / 1e9:.1f} GB are needed"
    return None


def move(model: nn.Module, device: torch.device, folder: Path) -> None:
    """`folder` names the model in a message."""
    try:
        model.to(device)
    except torch.OutOfMemoryError:
        size = sum(weight.nbytes for weight in model.parameters())
        raise UserError(
            f"the weights of {folder} take {size / 1e9:.1f} GB, which is more than the GPU has free, and a "
            f"job uses one GPU. Name a smaller model, or serve this one on several GPUs and use "
            f"'kind: server'. To use the CPU, set CUDA_VISIBLE_DEVICES=-1."
        ) from None


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    is_arm_with_bf16 = features.get("bf16") and torch.backends.mkldnn.is_available()
    return bool(features.get("avx512_bf16") or is_arm_with_bf16)


def has_int8(device: torch.device) -> bool:
    """Whether it is the fastest precision there. On ARM, torch has no fast kernel for it."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def uses_bf16(precision: str, device: torch.device) -> bool:
    return precision == "bf16" or (precision == "auto" and has_bf16(device))
