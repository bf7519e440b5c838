"""The `wikis` section."""

import datetime
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from anchorqa.config.base import Section, Source
from anchorqa.config.entities import Graph, Line, Vectors

MAX_SHARDS = 1000


class HeldOut(Section):
    """The articles that NAME.heldout sets aside."""

    share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    max_pages: Annotated[int, Field(ge=1, le=1_000_000)] = 2000
    sources: Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)] = Field(default=[0])


class Wiki(Section):
    dump: Annotated[list[Source], Field(min_length=1)]
    date: str | None = None
    shards: Annotated[int, Field(ge=1, le=MAX_SHARDS)] = 1
    held_out: HeldOut = HeldOut()
    wikidata: Source | None = None
    vectors: Vectors = Vectors()
    graph: Graph = Graph()
    line: Line = Line()

    @field_validator("date", mode="before")
    @classmethod
    def _accept_yaml_date(cls, value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime.date) else value

    @model_validator(mode="after")
    def _check_held_out_sources(self) -> Self:
        if max(self.held_out.sources) >= len(self.dump):
            raise ValueError(f"held_out.sources are places in dump: choose from 0 to {len(self.dump) - 1}")
        return self
