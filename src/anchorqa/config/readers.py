"""The `readers`, `ensembles`, `experiments` and `ablations` sections."""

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

from anchorqa.config.base import Name, Precision, Section, Shards, Share
from anchorqa.config.prompts import Lora, Prompt

# These kinds answer untrained, so they take neither training nor its length from `reader_defaults`.
KIND_DEFAULTS = {
    "prompted": {"first_stage": None, "epochs": 0, "max_length": 512, "prompt": {}},
    "nli": {"first_stage": None, "epochs": 0, "max_length": 256, "order": "d|qo"},
}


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

    kind: Literal["encoder", "gpt", "prompted", "nli", "bm25"] = "encoder"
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
    precision: Precision = "auto"
    seed: NonNegativeInt = 0
    prompt: Prompt | None = None
    lora: Lora | None = None
    shards: Shards = 1

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind != "bm25" and (self.kind == "prompted") != bool(self.prompt):
            raise ValueError("'kind: prompted' needs a 'prompt', and no other kind takes one")
        if self.lora and self.kind not in ("prompted", "bm25"):
            raise ValueError("lora needs 'kind: prompted'")
        if self.kind not in ("gpt", "bm25") and (self.highlight or self.lm_weight):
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
    calibrate: bool | Literal["auto"] = "auto"
    borrow: Name | None = None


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


class AblationRow(Section):
    label: Annotated[str, Field(min_length=1)]
    evidence: Name
    against: str | None = None


class Ablation(Section):
    """One reader with each row's evidence. A row is compared with the one above, or the one it names."""

    reader: Name
    datasets: Annotated[list[Name], Field(min_length=1)]
    rows: Annotated[list[AblationRow], Field(min_length=2)]
    seeds: PositiveInt = 1

    @model_validator(mode="after")
    def _labels_are_sound(self) -> Self:
        labels = [row.label for row in self.rows]
        if len(set(labels)) < len(labels):
            raise ValueError("two rows have one label. Make them distinct")
        for row in self.rows:
            if row.against not in (None, *labels):
                raise ValueError(f"no row has the label '{row.against}'. Correct 'against'")
        return self


class Hardware(Section):
    """How readers use the machine. None of this is part of a result, so a change reruns nothing."""

    micro_batch: PositiveInt | None = None
    gradient_checkpointing: bool = False
    compile: bool = False
    deterministic: bool = False
    save_minutes: NonNegativeFloat = 10
