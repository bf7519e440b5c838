"""The `ensembles` section."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from anchorqa.reader.settings import Drop
from anchorqa.reader.tokens.settings import Order
from anchorqa.runtime.settings import Name, Refers, Section, neutral


class Overrides(Section):
    """Settings of a reader that a member may give otherwise."""

    evidence: Annotated[Name | None, Refers("evidence")] = neutral(None)
    """Overrides the reader's, as do `order`, `train_on` and `drop`."""
    order: Order | None = None
    train_on: Annotated[list[Name] | None, Refers("datasets")] = None
    drop: Annotated[Drop | None, Refers("datasets")] = None


class Member(Overrides):
    """`count` runs of a reader, with seeds that count up."""

    reader: Annotated[Name, Refers("readers")]
    """An entry of `readers`."""
    weight: PositiveFloat = 1.0
    """Multiplies its logits. Calibration adjusts it."""
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    """Runs with successive seeds. A reader that does not train runs once, with `count` times the weight."""
    seed: NonNegativeInt | None = None
    """The first seed. Null is the reader's, or the next one if an earlier member has the same reader."""
    skip_first_stage: bool = False
    """Trains this member without its reader's first stage."""


class Logit(Section):
    """Members are combined by a conditional logit, which is fitted on these splits."""

    fit_on: Annotated[list[Literal["train", "dev"]], Field(min_length=1)] = Field(default=["dev"])
    """`[train, dev]` is refused if a member trained on that split."""
    penalty: PositiveFloat = 2.0
    """How strongly the fit is regularised towards the plain sum."""


class Ensemble(Section):
    dataset: Annotated[Name, Refers("datasets")]
    """The questions to answer."""
    members: Annotated[list[Member], Field(min_length=1)]
    """The readers that vote."""
    split: Literal["train"] | None = neutral(None)
    """`train` answers the training questions instead, for readers that do not train on them."""
    collapsed: Literal["exclude", "include"] = "exclude"
    """Whether a member that learned nothing votes."""
    calibrate: bool | Literal["auto"] = "auto"
    """`auto` calibrates unless all members are `encoder` or `gpt`, or all are one reader."""
    logit: Logit | None = None
    """Combines the members by a conditional logit, in place of weights and calibration."""
    borrow: Annotated[Name | None, Refers("ensembles")] = None
    """An ensemble with the same members and checkpoints, whose fit this one uses."""
