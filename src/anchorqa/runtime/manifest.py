"""The one record of what jobs wrote. It tells their outputs from a user's files, which are never touched.

That of results/ensemble/quiz.json is results/.manifest/ensemble/quiz.json.entry. Each output has a file of
its own, since a cluster's jobs write them at the same time.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

from anchorqa.runtime.digests import files_in, remembered_digest
from anchorqa.runtime.errors import DamagedError, UserError
from anchorqa.runtime.files import TIMESTAMP, read_json, write_text

FOLDER = ".manifest"
FORMAT_VERSION = 1


class RunRecord(TypedDict):
    """What a finished ensemble or table is made of."""

    configfiles: list[str] | None  # None where another workflow gave the config
    config: dict[str, Any]  # what --config gave
    entries: dict[str, str]  # a digest of each entry of the config that it uses, as "readers.mine"
    files: list[str]  # the outputs of its job and of all jobs before it


class Entry(TypedDict, total=False):
    digests: list[str]  # the output has one of these if nobody has changed it
    is_migrated: bool  # an earlier release wrote it
    run: RunRecord


def entry_path(results: Path, output: Path) -> Path:
    return results / FOLDER / f"{output.relative_to(results)}.entry"


def read_entry(results: Path, output: Path) -> Entry:
    with suppress(DamagedError):
        return cast(Entry, read_json(entry_path(results, output)))
    return {}


def update_entry(results: Path, output: Path, **changes: Unpack[Entry]) -> None:
    entry = {**read_entry(results, output), **changes, "format_version": FORMAT_VERSION}
    write_text(entry_path(results, output), json.dumps(entry, indent=1))


def digest_now(results: Path, path: Path) -> str | None:
    """None if there is nothing that can be read."""
    with suppress(UserError, OSError):
        return remembered_digest([path], results)
    return None


def is_as_written(results: Path, path: Path) -> bool:
    """Whether a job wrote `path`, and nobody has changed it or added to it since."""
    if path.is_symlink() or (path.is_dir() and _has_unread_entries(path)):
        return False
    if not (digests := read_entry(results, path).get("digests")):
        return path.is_dir() and all(is_as_written(results, file) for file in files_in(path))
    digest = digest_now(results, path)
    return digest in digests or (digest is None and path.suffix == ".parquet")  # nobody wants a damaged table


def _has_unread_entries(folder: Path) -> bool:
    """Links, and files that no digest covers, such as those of git."""
    known = {*files_in(folder), folder / TIMESTAMP}
    return any(entry.is_symlink() or not (entry.is_dir() or entry in known) for entry in folder.rglob("*"))
