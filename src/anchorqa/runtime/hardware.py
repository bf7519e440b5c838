"""How a job uses its machine. Nothing here is part of a result."""

import atexit
import ctypes
import fcntl
import gc
import logging
import os
import platform
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import IO

log = logging.getLogger(__name__)

# Tokens in one pass unless the user says otherwise. A CPU is fastest when activations stay in its cache.
TOKENS = {"cpu": 2048, "cuda": 65536}
DEVICES = Path("/dev")
_held: list[IO[str]] = []


@cache
def count_gpus() -> int:
    """The GPUs that jobs on this machine may use, found without importing torch."""
    if not shutil.which("nvidia-smi"):
        return 0
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return len(_visible())
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return sum(line.startswith("GPU ") for line in listing.splitlines())


def has_gpu() -> bool:
    """Also where nvidia-smi is missing, as in a container, or fails, as after an update of the driver."""
    if "CUDA_VISIBLE_DEVICES" in os.environ and not _visible():
        return False
    return count_gpus() > 0 or any(os.access(file, os.R_OK) for file in DEVICES.glob("nvidia[0-9]*"))


@cache
def claim_gpu(count: int) -> int:
    """The index of a GPU that no other job of this user holds. The claim ends with the process."""
    for index, name in enumerate((_visible() or [str(index) for index in range(count)])[:count]):
        path = Path(tempfile.gettempdir(), f"anchorqa-{os.getuid()}-gpu-{name.replace('/', '-')}.lock")
        lock = path.open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            _held.append(lock)
            return index
    # Slurm may show each job its own GPU under the same number.
    if count > 1:
        log.warning("All %d GPUs are in use by other jobs, so this one shares the first.", count)
    return 0


def _visible() -> list[str]:
    names = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    return [name.strip() for name in names if name.strip() not in ("", "-1")]


def collect_garbage_less_often() -> None:
    """A third of a short job's time goes to searching the objects of torch's import for garbage."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def keep_freed_memory() -> None:
    """Stop glibc from returning each freed tensor to the system, only to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold = -1
        mmap_max = -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)


def return_freed_memory() -> None:
    """Small lasting objects, such as torch's cached kernels, split the freed blocks, so the heap grows."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
