"""Stops a run before it would replace a user's file. Snakemake deletes whatever lies at a job's output."""

import os
from pathlib import Path

from anchorqa.config.schema import Config, dotted, walk
from anchorqa.installation import home
from anchorqa.plan.internals import Job
from anchorqa.plan.sources import Sources
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.manifest import is_as_written, read_entry
from anchorqa.runtime.settings import SourceFile
from anchorqa.runtime.store import RESULTS


def local_sources(config: Config) -> dict[Path, str]:
    """The files and folders that the config names as sources, each with a key that names it."""
    sources = Sources(config, home())
    entries = ((place, entry) for place, entry in walk(config) if isinstance(entry, SourceFile))
    return {sources.path(entry): dotted(place) for place, entry in entries if not entry.is_url}


def check_outputs(planned: list[Job], config: Config) -> None:
    holders = {
        holder: key
        for source, key in local_sources(config).items()
        for holder in (source.resolve(), *source.resolve().parents)
    }
    for job in planned:
        for path in filter(os.path.lexists, [*job.outputs, *job.logs]):
            if key := holders.get(path.resolve()):
                raise UserError(
                    f"a job would replace {path}, and {key} reads from there. "
                    f"Move that source to a folder of your own, and correct the config."
                )
            if path.is_relative_to(RESULTS) and not is_as_written(RESULTS, path):
                _check_replaceable(path, job, "digests" in read_entry(RESULTS, path))


def _check_replaceable(path: Path, job: Job, has_entry: bool) -> None:
    """`path` is not known to be as a job left it."""
    if job.was_killed:
        return
    date = job.date_of(path)
    if date is None and not has_entry:
        raise UserError(f"a job would replace {path}, which no job wrote. Move it away, and run again.")
    # Of the first release's texts, Snakemake's date is the only record.
    is_unchanged = not has_entry and path.is_file() and date == path.stat().st_mtime
    if not (is_unchanged or job.reasons.is_forced):
        raise UserError(
            f"a job would replace {path}, which was changed after its job wrote it. "
            f"Move it away to keep it, or delete it, and run again."
        )
