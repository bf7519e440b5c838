"""The settings of training, and what the kinds of reader share."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from anchorqa.reader.tokens.settings import Format
from anchorqa.runtime.kind import Kind, Place, UsersKind, Values, told_by_kind
from anchorqa.runtime.settings import MaxLength, Name, Precision, Refers, Section, Shards, Share, neutral

Drop = dict[Name, Annotated[float, Field(ge=0, lt=1)]]


class Unsure(Section):
    """Another reader answers first. Its answer stands unless its probability is `below` this."""

    reader: Annotated[Name, Refers("readers")]
    """The reader that answers first."""
    below: Share = 0.95
    """It is unsure where its answer's probability is under this."""


class ReaderKind(Kind):
    """Its worker is a `score.Scorer`."""

    # What the scorer is handed: the questions with their evidence, alone, or with their hits by BM25.
    reads: ClassVar[Literal["contexts", "questions", "hits"]] = "contexts"
    # The settings that it does not take from `reader_defaults`, with their values.
    defaults: ClassVar[Values] = {}
    # Whether its scores compare with those of other such kinds, so that they add up without calibration.
    gives_logits: ClassVar[bool] = False
    # False where each question costs money or must be known beforehand, so that nothing is asked for a test.
    may_warm_up: ClassVar[bool] = True
    # Whether it can answer a question that has no options.
    can_write: ClassVar[bool] = False

    evidence: Annotated[Name, Refers("evidence")] = "retrieved"
    """An entry of `evidence`."""
    shards: Shards = 1
    """Jobs that predict a split: a number, or a map such as `{dev: 1, test: 4}`."""
    unsure: Unsure | None = neutral(None)
    """Lets another reader answer first. This one reads, and is cited, only where that one is unsure."""
    verify_options: bool = neutral(False)
    """Lets the verifier's labels decide "All of these", "None of these" and "Select all that apply"."""

    def identity(self) -> Values:
        """What its predictions are named by, beside its model and its contexts."""
        return {"kind": self.kind, **self.step_settings(Place())}

    def idle_keys(self) -> dict[str, str]:
        """The keys that other settings leave without effect, each with the reason."""
        return {}

    @property
    def model_name(self) -> str:
        """What a table's notes call it."""
        return getattr(self, "model", self.kind)


class UsersReader(UsersKind, ReaderKind):
    can_write = True

    @property
    def uses_gpu(self) -> bool:
        return True


AnyReader = Annotated[SerializeAsAny[ReaderKind], told_by_kind("reader", UsersReader)]


class Scoring(Section):
    """What a local model's scores depend on, beside its weights and the contexts."""

    form: Format
    precision: Precision | Literal["int8"]


class Schedule(Section):
    epochs: NonNegativeInt = 8
    """0 skips the second stage."""
    batch_size: PositiveInt = 24
    """Questions for each update."""
    learning_rate: PositiveFloat = 2e-5
    """The peak rate."""
    warmup: Share = 0.1
    """The share of updates over which the rate rises."""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's, on matrices."""
    clip: PositiveFloat = 1.0
    """The largest gradient norm."""
    keep: Literal["last", "best"] = "last"
    """The last epoch, or the one with the best dev accuracy."""
    seed: NonNegativeInt = 0


class TrainingSchedule(Schedule):
    lm_weight: NonNegativeFloat = 0.0


class Sample(Section):
    """The most questions of each data set that are trained on, and scored after each epoch."""

    max_questions: PositiveInt | None = None
    """A seeded sample of each data set to train on. Null is all."""
    max_dev_questions: PositiveInt | None = None
    """Likewise, to score after each epoch."""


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
    """First trains an epoch on cloze questions that are generated from the passages."""


class Mix(Section):
    """The shares of training questions that get another question's evidence, and that get none."""

    irrelevant: Share = 0.0
    """The share that get another question's evidence."""
    absent: Share = 0.0
    """The share that get none."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.irrelevant + self.absent > 1:
            raise ValueError("irrelevant and absent add up to more than 1. Lower them")
        return self


class SecondStage(Schedule, Sample):
    mix: Mix | None = neutral(None)
    """Trains some questions with wrong evidence or none, so that the reader learns not to rely on it."""
    train_on: Annotated[list[Name] | None, Refers("datasets")] = None
    """The data sets of the second stage. Null is the one being answered, if it has a train split."""
    drop: Annotated[Drop, Refers("datasets")] = Field(default_factory=dict)
    """`{DATASET: SHARE}` of the questions to leave out, chosen by the seed."""
