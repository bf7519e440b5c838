"""The `evidence` section: how a context is made."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from anchorqa.config.base import Name, Precision, Section, Shards, Share


class Dense(Section):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    pooling: Literal["mean", "cls"] = "mean"
    query_prefix: str = ""
    sentence_prefix: str = ""
    max_length: Annotated[int, Field(ge=16)] = 256
    precision: Precision = "auto"
    index: str = "Flat"
    probes: PositiveInt = 32
    skip: list[Name] = Field(default_factory=list)


class Rerank(Section):
    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    revision: str | None = None
    depth: Annotated[int, Field(ge=1, le=1000)] = 10
    max_length: Annotated[int, Field(ge=16)] = 256
    precision: Precision = "auto"
    shards: Shards = 1


class Evidence(Section):
    k: Annotated[int, Field(ge=0, le=1000)] = 50
    extra_corpora: list[Name] = Field(default_factory=list)
    linked_articles: Name | None = None
    dense: Dense | None = None
    rerank: Rerank | None = None
    linker: Name | None = None
    wiki: Name | None = None
    max_abstracts: NonNegativeInt | None = None
    abstract_order: Literal["score", "text", "use"] = "score"
    abstract_sentences: PositiveInt | None = None
    random_abstracts: bool = False
    budget: Literal["shared", "append"] = "shared"
    abstract_share: Share = 0.5

    @model_validator(mode="after")
    def _links_if_it_must(self) -> Self:
        if not self.linker and (self.linked_articles or self.random_abstracts):
            raise ValueError("linked_articles and random_abstracts need a 'linker'. Name one")
        return self
