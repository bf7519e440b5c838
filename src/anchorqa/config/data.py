"""The `corpora` and `datasets` sections."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from anchorqa.config.base import Name, Section, ShardCount, Share, Source

SPLITS = ("train", "dev", "test")


class Corpus(Section):
    files: list[Source] = Field(default_factory=list)
    prose: bool = False
    wiki: Name | None = None
    part: Literal["articles", "abstracts"] = "articles"
    k1: NonNegativeFloat = 1.2
    b: Share = 0.75
    shards: ShardCount = 1

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.files) == bool(self.wiki):
            raise ValueError("give either 'files' or 'wiki'")
        return self


class Dataset(Section):
    train: Source | None = None
    dev: Source | None = None
    test: Source | None = None
    corpora: list[Name] = Field(default_factory=list)
    wiki: Name | None = None
    gold_facts: Source | None = None

    @property
    def splits(self) -> dict[str, Source]:
        return {split: source for split in SPLITS if (source := getattr(self, split))}

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if not self.splits:
            raise ValueError("give at least one of train, dev and test")
        return self
