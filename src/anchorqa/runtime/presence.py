"""Tells whether a run is alive. Unlike Snakemake's lock, this one ends with the process."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

FILE = ".snakemake/anchorqa.alive"


def announce() -> None:
    # Some cluster file systems have no locks. A run must not fail for that.
    with suppress(OSError):
        fcntl.flock(os.open(FILE, os.O_CREAT | os.O_RDONLY, 0o666), fcntl.LOCK_SH)


def is_alive(directory: Path) -> bool:
    with suppress(FileNotFoundError), (directory / FILE).open("r+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            return False
    return False
