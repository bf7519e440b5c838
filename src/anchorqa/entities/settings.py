"""The `vectors`, `graph` and `line` settings of a wiki. The defaults suit English Wikipedia."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from anchorqa.runtime.settings import Section, SourceFile

Dimensions = Annotated[int, Field(ge=1, le=2048)]
Negatives = Annotated[int, Field(ge=1, le=1000)]
Rate = Annotated[float, Field(gt=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Skipgram(Section):
    dimensions: Dimensions = 300
    window: Annotated[int, Field(ge=1, le=1000)] = 10
    negatives: Negatives = 5
    min_word_count: PositiveInt = 5
    min_entity_count: PositiveInt = 3
    epochs: PositiveInt = 5
    rate: Rate = 0.025
    subsample: Annotated[float, Field(ge=0, lt=1)] = 1e-3
    anchor_words: bool = False
    seed: Seed = 0


class Ntee(Section):
    epochs: NonNegativeInt = 1
    negatives: Negatives = 30
    batch_size: Annotated[int, Field(ge=1, le=10_000)] = 100
    max_words: PositiveInt = 2000
    rate: Rate = 0.03
    projection_rate: Rate = 1e-4
    centre: bool = True
    seed: Seed = 0


class Vectors(Section):
    skipgram: Skipgram = Skipgram()
    ntee: Ntee = Ntee()
    pretrained: SourceFile | None = None
    tune_pretrained: bool = False
    relatedness: SourceFile | None = None


class Neighbourhood(Section):
    hops: PositiveInt = 1
    max_nodes: Annotated[int, Field(ge=1, le=100_000)] = 200


class EntityNeighbourhood(Neighbourhood):
    title: str


class GraphEdges(Section):
    max_members: Annotated[int, Field(ge=1, le=100_000)] = 100
    max_neighbours: Annotated[int, Field(ge=1, le=100_000)] = 30
    seed: Seed = 0
    weight: Literal["larger", "jaccard"] = "larger"


class Graph(GraphEdges):
    wikidata_site: Annotated[str, Field(pattern="^[a-z0-9_]+$")] = "enwiki"
    neighbourhood: Neighbourhood = Neighbourhood()


class Line(Section):
    orders: list[Annotated[int, Field(ge=1, le=2)]] = Field(default=[1, 2], min_length=1)
    dimensions: Dimensions = 128
    negatives: Negatives = 5
    samples_per_node: PositiveInt = 10_000
    rate: Rate = 0.025
    densify_to: NonNegativeInt = 30
    seed: Seed = 0

    @field_validator("orders")
    @classmethod
    def _each_once(cls, orders: list[int]) -> list[int]:
        return sorted(set(orders))
