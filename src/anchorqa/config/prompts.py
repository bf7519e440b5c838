"""The `prompt` and `lora` settings of a reader of kind `prompted`."""

from string import Formatter
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from anchorqa.config.base import Section

TEMPLATES = {
    "letter": "{context}\n\nQuestion: {question}\n{options}\nAnswer:",
    "likelihood": "{context}\n\nQuestion: {question}\nAnswer:",
}


def _check_fields(key: str, text: str, needed: set[str], optional: set[str]) -> None:
    fields = [parts[1:] for parts in Formatter().parse(text) if parts[1] is not None]
    for name, layout, conversion in fields:
        if name not in needed | optional or layout or conversion:
            known = ", ".join(f"{{{field}}}" for field in sorted(needed | optional))
            raise ValueError(f"'{key}' may hold only {known}. Write {{{{ and }}}} for plain braces")
    if missing := sorted(needed - {name for name, _, _ in fields}):
        raise ValueError(f"'{key}' lacks {{{missing[0]}}}. Add it")


class Prompt(Section):
    score: Literal["letter", "likelihood"] = "likelihood"
    template: str = Field(default_factory=lambda given: TEMPLATES[given.get("score", "likelihood")])
    option: str = "{letter}. {text}"
    normalise: Literal["none", "tokens", "characters"] = "none"
    rotations: Annotated[int, Field(ge=1, le=26)] = 26
    sort: bool = True

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        by_letter = self.score == "letter"
        _check_fields(
            "template", self.template, {"question", *["options"] * by_letter}, {"context", "options"}
        )
        _check_fields("option", self.option, {"text", *["letter"] * by_letter}, {"letter"})
        return self


class Lora(Section):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    modules: Annotated[list[str], Field(min_length=1)] | None = None
