"""The `readers` section."""

from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from anchorqa.runtime.settings import (
    MaxLength,
    Name,
    OwnArguments,
    Precision,
    Pretrained,
    Refers,
    Section,
    Shards,
    Share,
    is_dotted_name,
    neutral,
)

TRAINABLE_KINDS = ("encoder", "gpt", "prompted", "nli")
MODEL_KINDS = (*TRAINABLE_KINDS, "similarity")
# These kinds answer untrained, so they take neither training nor its length from `reader_defaults`.
KIND_DEFAULTS: dict[str, dict[str, Any]] = {
    "prompted": {"first_stage": None, "epochs": 0, "max_length": 512, "prompt": {}},
    "nli": {"first_stage": None, "epochs": 0, "max_length": 256, "order": "d|qo"},
    "similarity": {
        "first_stage": None,
        "epochs": 0,
        "max_length": 256,
        "model": "sentence-transformers/all-MiniLM-L6-v2",
    },
}
TEMPLATES = {
    "letter": "{context}\n\nQuestion: {question}\n{options}\nAnswer:",
    "likelihood": "{context}\n\nQuestion: {question}\nAnswer:",
}


def _usual_template(given: dict[str, Any]) -> str:
    template = TEMPLATES[given.get("score", "likelihood")]
    return template if given.get("question", True) else template.replace("Question: {question}\n", "")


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
    question: bool = neutral(True)
    template: str = Field(default_factory=_usual_template)
    option: str = "{letter}. {text}"
    normalise: Literal["none", "tokens", "characters"] = "none"
    rotations: Annotated[int, Field(ge=1, le=26)] = 26
    sort: bool = True
    unfinished: str | None = neutral(None)
    best_last: bool = neutral(False)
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


class Lora(Section):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0
    modules: Annotated[list[str], Field(min_length=1)] | None = None


def _check_kind(kind: str) -> str:
    if kind not in (*MODEL_KINDS, "bm25") and not is_dotted_name(kind):
        raise ValueError(f"choose from {', '.join(MODEL_KINDS)} and bm25, or name your class as module:Class")
    return kind


def _check_order(order: str) -> str:
    if sorted(order) != sorted("dqo|") or order.startswith("|"):
        raise ValueError("write d, q and o once each, with | where the first segment ends, as in 'd|qo'")
    return order


Order = Annotated[str, AfterValidator(_check_order)]
Drop = dict[Name, Annotated[float, Field(ge=0, lt=1)]]


class Format(Section):
    """How a model sees a question. `order` spells d, q and o, with | where the first segment ends."""

    kind: Annotated[str, AfterValidator(_check_kind)] = "encoder"
    order: Order = "d|qo"
    max_length: MaxLength = 512
    highlight: bool = False
    prompt: Prompt | None = None
    lora: Lora | None = None


class TrainingSchedule(Section):
    epochs: NonNegativeInt = 8
    batch_size: PositiveInt = 24
    learning_rate: PositiveFloat = 2e-5
    warmup: Share = 0.1
    weight_decay: NonNegativeFloat = 0.01
    clip: PositiveFloat = 1.0
    lm_weight: NonNegativeFloat = 0.0
    keep: Literal["last", "best"] = "last"
    seed: NonNegativeInt = 0


class Sample(Section):
    """The most questions of each data set that are trained on, and scored after each epoch."""

    max_questions: PositiveInt | None = None
    max_dev_questions: PositiveInt | None = None


class Inherited(Section):
    """Settings of a first stage that are the reader's own where they are null."""

    learning_rate: PositiveFloat | None = None
    max_length: MaxLength | None = None
    batch_size: PositiveInt | None = None
    warmup: Share | None = None
    weight_decay: NonNegativeFloat | None = None
    clip: PositiveFloat | None = None


class NotInherited(Sample):
    train_on: Annotated[list[Name], Field(min_length=1, default_factory=lambda: ["race"]), Refers("datasets")]
    epochs: PositiveInt = 5
    keep: Literal["last", "best"] = "last"
    seed: NonNegativeInt = 0


class FirstStage(Inherited, NotInherited):
    """Training that comes before the target's."""

    self_assessment: bool = False


class Mix(Section):
    """The shares of training questions that get another question's evidence, and that get none."""

    irrelevant: Share = 0.0
    absent: Share = 0.0

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.irrelevant + self.absent > 1:
            raise ValueError("irrelevant and absent add up to more than 1. Lower them")
        return self


class SecondStage(TrainingSchedule, Sample):
    mix: Mix | None = neutral(None)
    train_on: Annotated[list[Name] | None, Refers("datasets")] = None
    drop: Annotated[Drop, Refers("datasets")] = Field(default_factory=dict)


class ModelSettings(SecondStage, Format, Pretrained):
    """What only a reader with a built-in kind of model uses."""

    model: str = "google-bert/bert-large-uncased"
    first_stage: FirstStage | None = Field(default_factory=lambda: FirstStage.model_validate({}))
    precision: Precision = "auto"


class Reader(ModelSettings, OwnArguments):
    """The defaults are the paper's. `reader_defaults` in config.yaml scales them down to a laptop."""

    evidence: Annotated[Name, Refers("evidence")] = "retrieved"
    shards: Shards = 1

    @property
    def has_model(self) -> bool:
        return self.kind in MODEL_KINDS

    @property
    def is_trainable(self) -> bool:
        return self.kind in TRAINABLE_KINDS

    @property
    def is_own(self) -> bool:
        """Whether it is a user's class."""
        return ":" in self.kind

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if not self.is_trainable:
            return self
        if (self.kind == "prompted") != bool(self.prompt):
            raise ValueError("'kind: prompted' needs a 'prompt', and no other kind takes one")
        if self.lora and self.kind != "prompted":
            raise ValueError("lora needs 'kind: prompted'")
        if self.kind != "gpt" and (self.highlight or self.lm_weight):
            raise ValueError("highlight and lm_weight need 'kind: gpt'")
        if self.highlight and self.mix:
            raise ValueError(
                "highlights are made for a question's own evidence, so mix cannot apply. Remove one"
            )
        if self.kind == "gpt" and self.order.endswith("|"):
            raise ValueError("a GPT reader's order needs its delimiter | between two parts, as in 'dq|o'")
        return self


class Scoring(Section):
    """What a model's scores depend on, beside its weights and the contexts."""

    form: Format
    precision: Precision
