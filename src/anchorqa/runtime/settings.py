"""What all settings share.

Each setting is declared once, in the `settings.py` of the package that uses it. Those modules import no heavy
library, and hold no code that a stage runs. They are left out of the code hash, since a job's settings are
compared by value.
"""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar
from urllib.parse import quote, unquote, urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import PydanticCustomError

from anchorqa.runtime.addresses import is_url, without_secrets
from anchorqa.runtime.errors import suggest

NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]*"
BUNDLED = "bundled:"
HUB = "hf://datasets/"

Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Share = Annotated[float, Field(ge=0, le=1)]
Precision = Literal["auto", "bf16", "fp32"]
MaxLength = Annotated[int, Field(ge=16)]
ShardCount = Annotated[int, Field(ge=1, le=10_000)]
Shards = ShardCount | dict[Literal["train", "dev", "test"], ShardCount]

Part = TypeVar("Part", bound="Section")


@dataclass(frozen=True)
class Refers:
    """Marks a setting that names entries of another section of the config, which must exist."""

    section: str


def neutral(default: Any) -> Any:
    """The default of a setting that is added to a released section, and that gives the earlier behaviour.

    At this value the setting is left out of a job's settings, so that results keep their names and nothing
    reruns. For that reason a neutral default must never be changed.
    """
    return Field(default=default, exclude_if=lambda value: value == default)


class Section(BaseModel):
    """A group of settings. It refuses a key that it does not know."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        for key in entry:
            if key not in cls.model_fields:
                context = {"key": str(key), "advice": suggest(str(key), cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key. {advice}", context)
        # `--config` hands over every nested value as a string.
        return {key: None if value in ("null", "~") else value for key, value in entry.items()}

    def only(self, part: type[Part]) -> Part:
        """Those of these settings that the base class `part` declares."""
        return part.model_construct(**{name: getattr(self, name) for name in part.model_fields})


class HubDataset(Section):
    """A data set on the Hugging Face Hub."""

    SPLITS: ClassVar = {"train": "train", "dev": "validation", "test": "test"}  # the Hub's name for each

    hub: Annotated[str, Field(pattern=r"^([\w.-]+/)?[\w.-]+$")]
    """In place of the three splits: a data set on the Hugging Face Hub. Its `validation` is dev."""
    subset: str | None = None
    """One of its configurations."""
    revision: str | None = None
    """A branch, a tag or a commit."""

    @property
    def location(self) -> str:
        """hf://datasets/REPOSITORY@REVISION#SUBSET"""
        parts = {"@": self.revision, "#": self.subset}
        return HUB + self.hub + "".join(mark + quote(part, safe="") for mark, part in parts.items() if part)

    @classmethod
    def at(cls, location: str) -> Self:
        repository, _, subset = location.removeprefix(HUB).partition("#")
        hub, _, revision = repository.partition("@")
        return cls(hub=hub, subset=unquote(subset) or None, revision=unquote(revision) or None)


class SourceFile(Section):
    """A file: a path or a URL, alone or in a map with its checksum and an archive member.

    A split on the Hub is a member of the archive that its data set is fetched into.
    """

    location: Annotated[str, Field(min_length=1)]  # of a URL, the first address without its secrets
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)] | None = None
    member: str | None = None
    # No key of the config. They are whole, so they are never stored.
    addresses: SkipJsonSchema[tuple[str, ...]] = Field(default=(), exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _find_location(cls, entry: Any) -> Any:
        if isinstance(entry, str):
            entry = {"location": entry}
        if not isinstance(entry, dict):
            return entry
        if "hub" in entry:
            if not entry.get("split"):
                raise ValueError("'hub' needs a 'split' here, such as test. Add it")
            dataset = HubDataset.model_validate({key: it for key, it in entry.items() if key != "split"})
            return {"location": dataset.location, "member": entry["split"]}
        places = [key for key in ("path", "url", "location") if key in entry]
        if len(places) != 1 or "addresses" in entry:
            raise ValueError("give either 'path' or 'url'")
        others = {key: value for key, value in entry.items() if key not in places}
        place = entry[places[0]]
        if not isinstance(place, list) and not is_url(str(place)):
            return others | {"location": place}
        addresses = place if isinstance(place, list) else [place]
        _check_addresses(addresses, others.get("sha256"))
        return others | {"location": without_secrets(addresses[0]), "addresses": addresses}

    @property
    def is_on_hub(self) -> bool:
        return self.location.startswith(HUB)

    @property
    def is_url(self) -> bool:
        return is_url(self.location) or self.is_on_hub


def _check_addresses(addresses: list[Any], sha256: Any) -> None:
    if not addresses or not all(is_url(str(address)) for address in addresses):
        raise ValueError(
            "a list holds the http(s) addresses of one file. Give one path, or only such addresses"
        )
    if len(addresses) > 1 and sha256 in (None, "null", "~"):
        raise ValueError(
            "several addresses need a 'sha256', which shows that they give the same file. Add it"
        )
    for address in addresses:
        try:
            urlsplit(address).port  # noqa: B018, as it is checked when it is read
        except ValueError:  # its message would quote a part of the password
            raise ValueError(
                "the address has no valid host and port. In a password, write / ? # as %2F %3F %23"
            ) from None


def is_dotted_name(text: str) -> bool:
    """Whether `text` names something in a module, as "my_package.my_module:MyClass" does."""
    module, _, name = text.partition(":")
    return all(part.isidentifier() for part in [*module.split("."), name])


def _check_whole_file(source: SourceFile) -> SourceFile:
    if source.member:
        raise ValueError("your class is given a path, so 'member' cannot apply. Name the whole file")
    return source


class OwnArguments(Section):
    """The keyword arguments that a user's class is made with."""

    options: dict[str, JsonValue] = neutral({})
    """Keyword arguments. Write a small number as `0.001` or `1.0e-3`, since YAML reads `1e-3` as text."""
    files: dict[str, Annotated[SourceFile, AfterValidator(_check_whole_file)]] = neutral({})
    """More keyword arguments. Each is a SOURCE, a file or a folder, and arrives as a `Path`."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if both := sorted(self.options.keys() & self.files.keys()):
            raise ValueError(f"'{both[0]}' is in both options and files. Remove one")
        return self


class Pretrained(Section):
    """A model: a Hub id with its revision, or a folder."""

    model: str
    """A Hub id, or a folder relative to the run's directory. Weights must be safetensors."""
    revision: str | None = None
    """Of a Hub model. Null is the newest when it is first fetched."""


class Hardware(Section):
    """How readers use the machine. None of this is part of a result, so a change reruns nothing."""

    micro_batch: Annotated[int, Field(gt=0)] | None = None
    """Questions in one pass, halved when memory runs out. Null is 2,000 tokens, or 65,000 on a GPU."""
    gradient_checkpointing: bool = False
    """Less memory for more time, where the model supports it."""
    compile: bool = False
    """Uses `torch.compile`."""
    deterministic: bool = False
    """Uses only kernels that repeat exactly. A CPU needs no such setting."""
    save_minutes: Annotated[float, Field(ge=0)] = 10
    """Between saves of a training's progress."""
    requests: Annotated[int, Field(ge=1, le=1000)] = 4
    """Requests to a server that run side by side."""
    request_seconds: Annotated[float, Field(gt=0)] = 600
    """The longest wait for one reply."""
    retries: Annotated[int, Field(ge=0, le=100)] = 8
    """Further tries of a request that fails."""
