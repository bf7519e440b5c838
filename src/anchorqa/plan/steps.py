"""Makes a step of a kind, and a job of steps. No kind is named here or elsewhere in the plan but BM25."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from anchorqa.config.trials import whole_name
from anchorqa.paths import digest
from anchorqa.plan.job import code, refuse
from anchorqa.plan.models import MODEL_THREADS, checked_model
from anchorqa.plan.sources import JAVA, Sources
from anchorqa.runtime.code import module_file, own_code_hash
from anchorqa.runtime.digests import remembered_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import Kind, Place, as_json
from anchorqa.runtime.settings import Shards, SourceFile
from anchorqa.runtime.steps import Record, Step

S = TypeVar("S", bound=Step)

# The fields of steps that say where something lies. Its content counts, so moving it reruns nothing.
_PLACES = {"sentences", "links", "contexts", "evidence", "searches", "first", "first_predictions"}


@dataclass(frozen=True)
class StepJob:
    """As a rule's param, it stands for the JSON that the stage is handed. Snakemake does not compare it."""

    argument: Record
    settings: dict[str, Any]  # by which a rerun is decided
    kinds: Sequence[Kind]
    inputs: dict[str, Any]

    def __str__(self) -> str:
        return self.argument.model_dump_json()

    @property
    def modules(self) -> list[str]:
        return list(dict.fromkeys(module for kind in self.kinds for module in kind.modules()))


class Steps:
    def __init__(self, sources: Sources, is_live: Callable[[], bool]):
        self._is_live = is_live
        self.sources = sources
        self.config = sources.config
        self._splits = {name: list(entry.splits) for name, entry in self.config.datasets.items()}

    def place(self, dataset: str, split: str, wiki: str | None = None) -> Place:
        return Place(
            dataset,
            split,
            self._splits,
            whole_name(self.config, dataset),
            wiki or "",
            is_live=self._is_live(),
        )

    def make(self, step: type[S], kind: Kind, place: Place, key: str, **fields: Any) -> S:
        """`key` is where the config names the kind. `fields` may add `settings` and `files` too."""
        try:
            settings = kind.step_settings(place) | fields.pop("settings", {})
            files = {**kind.step_files(place), **fields.pop("files", {})}
        except UserError as error:
            refuse(f"{key}: {error}")
        return step(
            kind=kind.kind,
            settings=settings,
            files={
                name: self.sources.file(it) if isinstance(it, SourceFile) else it
                for name, it in files.items()
            },
            code=kind.users_code and _checked_code_hash(kind.users_code, key),
            **fields,
        )

    def inputs(self, kinds: Sequence[Kind], steps: Sequence[Step]) -> dict[str, list[str]]:
        """The steps' files, and what must be there before them."""
        files = [file for step in steps for file in step.inputs()]
        for kind in kinds:
            if kind.model_folder:
                checked_model(kind.model_folder)
        return {"step_files": files, "checked": self.sources.checked(*self.sources_among(files))}

    def job(self, kind: Kind, step: Step, **inputs: Any) -> StepJob:
        inputs |= self.inputs([kind], [step])
        return StepJob(step, tracked(step), [kind], inputs)

    def sources_among(self, files: Sequence[str]) -> list[SourceFile]:
        return [
            source for file in files if not file.startswith("results/") and (source := self.sources.at(file))
        ]


class StepRule:
    """The functions of a rule that runs steps. `job_of` plans the job that the rule's wildcards name."""

    def __init__(self, stage: str, job_of: Callable[[Any], StepJob]):
        self.stage = stage
        self._job_of = job_of
        self._jobs: dict[tuple[tuple[str, str], ...], StepJob] = {}

    def job(self, wildcards: Any) -> StepJob:
        key = tuple(wildcards.items())
        if key not in self._jobs:
            self._jobs[key] = self._job_of(wildcards)
        return self._jobs[key]

    def inputs(self, wildcards: Any) -> dict[str, Any]:
        return self.job(wildcards).inputs

    def java(self, wildcards: Any) -> list[str]:
        return [JAVA] if any(kind.needs_java for kind in self.job(wildcards).kinds) else []

    def settings(self, wildcards: Any) -> str:
        return as_json(**self.job(wildcards).settings)

    def code(self, wildcards: Any) -> str:
        return code(self.stage, *self.job(wildcards).modules)

    def content(self, wildcards: Any) -> str:
        return content_of_own(*self.job(wildcards).inputs["step_files"])

    def gpu(self, wildcards: Any) -> int:
        return int(any(kind.uses_gpu for kind in self.job(wildcards).kinds))

    def threads(self, wildcards: Any) -> int:
        return MODEL_THREADS if self.gpu(wildcards) else 1


def tracked(step: Step) -> dict[str, Any]:
    """The settings by which a rerun is decided. The code hash tells built-in kinds apart."""
    further = step.model_dump(exclude={*Step.model_fields, *_PLACES}, exclude_none=True)
    if step.code is None:
        return step.settings | further
    return {"kind": step.kind, "options": step.settings, "files": list(step.files), **further}


def content_of_own(*names: str) -> str:
    """A digest of the user's own files among `names`. Snakemake misses one that an older one replaces.

    As a param, it must depend on the wildcards alone: Snakemake does not compare one that reads the inputs.
    """
    is_ours = ("results/", "resources/")
    try:
        return digest(
            repr([remembered_digest([Path(name)]) for name in names if not name.startswith(is_ours)])
        )
    except UserError as error:
        refuse(str(error))


def sharded(split: str, shards: Shards) -> str:
    """The name of a split's whole table: "dev", or "dev.of5" for five shards that are joined."""
    count = shards if isinstance(shards, int) else dict[str, int](shards.items()).get(split, 1)
    return f"{split}.of{count}" if count > 1 else split


def shards_of(count: int) -> list[str]:
    return [f".{number}of{count}" for number in range(1, count + 1)]


def _checked_code_hash(name: str, key: str) -> str:
    """The hash of the user's module in "module:attribute"."""
    module = name.partition(":")[0]
    if module.endswith(".py") and module_file(module) is None:
        refuse(f"{key}: {name}: name the module without .py, as '{name.replace('.py:', ':')}'.")
    if module_file(module) is None:
        refuse(f"{key}: {name}: there is no module '{module}'. Put it in the run's directory, or install it.")
    try:
        return own_code_hash(module)
    except SyntaxError as error:
        refuse(f"{key}: {name}: {error.filename}, line {error.lineno}: {error.msg}.")
