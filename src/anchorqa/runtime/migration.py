"""Gives a folder of results from an earlier release its manifest, from the records that those kept."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from anchorqa import paths
from anchorqa.runtime import manifest
from anchorqa.runtime.digests import STORE, files_in
from anchorqa.runtime.errors import DamagedError
from anchorqa.runtime.files import TIMESTAMP, read_json, remove, write_text
from anchorqa.runtime.store import kept_in
from anchorqa.runtime.tables import read_record

_NOTES = ".runs"
_COPY_SECONDS = 60  # between the files of a folder that was copied whole


def ensure_manifest(results: Path) -> None:
    if (done := results / manifest.FOLDER / "complete").exists() or not results.is_dir():
        return
    with suppress(OSError):  # as in a colleague's folder
        noted = set(_migrate_notes(results))
        stored: dict[Path, dict[str, str]] = defaultdict(dict)  # by the key of the job
        for kept in kept_in(results / STORE):
            for output, digest in kept.outputs(results).items():
                stored[output][kept.key] = digest
        for path in filter(
            lambda path: "digests" not in manifest.read_entry(results, path), outputs_in(results)
        ):
            digests = list(stored[path].values())
            # The store lacks joined shards and the first release's tables, and a user may have deleted it.
            if (path in noted or _has_a_log(results, path)) and _shows_its_job(path, stored[path]):
                digests += filter(None, [manifest.digest_now(results, path)])
            if digests:
                manifest.update_entry(results, path, digests=digests, is_migrated=True)
        write_text(done, "")
        remove(results / _NOTES)


def outputs_in(results: Path) -> Iterator[Path]:
    """Each file that is not hidden. A folder that a job made, such as a checkpoint, counts as one."""
    for folder, folders, files in os.walk(results):
        if TIMESTAMP in files:
            folders.clear()
            yield Path(folder)
        else:
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(folder, name) for name in files if not name.startswith("."))


def _migrate_notes(results: Path) -> Iterator[Path]:
    """Yields the outputs that they name."""
    for file in (results / _NOTES).rglob("*.note"):
        with suppress(DamagedError):
            note: Any = {"configfiles": None, "config": {}, "entries": {}, "files": []} | read_json(file)
            if note.pop("format_version", 1) == 1:  # its digests of these cover other kinds' keys too
                entries = note["entries"].items()
                note["entries"] = {
                    key: it for key, it in entries if not key.startswith(("readers.", "linkers."))
                }
            manifest.update_entry(
                results, results / file.relative_to(results / _NOTES).with_suffix(""), run=note
            )
            yield from (paths.within(results, name) for name in note["files"])


def _has_a_log(results: Path, path: Path) -> bool:
    """A user's copy of a table has none."""
    name = path.name if path.is_dir() else path.stem
    return (results.absolute().parent / "logs" / path.parent.relative_to(results) / f"{name}.log").is_file()


def _shows_its_job(path: Path, stored: dict[str, str]) -> bool:
    if path.is_dir():
        # A file that is moved in keeps its mtime, but not its ctime.
        ended, files = (path / TIMESTAMP).stat(), [file.stat() for file in files_in(path)]
        return not stored and all(
            it.st_mtime <= ended.st_mtime and it.st_ctime <= ended.st_ctime + _COPY_SECONDS for it in files
        )
    provenance: Any = {}
    with suppress(DamagedError):
        if path.suffix in (".parquet", ".json"):
            provenance = read_record(path) if path.suffix == ".parquet" else read_json(path).get("provenance")
    return isinstance(provenance, dict) and "stage" in provenance and provenance.get("key") not in stored
