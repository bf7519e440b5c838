"""Tells whether a run is alive. Unlike Snakemake's lock, this one ends with the process."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


@contextmanager
def taking_turns(directory: Path) -> Iterator[bool]:
    """Lets one thread or process at a time into the block, and tells it whether it had to wait."""
    handle = os.open(directory, os.O_RDONLY)
    has_waited = False
    try:
        with suppress(OSError):  # as in `announce`
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                has_waited = True
                print(f"Waiting for another call in {directory.absolute()}.", file=sys.stderr)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield has_waited
    finally:
        os.close(handle)
