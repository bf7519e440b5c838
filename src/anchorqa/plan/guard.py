"""Stops a run before it would train a long-trained checkpoint again, and says what changed."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from anchorqa.plan.job import refuse

ADVICE = """Nothing has been changed. Either:
- undo the change, or make it under a new name in the config, so that both stand side by side;
- go on and train again: add --config protect_minutes=null (to keep a checkpoint, first copy it);
- accept the results that you have as up to date: add --touch."""
SHOWN = 10


def protect_checkpoints(workflow: Any, minutes: float | None) -> None:
    if minutes is None or workflow.touch:
        return
    dag = workflow.dag
    costs = {job: _minutes(Path(job.output[0])) for job in dag.needrun_jobs() if job.output}
    if not (at_risk := [job for job, cost in costs.items() if cost > minutes]):
        return
    upstream = dag.bfs(dag._dependencies, *at_risk, stop=lambda job: not dag.needrun(job))
    changes = sorted({f"{job.output[0]}: {change}" for job in upstream for change in _changes(dag, job)})
    lost = sorted(f"{job.output[0]} ({costs[job]:,.0f} minutes)" for job in at_risk)
    refuse(f"this run would discard long training:\n{_listed(lost)}What changed:\n{_listed(changes)}{ADVICE}")


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - SHOWN} more"] if len(lines) > SHOWN else []
    return "".join(f"  {line}\n" for line in [*lines[:SHOWN], *more])


def _minutes(output: Path) -> float:
    record = output / "training.json"
    return json.loads(record.read_bytes())["seconds"] / 60 if record.is_file() else 0


def _changes(dag: Any, job: Any) -> Iterator[str]:
    """The job's own reasons to run, as opposed to those that it inherits."""
    reason, output = dag.reason(job), Path(job.output[0])
    if reason.params_changed:
        yield from _differences(_made_with(output), job.params) or ["its settings or its code changed"]
    if reason.forced:
        yield "it is forced to run"
    if reason.code_changed:
        yield f"the command of the rule {job.rule.name} changed"
    if reason.input_changed:
        yield "it has other inputs"
    if not output.exists():
        yield "it is missing"
    yield from (f"{file} is newer" for file in reason.updated_input - reason.updated_input_run)


def _made_with(output: Path) -> dict[str, Any]:
    from anchorqa.runtime.tables import read_record

    if output.suffix == ".parquet" and output.is_file():
        return read_record(output)
    records = (output / "training.json", output / "anchorqa.json", output / "origin.json")
    return next((json.loads(path.read_bytes())["provenance"] for path in records if path.is_file()), {})


def _differences(before: dict[str, Any], params: Any) -> list[str]:
    if not before:
        return []
    old, new = before["settings"], json.loads(params.settings)
    keys = (key for key in {*old, *new} if old.get(key) != new.get(key))
    found = [f"{key}: {json.dumps(old.get(key))} → {json.dumps(new.get(key))}" for key in keys]
    return found + [f"the code of {before['stage']} changed"] * (before["code"] != params.code)
