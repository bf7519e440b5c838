"""Stops a run at its start if the machine cannot do one of its jobs, rather than hours later."""

from anchorqa.plan.internals import Invocation
from anchorqa.plan.steps import StepJob
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import has_gpu
from anchorqa.runtime.kind import Kind
from anchorqa.runtime.memory import memory_mb
from anchorqa.runtime.settings import Pretrained

VERIFIER_BYTES = 800_000_000  # of its default models, as measured beside the default reader


def check_machine(invocation: Invocation, has_verifier: bool) -> None:
    if invocation.is_remote:
        return
    if not has_gpu():
        for kind in _kinds_to_download(invocation):
            check_memory(kind, has_verifier)
    elif any(job.asks_for_gpu for job in invocation.planned):
        from anchorqa.models.device import check_gpus

        check_gpus()


def _kinds_to_download(invocation: Invocation) -> list[Kind]:
    planned = invocation.planned
    folders = {str(job.outputs[0]) for job in planned if job.rule == "model"}
    steps = (job.params.get("steps") for job in planned)
    kinds = (kind for step in steps if isinstance(step, StepJob) for kind in step.kinds)
    return [kind for kind in kinds if kind.model_folder in folders]


def check_memory(kind: Kind, has_verifier: bool = False) -> None:
    from anchorqa.plan.downloads import hub_model  # a run that downloads nothing need not wait for the import

    if not isinstance(kind, Pretrained) or not (model := hub_model(kind.model, kind.revision)).size:
        return
    beside = VERIFIER_BYTES if has_verifier and getattr(kind, "verify_options", False) else 0
    needed, there = (kind.memory(model.config, model.size) + beside) / 1e9, memory_mb() / 1000
    if needed > there:
        raise UserError(
            f"{kind.model} needs about {needed:.1f} GB of memory, and {there:.1f} GB are here. Nothing was "
            f"downloaded. Use a smaller model, as NAME_quick and 'answer --quick' do, or one behind a server."
        )
