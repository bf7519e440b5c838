"""The first step of every run: the validated config, and the environment of its jobs."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from anchorqa.config.checks import idle_settings
from anchorqa.config.layers import Layer, standing_layers
from anchorqa.config.load import load
from anchorqa.config.schema import Config
from anchorqa.plan.batching import batch_predictions
from anchorqa.plan.guard import protect_checkpoints, warn_of_training
from anchorqa.plan.internals import Invocation
from anchorqa.plan.job import refuse
from anchorqa.plan.leaks import check_searches
from anchorqa.plan.machine import check_machine
from anchorqa.plan.overwriting import check_outputs
from anchorqa.plan.reuse import accept_earlier_training, accept_outputs, mark_forced
from anchorqa.plan.runs import record_runs
from anchorqa.plan.whole import Plan
from anchorqa.runtime import events
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import collect_garbage_less_often, count_gpus
from anchorqa.runtime.memory import memory_mb
from anchorqa.runtime.migration import ensure_manifest
from anchorqa.runtime.presence import announce
from anchorqa.runtime.store import RESULTS
from anchorqa.sources.download import CONNECTIONS, CONTACT


def start(workflow: Any, config: Mapping[str, Any], home: Path) -> Plan:
    """The plan of `home/config.yaml` overridden by the configs of this Snakemake run."""
    invocation = Invocation(workflow)
    collect_garbage_less_often()
    _prepare_environment()
    keep_slurm_conf(home)
    _share_the_machine(invocation)
    if invocation.uses_conda:
        refuse(
            "--sdm conda is not supported, since all rules share Snakemake's own environment. Leave it out. "
            f"To make that environment with conda: conda env create --file {home / 'envs/anchorqa.yaml'}"
        )
    try:
        layers = [*standing_layers(home, Path()), *_given_configs(invocation, config)]
        loaded = load(layers)
    except UserError as error:
        refuse(str(error))
    if loaded.contact:
        os.environ[CONTACT] = loaded.contact
    if invocation.is_main:  # a cluster's jobs read the config again
        for warning in idle_settings(layers, loaded):
            events.warn(f"Warning: {warning}")
        invocation.at_exit(lambda: _finish(invocation, loaded))
    plan = Plan(loaded, home, lambda: invocation.is_main and not invocation.is_dry)
    invocation.at_start(lambda: _before_jobs(invocation, plan))
    return plan


def _before_jobs(invocation: Invocation, plan: Plan) -> None:
    config = plan.config
    announce()
    if not invocation.is_remote:
        invocation.start_jobs_at_any_rate()
    RESULTS.mkdir(exist_ok=True)
    ensure_manifest(RESULTS)
    try:
        if not invocation.is_touch:
            check_machine(invocation, bool(config.verifier))
            check_outputs(invocation.planned, config)
            check_searches(invocation.planned, plan.sources)
            for job in invocation.planned:
                if job.rule == "ensemble":
                    plan.ensembles.check_readers_can_write(job.wildcards["name"], job.wildcards["dev"])
            accept_earlier_training(invocation.planned)
        protect_checkpoints(invocation, config.protect_minutes)
        if invocation.is_touch:
            accept_outputs(invocation.jobs)
        else:
            mark_forced(invocation.planned)
            batch_predictions(invocation)
    except UserError as error:
        refuse(str(error))
    if events.is_watched():
        _send_plan(invocation, plan)


def _send_plan(invocation: Invocation, plan: Plan) -> None:
    from anchorqa.plan.downloads import download_of  # plain Snakemake need not wait for the import

    planned = [job for job in invocation.planned if job.outputs]
    jobs = [
        events.PlannedJob(id=job.number, rule=job.rule, output=str(job.outputs[0]), log=str(job.logs[0]))
        for job in planned
    ]
    events.send(
        "plan", jobs=jobs, downloads=[it for job in planned if (it := download_of(job, plan.sources))]
    )


def _finish(invocation: Invocation, config: Config) -> None:
    """Snakemake calls no handler in a dry run, or where there is nothing to be done."""
    ensure_manifest(RESULTS)
    if invocation.is_dry:
        warn_of_training(invocation, config.protect_minutes)
    else:
        record_runs(invocation, config)


def _share_the_machine(invocation: Invocation) -> None:
    """Not in a profile, since the user's --resources or another profile's would replace these."""
    invocation.budget("gpu", max(count_gpus(), 1))  # a model's job for each GPU, or one at a time on the CPU
    invocation.budget("connections", CONNECTIONS)
    if (
        invocation.is_main and not invocation.may_submit
    ):  # a budget would also cap what a cluster is asked for
        invocation.budget("mem_mb", memory_mb())


def _given_configs(invocation: Invocation, config: Mapping[str, Any]) -> list[Layer]:
    if invocation.is_module:
        return [Layer("the importing workflow's config", config)]
    # Read apart, since Snakemake's own merge lets one config's source inherit from another's.
    return [*map(Layer.read, invocation.configfiles), Layer("--config", invocation.config_keys)]


def _prepare_environment() -> None:
    # Stages run under Snakemake's own Python, also where its environment was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    # torch and numba each have OpenMP threads. Idle ones would spin on cores that are needed.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # `python -m` finds users' modules in the run's directory, so planning must find them there too.
    sys.path.insert(0, str(Path.cwd()))


def keep_slurm_conf(home: Path) -> None:
    """Inside a Slurm job, Snakemake calls srun without SLURM_CONF, which some sites' srun needs."""
    is_needed = "SLURM_JOB_ID" in os.environ and "SLURM_CONF" in os.environ
    if is_needed and "ANCHORQA_SRUN" not in os.environ and (srun := shutil.which("srun")):
        os.environ["ANCHORQA_SRUN"] = srun
        os.environ["ANCHORQA_SLURM_CONF"] = os.environ["SLURM_CONF"]
        os.environ["PATH"] = os.pathsep.join([str(home / "profiles/slurm/bin"), os.environ["PATH"]])
