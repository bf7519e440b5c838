"""What all sections of the config share: strictness, names and sources."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]*"
BUNDLED = "bundled:"

Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Share = Annotated[float, Field(ge=0, le=1)]
Precision = Literal["auto", "bf16", "fp32"]
ShardCount = Annotated[int, Field(ge=1, le=10_000)]
Shards = ShardCount | dict[Literal["train", "dev", "test"], ShardCount]


def suggest(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    if close := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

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


class Source(Section):
    """A file: a path or a URL, alone or in a map with its checksum and an archive member."""

    location: Annotated[str, Field(min_length=1)]
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)] | None = None
    member: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _find_location(cls, entry: Any) -> Any:
        if isinstance(entry, str):
            return {"location": entry}
        if not isinstance(entry, dict):
            return entry
        places = [key for key in ("path", "url", "location") if key in entry]
        if len(places) != 1:
            raise ValueError("give either 'path' or 'url'")
        return {"location" if key in places else key: value for key, value in entry.items()}

    @property
    def is_url(self) -> bool:
        return self.location.lower().startswith(("http://", "https://"))
