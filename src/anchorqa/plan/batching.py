"""Finds the prediction jobs that can share a loaded model. `runtime/batching.py` has their side."""

import os
import tempfile
from pathlib import Path

from anchorqa.plan.internals import Invocation, Job
from anchorqa.plan.steps import StepJob
from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.runtime import batching


def batch_predictions(invocation: Invocation) -> None:
    """Only where jobs with a model run one at a time. With several GPUs or nodes they run side by side."""
    if invocation.is_remote or invocation.budget_of("gpu") != 1:
        return
    planned = invocation.planned
    outputs = {output for job in planned for output in job.outputs}
    jobs = [
        batching.BatchedJob(
            model=model,
            output=str(job.outputs[0]),
            arguments=job.call[1:],
            awaited=[str(file) for file in job.inputs if file in outputs],
        )
        for job in sorted(filter(_model_of, planned), key=lambda job: len(job.with_earlier()))
        if (model := _model_of(job))
    ]
    handle, name = tempfile.mkstemp(prefix="anchorqa-", suffix=".json", dir=".snakemake")
    os.close(handle)
    invocation.at_exit(Path(name).unlink)
    batching.publish(jobs, Path(name))


def _model_of(job: Job) -> str | None:
    steps = job.params.get("steps") if job.rule == "predict" and job.asks_for_gpu else None
    if isinstance(steps, StepJob) and isinstance(steps.kinds[0], Trainable):
        return steps.argument.model_dump()["files"]["model"]
    return None
