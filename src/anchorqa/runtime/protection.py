"""Holds on to long-trained checkpoints while a run finds out whether it would train them again.

Snakemake deletes a job's outputs before it starts the job, and only the job can tell whether its
work is finished.
"""

from collections.abc import Sequence
from pathlib import Path

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic, remove, write_text
from anchorqa.runtime.store import RESULTS, copy

# Not among the finished work, which users may delete: after a crash this can be the only copy.
HELD = RESULTS / "checkpoints" / ".held"


def hold(checkpoint: Path, refusal: str) -> None:
    """Keep a copy, and make a job that would train the checkpoint again fail with `refusal`."""
    if checkpoint.exists():
        with atomic(HELD / checkpoint.name) as partial:
            copy(checkpoint, partial)
    write_text(_refusal_file(checkpoint), refusal)


def held_copy(checkpoint: Path) -> Path:
    """It exists during a run, and after one that was killed."""
    return HELD / checkpoint.name


def refuse_if_held(output: Path) -> None:
    if _refusal_file(output).exists():
        raise UserError(_refusal_file(output).read_text(encoding="utf-8"))


def release(checkpoints: Sequence[Path]) -> list[Path]:
    """End the checkpoints' protection. Those that were gone are put back, and returned."""
    put_back = []
    for checkpoint in checkpoints:
        held = held_copy(checkpoint)
        if held.exists() and not (checkpoint / "training.json").exists():
            checkpoint.mkdir(parents=True, exist_ok=True)
            # Its record comes last, since that marks it as whole.
            for file in sorted(held.iterdir(), key=lambda file: file.name == "training.json"):
                file.replace(checkpoint / file.name)
            put_back.append(checkpoint)
        remove(held)
        remove(_refusal_file(checkpoint))
    return put_back


def _refusal_file(checkpoint: Path) -> Path:
    return HELD / f"{checkpoint.name}.txt"
