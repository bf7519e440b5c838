"""Runs one job of the workflow: reuses finished work if there is some, and else starts the stage.

    python -m anchorqa.runtime.job STAGE --reads INPUTS --writes OUTPUTS -- ARGUMENTS OF THE STAGE

The stage is imported only if it must run, so a job whose work is finished takes about a second.
"""

import argparse
import json
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from anchorqa.runtime import protection
from anchorqa.runtime.batching import jobs_to_take_on
from anchorqa.runtime.code import code_hash
from anchorqa.runtime.digests import content_digest, text_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import collect_garbage_less_often
from anchorqa.runtime.provenance import begin_job
from anchorqa.runtime.stage import call, reporting, start_logging
from anchorqa.runtime.store import Work

log = logging.getLogger("anchorqa")

REUSED = "Reused finished work"


@dataclass(frozen=True)
class Command:
    stage: str
    arguments: list[str]
    settings: dict[str, Any]
    code: str
    log: Path | None
    work: Work

    @classmethod
    def parse(cls, words: Sequence[str]) -> "Command":
        """`words` follow the module's name on the command line."""
        end = words.index("--")
        arguments = list(words[end + 1 :])
        parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
        parser.add_argument("stage")
        parser.add_argument("--reads", type=Path, nargs="*", default=[])
        parser.add_argument("--writes", type=Path, nargs="+", required=True)
        parser.add_argument("--wiring", default="", help="a digest of the rule's command")
        parser.add_argument("--settings", type=json.loads, default={})
        parser.add_argument("--code", default="")
        parser.add_argument("--log", type=Path)
        given, _ = parser.parse_known_args([*words[:end], *arguments])
        # Which share of the work a job has is told by its output's name.
        settings = given.settings | {"shard": None, "shards": None}
        task = text_digest([given.stage, given.wiring, given.code, settings])[:16]
        work = Work(task, given.reads, given.writes)
        return cls(given.stage, arguments, given.settings, given.code, given.log, work)


def main(words: Sequence[str]) -> None:
    job = Command.parse(words)
    start_logging(job.log)
    with reporting():
        begin_job(job.stage, job.settings, job.code, job.work.key)
        if job.work.restore():
            log.info("%s: %s", REUSED, job.work.writes[0])
            return
        protection.refuse_if_held(job.work.writes[0])
        _do(job)
        outputs = []
        for other in jobs_to_take_on(job.work.writes[0]):
            _do_in_advance(Command.parse(other["arguments"]))
            outputs.append(Path(other["output"]))
        for output in outputs:  # its own job restores it from the store. Snakemake would warn of finding it
            output.unlink(missing_ok=True)


def _do(job: Command) -> None:
    _check_code(job)
    call(import_module(job.stage).main, job.arguments, job.work.reads, job.work.key)
    if replace(job.work).key == job.work.key:  # or else an input was edited meanwhile
        job.work.save()
    else:
        job.work.enter(content_digest([output]) for output in job.work.writes)


def _do_in_advance(job: Command) -> None:
    """Its output is dated long ago. So Snakemake runs the job itself, also after a stop, and records it."""
    output = job.work.writes[0]
    try:
        output.unlink(missing_ok=True)
        begin_job(job.stage, job.settings, job.code, job.work.key)
        if not job.work.restore():
            log.info("The model is loaded, so this job also makes %s.", output)
            _do(job)
        os.utime(output, (0, 0))
    except Exception:  # its own job will meet the fault, and report it
        log.debug("%s is left to its own job.", output)
        output.unlink(missing_ok=True)


def _check_code(job: Command) -> None:
    """The hash was taken when the run was planned. Work by other code must not be kept under it."""
    planned, *plugins = job.code.split("+")
    if planned != "none" and code_hash(job.stage, *plugins) != planned:
        modules = " or ".join([*plugins, job.stage])
        raise UserError(f"the code of {modules} was edited after this run began. Run the same command again.")


if __name__ == "__main__":
    collect_garbage_less_often()
    main(sys.argv[1:])
