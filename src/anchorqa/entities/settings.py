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
    """Of each vector."""
    window: Annotated[int, Field(ge=1, le=1000)] = 10
    """Tokens on either side."""
    negatives: Negatives = 5
    """Negative samples for each token."""
    min_word_count: PositiveInt = 5
    """Rarer words get no vector."""
    min_entity_count: PositiveInt = 3
    """Rarer entities get no skip-gram vector."""
    epochs: PositiveInt = 5
    """Passes over the articles."""
    rate: Rate = 0.025
    """The learning rate at the start."""
    subsample: Annotated[float, Field(ge=0, lt=1)] = 1e-3
    """Tokens more frequent than this are subsampled."""
    anchor_words: bool = False
    """Keeps a link's words beside its entity."""
    seed: Seed = 0


class Ntee(Section):
    epochs: NonNegativeInt = 1
    """0 keeps skip-gram's vectors."""
    negatives: Negatives = 30
    """Random entities for each abstract."""
    batch_size: Annotated[int, Field(ge=1, le=10_000)] = 100
    """Abstracts for each update."""
    max_words: PositiveInt = 2000
    """The most words, and links, taken from an abstract."""
    rate: Rate = 0.03
    """The learning rate of the vectors."""
    projection_rate: Rate = 1e-4
    """The learning rate of W and b."""
    centre: bool = True
    """Subtracts the mean from the word vectors and from the entity vectors first."""
    seed: Seed = 0


class Vectors(Section):
    skipgram: Skipgram = Skipgram()
    ntee: Ntee = Ntee()
    pretrained: SourceFile | None = None
    """A SOURCE of wikipedia2vec's vectors as text, which replaces skip-gram and NTEE."""
    tune_pretrained: bool = False
    """Runs NTEE on the pretrained vectors."""
    relatedness: SourceFile | None = None
    """A SOURCE of judged pairs: a CSV with `titleA`, `titleB` and `relatedness`."""


class Neighbourhood(Section):
    hops: PositiveInt = 1
    """The radius of a GraphML export."""
    max_nodes: Annotated[int, Field(ge=1, le=100_000)] = 200
    """The most nodes in a GraphML export."""


class EntityNeighbourhood(Neighbourhood):
    title: str


class GraphEdges(Section):
    max_members: Annotated[int, Field(ge=1, le=100_000)] = 100
    """An entity is paired with at most this many others for each property."""
    max_neighbours: Annotated[int, Field(ge=1, le=100_000)] = 30
    """The heaviest pairs that each entity keeps."""
    seed: Seed = 0
    weight: Literal["larger", "jaccard"] = "larger"
    """Shared properties over the larger set, or over the union."""


class Graph(GraphEdges):
    wikidata_site: Annotated[str, Field(pattern="^[a-z0-9_]+$")] = "enwiki"
    """The sitelink that names this wiki's articles."""
    neighbourhood: Neighbourhood = Neighbourhood()


class Line(Section):
    orders: list[Annotated[int, Field(ge=1, le=2)]] = Field(default=[1, 2], min_length=1)
    """First-order proximity, second-order, or both."""
    dimensions: Dimensions = 128
    """For each order."""
    negatives: Negatives = 5
    """Negative samples for each edge."""
    samples_per_node: PositiveInt = 10_000
    """Edges drawn for each order, per node."""
    rate: Rate = 0.025
    """The learning rate, which falls linearly to 1e-4 of this."""
    densify_to: NonNegativeInt = 30
    """For the second order, a node is given at least this many neighbours. 0 adds none."""
    seed: Seed = 0

    @field_validator("orders")
    @classmethod
    def _each_once(cls, orders: list[int]) -> list[int]:
        return sorted(set(orders))
