"""What `--touch` and `--force` mean for the finished work that `runtime/store.py` keeps."""

import shlex

from anchorqa.plan.internals import Job
from anchorqa.plan.job import LAUNCHER
from anchorqa.runtime.job import Command
from anchorqa.runtime.store import Work


def is_reusable(job: Job) -> bool:
    return job.rule.shell.startswith(LAUNCHER)


def arguments_of(job: Job) -> list[str]:
    return shlex.split(job.command.removeprefix(LAUNCHER))


def work_of(job: Job) -> Work:
    return Command.parse(arguments_of(job)).work


def accept_outputs(jobs: list[Job]) -> None:
    """Keep the outputs that are there as the finished work of today's settings and code."""
    for job in filter(is_reusable, jobs):
        if all(file.exists() for file in [*job.inputs, *job.outputs]):
            work_of(job).save()


def mark_forced(jobs: list[Job]) -> None:
    """A job that the user forces must really run."""
    for job in filter(is_reusable, jobs):
        if job.reasons.is_forced:
            Work("", [], job.outputs).force()
