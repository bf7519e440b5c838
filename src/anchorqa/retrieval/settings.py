"""The `corpora` section, and the settings that several kinds of search share."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from anchorqa.runtime.settings import (
    MaxLength,
    Name,
    Precision,
    Refers,
    Section,
    ShardCount,
    Shards,
    Share,
    SourceFile,
    neutral,
)


class Bm25(Section):
    k1: NonNegativeFloat = 1.2
    """BM25's saturation of term frequency."""
    b: Share = 0.75
    """BM25's length normalisation."""


class Unit(Section):
    """What one hit is: a sentence or, with `passage_words`, a passage of up to that many words."""

    passage_words: Annotated[int, Field(ge=10, le=2000)] | None = neutral(None)
    """Searches passages of up to this many words, in place of sentences."""


class WikiPart(Unit):
    part: Literal["articles", "abstracts"] = "articles"
    """Of a wiki."""


class Corpus(Bm25, WikiPart):
    files: list[SourceFile] = Field(default_factory=list)
    """SOURCEs, which make one index."""
    prose: bool | None = None
    """Whether text is split into sentences. Null splits the text files in a folder or an archive."""
    wiki: Annotated[Name | None, Refers("wikis")] = None
    """In place of `files`: a wiki, of which the sentences of 5 to 80 words are searched."""
    shards: ShardCount = 1
    """Jobs that encode it for dense retrieval."""
    search_shards: Shards = 1
    """Jobs that search it for a split, given like a reader's `shards`."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.files) == bool(self.wiki):
            raise ValueError("give either 'files' or 'wiki'")
        return self


class Bm25Query(Bm25):
    depth: int


class Encoding(Section):
    pooling: Literal["mean", "cls"] = "mean"
    """`mean` applies only to a folder with no `modules.json`. `cls` applies to any model."""
    max_length: MaxLength = 256
    """Tokens for each text."""
    precision: Precision = "auto"


class PrefixedEncoding(Encoding):
    """How a sentence encoder reads one sort of text: queries, or sentences."""

    prefix: str
