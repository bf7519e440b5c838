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
# For a question without options, by whether the prompt is a chat.
SHORT_ANSWER_TEMPLATES = {
    False: TEMPLATES["likelihood"],
    True: "{context}\n\n{question}\nGive only the answer, in as few words as you can.",
}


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
    """How many. A question is never its own example."""
    dataset: Annotated[Name | None, Refers("datasets")] = None
    """Null is the one being answered. They come from train, or from dev if a named one has no train."""
    evidence: bool = False
    """Whether the examples have evidence too."""
    seed: NonNegativeInt = 0


def _shots_by_number(entry: Any) -> Any:
    """`shots: 5` stands for `shots: {count: 5}`, and 0 for none."""
    given = {"count": entry} if isinstance(entry, int | str) else entry
    return None if isinstance(given, dict) and given.get("count") in (0, "0") else given


class Prompt(Section):
    score: Literal["letter", "likelihood"] = "likelihood"
    """`likelihood` scores each option's text. `letter` lists the options, and scores their letters."""
    question: bool = neutral(True)
    """False leaves the question out, to score how likely the option is anyway."""
    chat: bool = neutral(False)
    """Uses the model's chat template, with a fixed date and thinking off."""
    system: str | None = neutral(None)
    """The chat's system message."""
    default_system: bool = neutral(True)
    """False leaves out the system message that a local model's template adds."""
    reply_start: Annotated[str, Field(pattern=r"\S$")] | None = neutral(None)
    """Words that a local chat model's reply begins with."""
    reasoning_tokens: PositiveInt | None = neutral(None)
    """Lets a local chat model write a greedy reply of up to this length, and scores its verdict."""
    shots: Annotated[Shots | None, BeforeValidator(_shots_by_number)] = neutral(None)
    """Few-shot examples before the question, outside `max_length`: a number, or a map."""
    template: str = Field(default_factory=_usual_template)
    """With `letter`, the default has a line of `{options}`. With `chat`, it ends by saying how to answer."""
    short_answer: str | None = neutral(None)
    """The template for a question without options. Null asks for as few words as will do."""
    option: str = "{letter}. {text}"
    """A line of `{options}`."""
    normalise: Literal["none", "tokens", "characters", "pmi"] = "none"
    """Divides the log-likelihood by the option's length. `pmi` subtracts that after `question_free`."""
    question_free: Annotated[str, Field(pattern=r"\S")] = neutral("Answer:")
    """The prompt with no question, for `pmi`."""
    rotations: Annotated[int, Field(ge=1, le=26)] = 26
    """Averages this many rotations of the list of options, or all that there are."""
    rotations_for_several: Annotated[int, Field(ge=1, le=26)] | None = neutral(None)
    """In its place, for a question with several right options."""
    sort: bool = True
    """Lists the options alphabetically. "All of these" stays last, and "both A and B" keeps the file's
    order."""
    unfinished: str | None = neutral(None)
    """The template for a question that the option completes: one that ends in none of `?.:!`."""
    best_last: bool = neutral(False)
    """Reverses the evidence, so that the best passage stands next to the question."""
    comparison_tokens: PositiveInt | None = neutral(None)
    """For a question that compares things, a local chat model first writes the facts, in up to this many."""
    pieces: Annotated[int, Field(ge=1, le=100)] | None = neutral(None)
    """Reads this many passages in a prompt each, and averages the probabilities (Shi et al. 2023)."""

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
        if self.short_answer is not None:
            _check_fields("short_answer", self.short_answer, {"question"}, {"context"})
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
    """Names of the modules to adapt. Null is all linear layers."""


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
