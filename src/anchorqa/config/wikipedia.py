"""The `wikis` section."""

from typing import Annotated

from pydantic import Field

from anchorqa.config.base import Section, Source
from anchorqa.config.entities import Graph, Line, Vectors


class Wiki(Section):
    dump: Annotated[list[Source], Field(min_length=1)]
    vectors: Vectors = Vectors()
    graph: Graph = Graph()
    line: Line = Line()
