"""The `evidence` section: how a context is made."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from anchorqa.contexts.abstracts import AbstractChoice, Abstracts
from anchorqa.contexts.hops.kinds import AnyFollower
from anchorqa.contexts.kinds import AnySource, SourceKind
from anchorqa.contexts.pooled import Pool
from anchorqa.contexts.sentences import Sentences
from anchorqa.retrieval.dense import Dense
from anchorqa.retrieval.joining import Joining
from anchorqa.retrieval.kinds import AnyReranker, AnyRetriever, RetrieverKind
from anchorqa.retrieval.lexical import Lexical
from anchorqa.runtime.settings import Name, Refers, Section, Share, neutral


class Searching(Section):
    """What is searched beside the data set's own corpora, and by which retrievers."""

    extra_corpora: Annotated[list[Name], Refers("corpora")] = Field(default_factory=list)
    """Searched after the data set's corpora."""
    library: bool = neutral(False)
    """Also searches the data set's `library`."""
    bm25: bool = neutral(True)
    """False leaves the search to `dense` or `retrievers`. There is then no Lucene index or BM25 baseline."""
    dense: Dense | None = None
    """Dense retrieval by a sentence encoder. `{}` takes the defaults."""
    retrievers: list[AnyRetriever] = neutral([])
    """Classes of your own that search."""


class Linking(Section):
    linker: Annotated[Name | None, Refers("linkers")] = None
    """An entry of `linkers`. The abstracts of the linked entities are added."""
    wiki: Annotated[Name | None, Refers("wikis")] = None
    """Another wiki to link to than the data set's."""
    linked_articles: Annotated[Name | None, Refers("corpora")] = None
    """A corpus of the wiki, in which only the linked articles are searched."""
    joining: Joining | None = neutral(None)
    """Keeps only those sentences of linked articles that join the question to the option."""


class Evidence(AbstractChoice, Linking, Searching):
    k: Annotated[int, Field(ge=0, le=1000)] = 50
    """Sentences for each option. Changing it within 50 repeats no search."""
    rerank: AnyReranker | None = None
    """Reorders the first hits by a cross-encoder. `{}` takes the defaults."""
    pool: Pool | None = neutral(None)
    """Merges all options' hits into one ranked list for the question. `{}` takes the defaults."""
    follow: AnyFollower | None = neutral(None)
    """Follows links from the pooled sentences to the passages that they mention. It needs `pool`."""
    sources: list[AnySource] = neutral([])
    """Classes of your own that add evidence."""
    budget: Literal["shared", "append"] = "shared"
    """If the evidence does not fit, `shared` gives each source a share, and `append` cuts the end."""
    abstract_share: Share = 0.5
    """The abstracts' share of the token budget. What they leave unused goes to sentences, and back."""

    def retrievers_of(self, corpus: str) -> list[RetrieverKind]:
        """Those that search one of the data set's corpora."""
        dense = [self.dense] if self.dense and corpus not in self.dense.skip else []
        return [*[Lexical()] * self.bm25, *dense]

    @property
    def retriever_of_linked_articles(self) -> RetrieverKind:
        return self.joining or Lexical()

    def sources_and_shares(self) -> list[tuple[SourceKind, float]]:
        """In the order of their passages, each with its share of a reader's room for evidence."""
        sentences = self.pool if self.pool and self.k else Sentences()
        listed = [(source, source.share) for source in self.sources]
        if not self.has_abstracts:
            return [(sentences, 1.0), *listed]
        abstracts = Abstracts(**dict(self.only(AbstractChoice)))
        return [(sentences, 1 - self.abstract_share), (abstracts, self.abstract_share), *listed]

    def idle_keys(self) -> dict[str, str]:
        """The keys that other settings leave without effect, each with the reason."""
        of_abstracts = [] if self.linker else [*AbstractChoice.model_fields, "abstract_share"]
        of_searches = (
            [] if self.k else [*Searching.model_fields, "rerank", "linked_articles", "pool", "follow"]
        )
        idle = dict.fromkeys(of_abstracts, "without a 'linker'") | dict.fromkeys(of_searches, "with 'k: 0'")
        return idle if self.pool else idle | {"follow": "without a 'pool'"}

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
