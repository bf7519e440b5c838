"""Enters what each finished run is made of into the manifest, for `list`, `clean` and staleness."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from anchorqa.config.schema import Config, entries_behind
from anchorqa.paths import digest
from anchorqa.plan.internals import Invocation, Job
from anchorqa.runtime.addresses import is_url, without_secrets
from anchorqa.runtime.manifest import RunRecord, update_entry
from anchorqa.runtime.store import RESULTS

VERIFIER = "verifier"  # the one entry that has no name
# The config's section for each kind of run, by the name of a table's file.
TABLES = {"sweep": "sweeps", "ablation": "ablations", "table1": "experiments", "table3": "experiments"}
# An entry of these sections counts only where the run has files in its folder.
_FOLDERS = {"corpora": "corpora", "wikis": "wikipedia", "datasets": "questions"}
_NO_PART_OF_A_RESULT = ("shards", "sha256")


def entry_digest(config: Config, key: str) -> str | None:
    if key == VERIFIER:
        return digest(config.verifier.model_dump_json() if config.verifier else "")
    section, _, name = key.partition(".")
    entry = getattr(config, section).get(name)
    return entry and digest(json.dumps(_essentials(entry.model_dump(mode="json")), sort_keys=True))


def record_runs(invocation: Invocation, config: Config) -> None:
    """Of each ensemble and table that is up to date."""
    is_module = invocation.is_module
    for job in invocation.jobs:
        if job.is_waiting or not (key := _entry_of(job)):
            continue
        files = sorted({str(file) for earlier in job.with_earlier() for file in earlier.output})
        run: RunRecord = {
            "configfiles": None if is_module else list(map(_from_here, invocation.configfiles)),
            "config": {} if is_module else _without_secrets(invocation.config_keys),
            "entries": {used: entry_digest(config, used) or "" for used in _used(config, key, files)},
            "files": files,
        }
        with suppress(OSError):  # as on a full disk
            update_entry(RESULTS, job.outputs[0], run=run)


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_secrets, value))
    return without_secrets(value) if isinstance(value, str) and is_url(value) else value


def _from_here(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _entry_of(job: Job) -> str | None:
    """The config's entry for the run that the job has made, if it has made one."""
    if not job.outputs or not (output := job.outputs[0]).exists():
        return None
    if output.is_relative_to("results/ensemble"):
        return f"ensembles.{output.stem}"
    if output.is_relative_to("results/tables") and output.stem in TABLES:
        return f"{TABLES[output.stem]}.{output.parent.name}"
    return None


def _used(config: Config, key: str, files: Iterable[str]) -> list[str]:
    """The entry, and those that it names at any remove."""
    folders = {Path(file).parts[1:3] for file in files}
    used = entries_behind(
        config, key, lambda part, name: part not in _FOLDERS or (_FOLDERS[part], name) in folders
    )
    return [*used, VERIFIER] if key.startswith("ensembles.") else used


def _essentials(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_essentials, value))
    if isinstance(value, dict):
        return {key: _essentials(item) for key, item in value.items() if key not in _NO_PART_OF_A_RESULT}
    return value
