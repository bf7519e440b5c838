"""Lets the first job that loads a model do the work of the run's other jobs on that model.

Each of those still runs in its turn, and finds its work finished. So a table remains the unit of reruns.
"""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

VARIABLE = "ANCHORQA_BATCHES"  # names the file that lists the jobs


class BatchedJob(TypedDict):
    model: str
    output: str
    arguments: list[str]  # of `runtime.job`
    awaited: list[str]  # its inputs that this run makes


def publish(jobs: Sequence[BatchedJob], file: Path) -> None:
    """Tell the jobs that this process will start. A job must be listed after those whose outputs it reads."""
    file.write_text(json.dumps(jobs))
    os.environ[VARIABLE] = str(file)


def jobs_to_take_on(output: Path) -> Iterator[BatchedJob]:
    """The others on the same model as the job that makes `output`, each if its inputs are ready by then."""
    if not (name := os.environ.get(VARIABLE)) or not Path(name).exists():
        return
    jobs = json.loads(Path(name).read_text())
    started = Path(name).stat().st_mtime
    models = {job["model"] for job in jobs if Path(job["output"]) == output}
    others = [job for job in jobs if job["model"] in models and Path(job["output"]) != output]
    made_here = set()

    def is_ready(file: Path) -> bool:
        return file.exists() and (file in made_here or file.stat().st_mtime >= started)

    for job in others:
        if not is_ready(Path(job["output"])) and all(is_ready(Path(file)) for file in job["awaited"]):
            yield job
            made_here.add(Path(job["output"]))
