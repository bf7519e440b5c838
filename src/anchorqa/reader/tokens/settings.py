"""How a model sees a question: its prompt, or the order of its parts."""

from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from anchorqa.runtime.settings import (
    MaxLength,
    Name,
    Refers,
    Section,
    neutral,
)

TEMPLATES = {
    "letter": "{context}\n\nQuestion: {question}\n{options}\nAnswer:",
    "likelihood": "{context}\n\nQuestion: {question}\nAnswer:",
}
CHAT_TEMPLATES = {
    "letter": "{context}\n\nQuestion: {question}\n{options}\nAnswer with the right option's letter alone.",
    "likelihood": "{context}\n\nQuestion: {question}\nAnswer in a few words.",
}
REASONING_TEMPLATE = (
    "{context}\n\nQuestion: {question}\n{options}\n"
    'Think it through, then end with "Answer:" and the right option\'s letter.'
)


def _usual_template(given: dict[str, Any]) -> str:
    template = (CHAT_TEMPLATES if given.get("chat") else TEMPLATES)[given.get("score", "likelihood")]
    if given.get("reasoning_tokens"):
        template = REASONING_TEMPLATE
    return template if given.get("question", True) else template.replace("Question: {question}\n", "")


def _check_fields(key: str, text: str, needed: set[str], optional: set[str]) -> None:
    fields = [parts[1:] for parts in Formatter().parse(text) if parts[1] is not None]
    for name, layout, conversion in fields:
        if name not in needed | optional or layout or conversion:
            known = ", ".join(f"{{{field}}}" for field in sorted(needed | optional))
            raise ValueError(f"'{key}' may hold only {known}. Write {{{{ and }}}} for plain braces")
    if missing := sorted(needed - {name for name, _, _ in fields}):
        raise ValueError(f"'{key}' lacks {{{missing[0]}}}. Add it")


class Shots(Section):
    """Answered examples that come before the question."""

    count: Annotated[int, Field(ge=1, le=100)]
    dataset: Annotated[Name | None, Refers("datasets")] = None
    evidence: bool = False
    seed: NonNegativeInt = 0


def _shots_by_number(entry: Any) -> Any:
    """`shots: 5` stands for `shots: {count: 5}`, and 0 for none."""
    given = {"count": entry} if isinstance(entry, int | str) else entry
    return None if isinstance(given, dict) and given.get("count") in (0, "0") else given


class Prompt(Section):
    score: Literal["letter", "likelihood"] = "likelihood"
    question: bool = neutral(True)
    chat: bool = neutral(False)
    system: str | None = neutral(None)
    default_system: bool = neutral(True)
    reply_start: Annotated[str, Field(pattern=r"\S$")] | None = neutral(None)
    reasoning_tokens: PositiveInt | None = neutral(None)
    shots: Annotated[Shots | None, BeforeValidator(_shots_by_number)] = neutral(None)
    template: str = Field(default_factory=_usual_template)
    option: str = "{letter}. {text}"
    normalise: Literal["none", "tokens", "characters", "pmi"] = "none"
    question_free: Annotated[str, Field(pattern=r"\S")] = neutral("Answer:")
    rotations: Annotated[int, Field(ge=1, le=26)] = 26
    sort: bool = True
    unfinished: str | None = neutral(None)
    best_last: bool = neutral(False)
    doubt_all: bool = neutral(False)
    pieces: Annotated[int, Field(ge=1, le=100)] | None = neutral(None)

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        by_letter = self.score == "letter"
        in_template = {"question", "options"} if by_letter else {"question"}
        in_option = {"text", "letter"} if by_letter else {"text"}
        if not self.question:
            in_template.remove("question")
        _check_fields("template", self.template, in_template, {"context", "options"})
        if self.unfinished is not None:
            _check_fields("unfinished", self.unfinished, in_template, {"context", "options"})
        _check_fields("option", self.option, in_option, {"letter"})
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.system is not None and not self.chat:
            raise ValueError("a system message needs 'chat: true'. Add that, or put the words in 'template'")
        if self.reply_start and not self.chat:
            raise ValueError("'reply_start' needs 'chat: true'. Add that, or end 'template' with the words")
        if self.reasoning_tokens and not (self.chat and self.score == "letter"):
            raise ValueError("'reasoning_tokens' needs 'chat: true' and 'score: letter'. Add them")
        if self.reasoning_tokens and self.reply_start:
            raise ValueError("a reply that begins with 'reply_start' leaves no room to reason. Remove one")
        if self.normalise == "pmi" and self.score == "letter":
            raise ValueError("'normalise: pmi' needs 'score: likelihood'. For letters, use 'rotations'")
        return self


class Lora(Section):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    modules: Annotated[list[str], Field(min_length=1)] | None = None


def _check_order(order: str) -> str:
    if sorted(order) != sorted("dqo|") or order.startswith("|"):
        raise ValueError("write d, q and o once each, with | where the first segment ends, as in 'd|qo'")
    return order


Order = Annotated[str, AfterValidator(_check_order)]


class Format(Section):
    """How a model sees a question. `order` spells d, q and o, with | where the first segment ends."""

    kind: str = "encoder"
    order: Order = "d|qo"
    max_length: MaxLength = 512
    highlight: bool = False
    prompt: Prompt | None = None
    lora: Lora | None = None
