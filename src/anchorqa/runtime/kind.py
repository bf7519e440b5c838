"""What every kind tells the plan about itself: its settings, its files and its code."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, BeforeValidator, JsonValue, model_validator
from pydantic_core import PydanticCustomError

from anchorqa import paths
from anchorqa.kinds import KINDS
from anchorqa.runtime.errors import suggest
from anchorqa.runtime.settings import OwnArguments, Pretrained, Section, SourceFile, is_dotted_name

Values = dict[str, JsonValue]
Files = Mapping[str, str | SourceFile]  # by the name of the worker's argument


@dataclass(frozen=True)
class Place:
    """Where in a run a kind is put to work. What does not apply to its job is empty."""

    dataset: str = ""
    split: str = ""
    splits: Mapping[str, Collection[str]] = field(default_factory=dict)  # those that each data set has
    whole_dataset: str = ""  # that of which a trial answers the first questions; else `dataset`
    wiki: str = ""
    corpus: str = ""
    corpus_settings: Any = None  # its entry of `corpora`
    depth: int = 0  # of a search
    is_live: bool = False  # jobs are about to run, so the plan may use the network

    def earlier_splits(self) -> dict[str, str]:
        """The tables of questions that a job may read beside its own. One on dev never reads test."""
        earlier = {"train": [], "dev": ["train"], "test": ["train", "dev"]}[self.split]
        return {it: paths.questions(self.dataset, it) for it in earlier if it in self.splits[self.dataset]}


class Kind(Section):
    """The settings of a kind. Its module imports torch and other slow libraries only inside functions."""

    kind: str
    """A built-in kind, or your class as `module:Class`."""

    needs_java: ClassVar[bool] = False

    @staticmethod
    def worker() -> type:
        """The class that does the work. `Step.load` says how it is made."""
        raise NotImplementedError

    def step_settings(self, place: Place) -> Values:
        """The settings that the worker is made with. A change to one reruns its job."""
        of_the_plan = {"kind", "evidence", "unsure", "shards", "corpus", "links", "depth", "reads", "share"}
        return self.model_dump(mode="json", exclude=of_the_plan | {"model", "revision", "verify_options"})

    def step_files(self, place: Place) -> Files:
        """The files that the worker is made with. They are inputs of its job."""
        return {"model": self.model_folder} if self.model_folder else {}

    def memory(self, model_config: Values, weight_bytes: int) -> int:
        """About how many bytes its job needs on a CPU, for a model with that config.json. 0 is unknown."""
        return 0

    def modules(self) -> list[str]:
        """Those that its job loads by name. An edit to one, or to what it imports, reruns the job."""
        return [type(self).__module__, *([self.users_code.partition(":")[0]] if self.users_code else [])]

    @property
    def model_folder(self) -> str | None:
        """A kind that inherits from `Pretrained` has its model fetched."""
        return paths.model(self.model, self.revision) if isinstance(self, Pretrained) else None

    @property
    def uses_gpu(self) -> bool:
        return self.model_folder is not None

    @property
    def label(self) -> str:
        """What the names of its outputs start with."""
        return paths.safe_name(Path(self.model).name) if isinstance(self, Pretrained) else self.kind

    @property
    def users_code(self) -> str | None:
        """The user's class or function that it runs, as "module:name"."""
        return None

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_kinds_keys(cls, entry: Any) -> Any:
        for key in entry if isinstance(entry, dict) else ():
            if key not in cls.model_fields:
                kind = entry.get("kind", cls.model_fields["kind"].default)
                context = {"key": str(key), "kind": kind, "advice": suggest(str(key), cls.model_fields)}
                message = "'kind: {kind}' has no such key. Remove or correct it. {advice}"
                raise PydanticCustomError("unknown_key", message, context)
        return entry


class UsersKind(Kind, OwnArguments):
    """A user's class, which `kind` names as "module:Class"."""

    def step_settings(self, place: Place) -> Values:
        return dict(self.options)

    def step_files(self, place: Place) -> Files:
        return dict(sorted(self.files.items()))

    @property
    def label(self) -> str:
        return self.kind.partition(":")[2]

    @property
    def users_code(self) -> str:
        return self.kind

    def identity(self) -> Values:
        """What its outputs are named by. A file's checksum is no part of it."""
        files: Values = {name: source.location for name, source in self.files.items()}
        return {"kind": self.kind, "options": dict(self.options), "files": files}


def built_in(job: str, name: str) -> type[Kind]:
    """The kind that `anchorqa.kinds` lists under a job, such as "reader", and a name."""
    module, _, attribute = KINDS[job][name].partition(":")
    return getattr(import_module(module), attribute)


def kind_named(job: str, name: object, users: type[Kind] | None) -> type[Kind]:
    """`users` is the kind of a user's class, where one may do this job."""
    if isinstance(name, str) and name in KINDS[job]:
        return built_in(job, name)
    if users and is_dotted_name(str(name)):
        return users
    advice = f"choose from {', '.join(KINDS[job])}" + ", or name your class as module:Class" * bool(users)
    raise PydanticCustomError("unknown_key", "{advice}.", {"key": "kind", "advice": advice})


def told_by_kind(job: str, users: type[Kind] | None = None, default: str | None = None) -> BeforeValidator:
    """Makes an entry of the config the settings of the kind that it names."""

    def validate(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        return kind_named(job, entry.get("kind", default), users).model_validate(entry)

    return BeforeValidator(validate)


def as_json(section: BaseModel | None = None, /, **values: Any) -> str:
    """A section's fields and `values` as sorted JSON, so that the order of keys counts for nothing."""
    fields = section.model_dump(mode="json") if section else {}
    return json.dumps(fields | values, sort_keys=True, default=lambda model: model.model_dump(mode="json"))
