"""The `readers`, `ensembles` and `experiments` sections."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from anchorqa.config.base import Name, Section, Share


def _check_order(order: str) -> str:
    if sorted(order) != sorted("dqo|") or order.startswith("|"):
        raise ValueError("write d, q and o once each, with | where the first segment ends, as in 'd|qo'")
    return order


Order = Annotated[str, AfterValidator(_check_order)]
Drop = dict[Name, Annotated[float, Field(ge=0, lt=1)]]


class FirstStage(Section):
    """Training that comes before the target's. A null schedule or length is the reader's own."""

    train_on: Annotated[list[Name], Field(min_length=1)] = Field(default_factory=lambda: ["race"])
    epochs: PositiveInt = 5
    max_questions: PositiveInt | None = None
    max_dev_questions: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    max_length: Annotated[int, Field(ge=16)] | None = None
    batch_size: PositiveInt | None = None
    warmup: Share | None = None
    weight_decay: NonNegativeFloat | None = None
    clip: PositiveFloat | None = None
    keep: Literal["last", "best"] = "last"
    self_assessment: bool = False
    seed: NonNegativeInt = 0


class Reader(Section):
    """The defaults are the paper's. `reader_defaults` in config.yaml scales them down to a laptop."""

    kind: Literal["encoder", "gpt", "bm25"] = "encoder"
    model: str = "google-bert/bert-large-uncased"
    revision: str | None = None
    evidence: Name = "retrieved"
    order: Order = "d|qo"
    max_length: Annotated[int, Field(ge=16)] = 512
    highlight: bool = False
    first_stage: FirstStage | None = FirstStage()
    train_on: list[Name] | None = None
    drop: Drop = Field(default_factory=dict)
    max_questions: PositiveInt | None = None
    max_dev_questions: PositiveInt | None = None
    epochs: NonNegativeInt = 8
    batch_size: PositiveInt = 24
    learning_rate: PositiveFloat = 2e-5
    warmup: Share = 0.1
    weight_decay: NonNegativeFloat = 0.01
    clip: PositiveFloat = 1.0
    lm_weight: NonNegativeFloat = 0.0
    keep: Literal["last", "best"] = "last"
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _strategies_need_gpt(self) -> Self:
        if self.kind == "encoder" and (self.highlight or self.lm_weight):
            raise ValueError("highlight and lm_weight need 'kind: gpt'")
        if self.kind == "gpt" and self.order.endswith("|"):
            raise ValueError("a GPT reader's order needs its delimiter | between two parts, as in 'dq|o'")
        return self


class Member(Section):
    """`count` runs of a reader, with seeds that count up. `order`, `train_on` and `drop` override its own."""

    reader: Name
    weight: PositiveFloat = 1.0
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    seed: NonNegativeInt | None = None
    order: Order | None = None
    train_on: list[Name] | None = None
    drop: Drop | None = None


class Ensemble(Section):
    dataset: Name
    members: Annotated[list[Member], Field(min_length=1)]
    collapsed: Literal["exclude", "include"] = "exclude"


class ExperimentRow(Section):
    dataset: Name
    ensemble: Name | None = None


class Experiment(Section):
    """The paper's Tables 1 and 3. Each column is a reader, and is compared with the one before it."""

    rows: Annotated[list[ExperimentRow], Field(min_length=1)]
    plain: Name
    linking: Name
    pooled: Name
    seeds: PositiveInt = 3


class Hardware(Section):
    """How readers use the machine. None of this is part of a result, so a change reruns nothing."""

    micro_batch: PositiveInt | None = None
    gradient_checkpointing: bool = False
    compile: bool = False
    deterministic: bool = False
    save_minutes: NonNegativeFloat = 10
