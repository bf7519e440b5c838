"""The `corpora`, `datasets` and `evidence` sections."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from anchorqa.config.base import Name, Section, Share, Source

SPLITS = ("train", "dev", "test")


class Corpus(Section):
    files: Annotated[list[Source], Field(min_length=1)]
    k1: NonNegativeFloat = 1.2
    b: Share = 0.75


class Dataset(Section):
    train: Source | None = None
    dev: Source | None = None
    test: Source | None = None
    corpora: list[Name] = Field(default_factory=list)
    wiki: Name | None = None

    @property
    def splits(self) -> dict[str, Source]:
        return {split: source for split in SPLITS if (source := getattr(self, split))}

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if not self.splits:
            raise ValueError("give at least one of train, dev and test")
        return self


class Evidence(Section):
    k: Annotated[int, Field(ge=0, le=1000)] = 50
    extra_corpora: list[Name] = Field(default_factory=list)
    linker: Name | None = None
    wiki: Name | None = None
    max_abstracts: PositiveInt | None = None
    abstract_order: Literal["score", "text"] = "score"
    budget: Literal["shared", "append"] = "shared"
    abstract_share: Share = 0.5
