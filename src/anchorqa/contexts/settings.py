"""The `evidence` section: how a context is made."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from anchorqa.linking.settings import WikiTable
from anchorqa.retrieval.settings import Dense, Encoding, Joining, OwnRetriever, Rerank
from anchorqa.runtime.settings import Name, OwnClass, Pretrained, Refers, Section, Share, neutral


class AbstractChoice(Section):
    """Which abstracts an option gets, and how much of each."""

    max_abstracts: NonNegativeInt | None = None
    abstract_order: Literal["score", "text", "use"] = "score"
    abstract_sentences: PositiveInt | None = None
    random_abstracts: bool = False


class Abstracts(AbstractChoice):
    abstract_share: Share = 0.5


class Searching(Section):
    """What is searched beside the data set's own corpora, and by which retrievers."""

    extra_corpora: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    library: bool = neutral(False)
    bm25: bool = neutral(True)
    dense: Dense | None = None
    retrievers: list[OwnRetriever] = neutral([])


class Linking(Section):
    linker: Annotated[Name | None, Refers("linkers")] = None
    wiki: Annotated[Name | None, Refers("wikis")] = None
    linked_articles: Annotated[Name | None, Refers("corpora")] = None
    joining: Joining | None = neutral(None)


class Pooling(Encoding):
    sentences: Annotated[int, Field(ge=1, le=1000)] = 12
    max_similarity: Share = 0.9


class Pool(Pooling, Pretrained):
    """Sentences are chosen for the question as a whole, by this sentence encoder."""

    model: str = "sentence-transformers/all-MiniLM-L6-v2"


class OwnSource(OwnClass):
    reads: list[WikiTable] = Field(default_factory=list)
    share: PositiveFloat = 1.0


class Evidence(Abstracts, Linking, Searching):
    k: Annotated[int, Field(ge=0, le=1000)] = 50
    rerank: Rerank | None = None
    pool: Pool | None = neutral(None)
    sources: list[OwnSource] = neutral([])
    budget: Literal["shared", "append"] = "shared"

    @property
    def has_abstracts(self) -> bool:
        return bool(self.linker) and self.max_abstracts != 0

    @property
    def searches_by_links(self) -> bool:
        return bool(self.linked_articles) or any(retriever.links for retriever in self.retrievers)

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if not self.linker and (self.linked_articles or self.random_abstracts):
            raise ValueError("linked_articles and random_abstracts need a 'linker'. Name one")
        if self.joining and not self.linked_articles:
            raise ValueError("joining needs 'linked_articles'. Name a corpus of the wiki there")
        if not self.linker and self.searches_by_links:
            raise ValueError("a retriever with 'links: true' needs a 'linker'. Name one")
        if self.k and not (self.bm25 or self.dense or self.retrievers or self.linked_articles):
            raise ValueError("without bm25 nothing is searched. Add 'dense' or 'retrievers', or set 'k: 0'")
        return self
