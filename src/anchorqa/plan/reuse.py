"""What `--touch`, `--force` and an upgrade mean for the finished work that `runtime/store.py` keeps."""

import json

from anchorqa.plan.internals import Job
from anchorqa.plan.job import LAUNCHER
from anchorqa.runtime.digests import files_in
from anchorqa.runtime.files import TIMESTAMP
from anchorqa.runtime.job import Command
from anchorqa.runtime.manifest import is_as_written, read_entry
from anchorqa.runtime.store import RESULTS, Work
from anchorqa.runtime.tables import provenance_of

_TRAINING_RULES = ("train", "skipgram", "ntee", "line")


def is_reusable(job: Job) -> bool:
    return job.call[:1] == [LAUNCHER]


def work_of(job: Job) -> Work:
    return Command.parse(job.call[1:]).work


def accept_outputs(jobs: list[Job]) -> None:
    """Keep the outputs that are there as the finished work of today's settings and code."""
    for job in filter(is_reusable, jobs):
        if all(file.exists() for file in [*job.inputs, *job.outputs]):
            work_of(job).save()


def accept_earlier_training(planned: list[Job]) -> None:
    """What an earlier release trained is reused if its inputs come out the same, whatever the code hash."""
    accept_outputs(list(filter(is_trained_by_an_earlier_release, planned)))


def is_trained_by_an_earlier_release(job: Job) -> bool:
    if job.rule not in _TRAINING_RULES or job.reasons.is_forced:
        return False
    output = job.outputs[0]
    is_untouched = read_entry(RESULTS, output).get("is_migrated") and is_as_written(RESULTS, output)
    if not is_untouched or provenance_of(output).get("settings") != json.loads(job.params.settings):
        return False
    # An input that is newer was changed under that release, which then did not get to train on it.
    given = (path for path in job.inputs if path.exists() and not path.is_relative_to("resources"))
    ended = (output / TIMESTAMP if output.is_dir() else output).stat().st_mtime
    return all(file.stat().st_mtime <= ended for path in given for file in files_in(path))


def mark_forced(jobs: list[Job]) -> None:
    """A job that the user forces must really run."""
    for job in jobs:
        if job.reasons.is_forced and is_reusable(job):
            Work("", [], job.outputs).force()
