"""The one module that reads Snakemake's internals. tests/plan/test_internals.py checks each assumption."""

import atexit
import os
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from anchorqa.plan.job import CALLS, Value


class Reasons(NamedTuple):
    """A job's own reasons to run, without those that it inherits from the planned jobs before it."""

    is_forced: bool
    has_other_params: bool
    has_other_command: bool
    has_other_inputs: bool
    newer_inputs: list[str]


@dataclass(frozen=True)
class Job:
    """`wildcards`, `input`, `output` and `params` are named lists, as a rule's own functions see them."""

    _job: Any

    @property
    def number(self) -> int:
        return self._job.dag.jobid(self._job)

    @property
    def rule(self) -> str:
        return self._job.rule.name

    @property
    def call(self) -> list[str]:
        """The words that follow `python -m` in its command. An importing workflow's own job has none."""
        words: list[str] = []
        for word in CALLS.get(self._job.rule.shellcmd, ()):
            value = attrgetter(word.name)(self._job) if isinstance(word, Value) else word
            words += map(str, value if isinstance(value, list) else [value])
        return list(filter(None, words))

    @property
    def wildcards(self) -> Any:
        return self._job.wildcards

    @property
    def input(self) -> Any:
        return self._job.input

    @property
    def output(self) -> Any:
        return self._job.output

    @property
    def params(self) -> Any:
        return self._job.params

    @property
    def inputs(self) -> list[Path]:
        return list(map(Path, self._job.input))

    @property
    def outputs(self) -> list[Path]:
        return list(map(Path, self._job.output))

    @property
    def logs(self) -> list[Path]:
        return list(map(Path, self._job.log))

    @property
    def asks_for_gpu(self) -> bool:
        return bool(self._job.resources.get("gpu"))

    @property
    def is_planned(self) -> bool:
        return self._job.dag.needrun(self._job)

    @property
    def is_waiting(self) -> bool:
        """Planned, and not finished yet."""
        return self.is_planned and not self._job.dag.finished(self._job)

    @property
    def was_killed(self) -> bool:
        """Whether an earlier run ended while the job ran. It can be asked only before the jobs start."""
        workflow = self._job.dag.workflow
        return bool(workflow.async_run(workflow.persistence.incomplete(self._job)))

    @property
    def reasons(self) -> Reasons:
        reason = self._job.dag.reason(self._job)
        return Reasons(
            is_forced=bool(reason.forced),
            has_other_params=bool(reason.params_changed),
            has_other_command=bool(reason.code_changed),
            has_other_inputs=bool(reason.input_changed),
            newer_inputs=sorted(map(str, reason.updated_input - reason.updated_input_run)),
        )

    def date_of(self, output: Path) -> float | None:
        """The date that `output` had when this job last ended, if it ever has."""
        record = self._job.dag.workflow.persistence.metadata(self._job.output[self.outputs.index(output)])
        return record and record.endtime

    def with_earlier(self) -> list["Job"]:
        """This job, and all that it depends on."""
        dag = self._job.dag
        return list(map(Job, dag.bfs(dag.dependencies, self._job)))


class Invocation:
    """One call of Snakemake. `workflow` is the Snakefile's."""

    def __init__(self, workflow: Any):
        self._workflow = workflow
        # These are known while the Snakefile is read.
        self.configfiles = list(map(Path, workflow.config_settings.configfiles))
        self.config_keys: dict[str, Any] = dict(workflow.config_settings.config)  # what --config gave
        self.may_submit = workflow.resource_settings.nodes is not None  # as a cluster needs --jobs
        self.is_main: bool = workflow.is_main_process  # and no job on a cluster's node
        self.is_module = bool(workflow.modifier.skip_configfile)  # and given its config by another workflow
        self.uses_conda = any(way.name == "CONDA" for way in workflow.deployment_settings.deployment_method)

    @property
    def is_dry(self) -> bool:
        return self._workflow.dryrun

    @property
    def is_touch(self) -> bool:
        return self._workflow.touch

    @property
    def is_remote(self) -> bool:
        return self._workflow.non_local_exec

    @property
    def targets(self) -> set[str]:
        return set(map(str, self._workflow.dag_settings.targets))

    @property
    def jobs(self) -> list[Job]:
        """All that the targets depend on, also those that are up to date."""
        return list(map(Job, self._workflow.dag.jobs))

    @property
    def planned(self) -> list[Job]:
        return [job for job in self.jobs if job.is_planned]

    def budget(self, resource: str, amount: int) -> None:
        """Limit what the running jobs ask for together, unless the user has.

        A job that asks for more is given the whole amount, and so runs alone.
        """
        if resource not in self._workflow.global_resources.keys():  # noqa: SIM118, as it is no dict
            self._workflow.register_resource(resource, amount)

    def budget_of(self, resource: str) -> int:
        return self._workflow.global_resources[resource].value

    def start_jobs_at_any_rate(self) -> None:
        """Only a cluster needs the limit. With it, Snakemake wakes once a second for each past job."""
        self._workflow.scheduler.job_rate_limiter = None

    def forget(self, output: Path) -> None:
        """Drop Snakemake's record of the job that made `output`."""
        from snakemake.io import IOFile  # the commands that only read results need not wait for it

        self._workflow.persistence.cleanup_metadata(IOFile(str(output)))

    def at_start(self, action: Callable[[], None]) -> None:
        """Call `action` before any job. Snakemake itself calls only the main Snakefile's last `onstart`."""
        workflow, register = self._workflow, self._workflow.onstart

        def put_before(handler: Callable[..., None]) -> None:
            def both(log: Any) -> None:
                action()
                handler(log)

            workflow._onstart = both

        def onstart(handler: Callable[..., None]) -> None:
            register(handler)
            if workflow._onstart is handler:
                put_before(handler)

        put_before(workflow._onstart)
        workflow.onstart = onstart

    def at_exit(self, action: Callable[[], None]) -> None:
        """Call `action` in the run's folder as the program ends, if it came as far as planning jobs."""
        directory = Path.cwd()

        def call() -> None:
            if self._workflow.dag is not None and self._workflow.execution_settings is not None:
                os.chdir(directory)
                action()

        atexit.register(call)
