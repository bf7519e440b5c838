"""What the kinds of retriever share, and the kinds of reranker."""

from typing import Annotated

from pydantic import Field, SerializeAsAny

from anchorqa import paths
from anchorqa.runtime.kind import Kind, UsersKind, Values, as_json, told_by_kind
from anchorqa.runtime.settings import Name, Refers, Shards


class RetrieverKind(Kind):
    """Its worker is a `retrieve.Retriever`."""

    def folder(self) -> str:
        """The part of the path of its hits that tells it from other retrievers."""
        raise NotImplementedError


class ListedRetriever(RetrieverKind):
    """One that is named in an evidence's `retrievers`. With no `corpus`, it brings its own text."""

    corpus: Annotated[Name | None, Refers("corpora")] = None
    """An entry of `corpora`. With null, your class brings its own text, which is credited to its name."""
    links: bool = False
    """Hands each question's links to `retrieve`. The evidence then needs a `linker`."""

    @property
    def name(self) -> str:
        return f"{self.label}.{paths.digest(as_json(**self.identity()))}"

    def identity(self) -> Values:
        return self.model_dump(mode="json")

    def folder(self) -> str:
        return f"own/{self.name}/"


class UsersRetriever(UsersKind, ListedRetriever):
    def identity(self) -> Values:
        return super().identity() | {"corpus": self.corpus, "links": self.links}


AnyRetriever = Annotated[SerializeAsAny[ListedRetriever], told_by_kind("retriever", UsersRetriever)]


class RerankerKind(Kind):
    """Its worker is a `rerank.Reranker`."""

    depth: Annotated[int, Field(ge=1, le=1000)] = 10
    """Sentences that it reads for each option."""
    shards: Shards = 1
    """Jobs for a split, as for a reader."""


AnyReranker = Annotated[SerializeAsAny[RerankerKind], told_by_kind("reranker", default="cross_encoder")]
