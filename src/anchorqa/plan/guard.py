"""Stops a run before it would train a long-trained checkpoint again, and says what changed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from anchorqa import paths
from anchorqa.plan.internals import Invocation, Job
from anchorqa.plan.reuse import is_trained_by_an_earlier_release, work_of
from anchorqa.runtime import events, protection
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import read_json
from anchorqa.runtime.tables import provenance_of

ADVICE = """The checkpoints are as they were. Either:
- undo the change, or make it under a new name in the config, so that both stand side by side;
- go on and train again: add --config protect_minutes=null (to keep a checkpoint, first copy it);
- accept the results that you have as up to date: add --touch."""
SHOWN = 10


def protect_checkpoints(invocation: Invocation, minutes: float | None) -> None:
    """Refuse a run that is sure to train one again. If it only might, its job finds out."""
    _release(invocation, list(filter(_trains, invocation.jobs)))  # what a killed run held
    if invocation.is_touch or not (jobs := _threatening(invocation, minutes)):
        return
    if _is_certain(jobs):
        raise UserError(_message(jobs))
    warn_of_training(invocation, minutes)
    invocation.at_exit(lambda: _release(invocation, jobs))
    for job in jobs:
        protection.hold(job.outputs[0], _message([job]))


def warn_of_training(invocation: Invocation, minutes: float | None) -> None:
    if not (jobs := _threatening(invocation, minutes)):
        return
    if _is_certain(jobs):
        events.warn(f"Warning: a real run stops at once, because {_message(jobs)}")
    else:
        events.warn(
            f"Warning: unless the training data comes out the same, this run stops, because {_message(jobs)}"
        )


def minutes_trained(checkpoint: Path) -> float:
    with suppress(UserError):  # it is missing, damaged, or no checkpoint
        return read_json(checkpoint / "training.json")["seconds"] / 60
    return 0


def _release(invocation: Invocation, jobs: list[Job]) -> None:
    for checkpoint in protection.release([job.outputs[0] for job in jobs]):
        # Snakemake records the inputs of a job that failed too, and would take the old checkpoint for theirs.
        invocation.forget(checkpoint)


def _trains(job: Job) -> bool:
    return bool(job.outputs) and job.outputs[0].parent == Path(paths.checkpoint(""))


def _threatening(invocation: Invocation, minutes: float | None) -> list[Job]:
    """The planned jobs that would replace a long-trained checkpoint."""
    if minutes is None:
        return []
    return [job for job in invocation.planned if _trains(job) and minutes_trained(job.outputs[0]) > minutes]


def _is_certain(jobs: list[Job]) -> bool:
    """If not, their inputs may come out the same, and the checkpoints be reused."""
    unknown = (job for job in jobs if not is_trained_by_an_earlier_release(job))
    return any(job.reasons.is_forced or not work_of(job).may_be_finished() for job in unknown)


def _message(jobs: list[Job]) -> str:
    lost = {f"{job.outputs[0]} ({minutes_trained(job.outputs[0]):,.0f} minutes)" for job in jobs}
    causes = {earlier for job in jobs for earlier in job.with_earlier() if earlier.is_planned}
    changes = {f"{job.outputs[0]}: {change}" for job in causes for change in _changes(job)}
    return f"this run would discard long training:\n{_listed(lost)}What changed:\n{_listed(changes)}{ADVICE}"


def _listed(lines: set[str]) -> str:
    more = [f"and {len(lines) - SHOWN} more"] if len(lines) > SHOWN else []
    return "".join(f"  {line}\n" for line in [*sorted(lines)[:SHOWN], *more])


def _changes(job: Job) -> Iterator[str]:
    """The job's own reasons to run, as opposed to those that it inherits."""
    reasons = job.reasons
    if reasons.has_other_params:
        yield from _differences(job) or ["its settings or its code changed"]
    if reasons.is_forced:
        yield "it is forced to run"
    if reasons.has_other_command:
        yield f"the command of the rule {job.rule} changed"
    if reasons.has_other_inputs:
        yield "it has other inputs"
    if not job.outputs[0].exists():
        yield "it is missing"
    yield from (f"{file} is newer" for file in reasons.newer_inputs)


def _differences(job: Job) -> list[str]:
    if not (before := provenance_of(job.outputs[0])):
        return []
    old = before["settings"]
    new = json.loads(job.params.settings)
    keys = (key for key in {*old, *new} if old.get(key) != new.get(key))
    differences = [f"{key}: {json.dumps(old.get(key))} → {json.dumps(new.get(key))}" for key in keys]
    if before["code"] != job.params.code:
        differences.append(f"the code of {before['stage']} changed")
    return differences
