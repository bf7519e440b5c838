"""The `ensembles` section, and the judge of their answers."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat

from anchorqa.reader.settings import Drop
from anchorqa.reader.tokens.settings import Order
from anchorqa.runtime.settings import Name, Pretrained, Refers, Section, neutral


class Overrides(Section):
    """Settings of a reader that a member may give otherwise."""

    evidence: Annotated[Name | None, Refers("evidence")] = neutral(None)
    order: Order | None = None
    train_on: Annotated[list[Name] | None, Refers("datasets")] = None
    drop: Annotated[Drop | None, Refers("datasets")] = None


class Member(Overrides):
    """`count` runs of a reader, with seeds that count up."""

    reader: Annotated[Name, Refers("readers")]
    weight: PositiveFloat = 1.0
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    seed: NonNegativeInt | None = None
    skip_first_stage: bool = False


class Logit(Section):
    """Members are combined by a conditional logit, which is fitted on these splits."""

    fit_on: Annotated[list[Literal["train", "dev"]], Field(min_length=1)] = Field(default=["dev"])
    penalty: PositiveFloat = 2.0


class Ensemble(Section):
    dataset: Annotated[Name, Refers("datasets")]
    members: Annotated[list[Member], Field(min_length=1)]
    collapsed: Literal["exclude", "include"] = "exclude"
    calibrate: bool | Literal["auto"] = "auto"
    logit: Logit | None = None
    borrow: Annotated[Name | None, Refers("ensembles")] = None


class Judging(Pretrained):
    """A cross-encoder, and the support that it must find in a sentence for that to be cited."""

    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    threshold: float = 9.0
