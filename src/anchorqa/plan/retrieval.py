"""The searches behind each evidence, and their reranking.

Vectors, dense hits and rerankings are named by a digest of what they depend on, so that variants share them.
"""

from dataclasses import dataclass
from typing import Any

from anchorqa import paths
from anchorqa.contexts.settings import Evidence, Linking, Searching
from anchorqa.plan.job import lookup, refuse
from anchorqa.plan.linking import Linkers
from anchorqa.plan.steps import StepJob, sharded, shards_of
from anchorqa.retrieval.dense import Dense, DenseIndex, DenseVectors
from anchorqa.retrieval.kinds import RetrieverKind
from anchorqa.retrieval.lexical import Lexical
from anchorqa.retrieval.rerank import RerankStep
from anchorqa.retrieval.retrieve import SearchStep
from anchorqa.retrieval.settings import Corpus
from anchorqa.runtime.kind import Place, as_json

# Every k up to this shares one table of hits.
DEPTH = 50
BM25 = Lexical()


@dataclass(frozen=True)
class Search:
    """One list of hits for each option. A retriever that brings its own text has its label as `corpus`."""

    corpus: str
    retriever: RetrieverKind = BM25
    depth: int = DEPTH
    linker: str | None = None  # whose links the retriever is given

    @property
    def has_corpus(self) -> bool:
        return getattr(self.retriever, "corpus", self.corpus) is not None

    @property
    def label(self) -> str:
        is_in_linked_articles = self.linker and not hasattr(self.retriever, "links")
        return f"{self.corpus}, linked articles" if is_in_linked_articles else self.corpus


class Retrieval:
    def __init__(self, linkers: Linkers):
        self.linkers = linkers
        self.steps = linkers.steps
        self.config = linkers.config
        entries = self.config.evidence.values()
        retrievers = (
            it for entry in entries for it in (BM25, entry.dense, entry.joining, *entry.retrievers) if it
        )
        self._by_folder = {retriever.folder(): retriever for retriever in retrievers}
        dense = [entry.dense for entry in entries if entry.dense]
        self._encoders = {it.name_of(part): it for it in dense for part in (DenseVectors, DenseIndex)}
        self._rerankings = {_reranking_name(entry): entry for entry in entries if entry.rerank}

    def corpus(self, name: str) -> Corpus:
        return lookup(self.config.corpora, name, "corpora")

    def pattern(self, from_wiki: bool) -> str:
        """The corpora of one origin. Unknown names count as files, to be refused there."""
        wikis = "|".join(name for name, corpus in self.config.corpora.items() if corpus.wiki) or "(?!)"
        return f"({wikis})" if from_wiki else f"(?!({wikis})[/])[^/]+"

    def encoder(self, name: str) -> Dense:
        """The settings behind the vectors or the dense index of that name."""
        return lookup(self._encoders, name, "The plan of dense retrieval")

    def vectors(self, corpus: str, index: str) -> list[str]:
        encoder = self.encoder(index).name_of(DenseVectors)
        return [paths.vectors(corpus, encoder, shard) for shard in shards_of(self.corpus(corpus).shards)]

    def searches(self, entry: Evidence, dataset: str) -> list[Search]:
        if not entry.k:
            return []
        data = lookup(self.config.datasets, dataset, "datasets")
        corpora = dict.fromkeys(
            [*data.corpora, *(data.library if entry.library else []), *entry.extra_corpora]
        )
        depth = _depth(entry)
        searches = [Search(corpus, it, depth) for corpus in corpora for it in entry.retrievers_of(corpus)]
        linker = self.linkers.of(entry, dataset) if entry.searches_by_links else None
        if corpus := entry.linked_articles:
            if self.corpus(corpus).wiki != (wiki := self.linkers.wiki(entry.wiki, dataset)):
                refuse(
                    f"linked_articles names the corpus {corpus}, which is not made of the wiki that "
                    f"{dataset} is linked to. Name one with 'wiki: {wiki}'."
                )
            searches.append(Search(corpus, entry.retriever_of_linked_articles, depth, linker))
        return searches + [
            Search(it.corpus or it.label, it, depth, linker if it.links else None) for it in entry.retrievers
        ]

    def labels(self, entry: Evidence, dataset: str) -> list[str]:
        return [search.label for search in self.searches(entry, dataset)]

    def hits(self, search: Search, dataset: str, split: str) -> str:
        way = f"linked/{search.linker}/" * bool(search.linker) + search.retriever.folder()
        shards = self.corpus(search.corpus).search_shards if search.has_corpus else 1
        return paths.hits(search.corpus, way, search.depth, dataset, sharded(split, shards))

    def all_hits(self, entry: Evidence, dataset: str, split: str) -> list[str]:
        return [self.hits(search, dataset, split) for search in self.searches(entry, dataset)]

    def step(self, search: Search) -> SearchStep:
        settings = self.corpus(search.corpus) if search.has_corpus else None
        return self.steps.make(
            SearchStep,
            search.retriever,
            Place(corpus=search.corpus, corpus_settings=settings, depth=search.depth),
            "retrievers",
            depth=search.depth,
            within_links=bool(search.linker),
            sentences=settings and paths.sentences(search.corpus),
        )

    def job(self, wildcards: Any) -> StepJob:
        linker, folder = None, wildcards.way
        if folder.startswith("linked/"):
            _, linker, folder = folder.split("/", 2)
        retriever = lookup(self._by_folder, folder, "The plan of retrievers")
        return self.steps.job(
            retriever,
            self.step(Search(wildcards.corpus, retriever, int(wildcards.depth), linker)),
            questions=paths.questions(wildcards.dataset, wildcards.split),
            links=paths.links(linker, wildcards.dataset, wildcards.split) if linker else [],
        )

    def reranked(self, entry: Evidence, dataset: str, split: str) -> list[str]:
        """The table of the evidence's reranking, if it has one."""
        if not entry.rerank or not self.searches(entry, dataset):
            return []
        return [paths.reranked(_reranking_name(entry), dataset, sharded(split, entry.rerank.shards))]

    def rerank_step(self, entry: Evidence, dataset: str) -> RerankStep | None:
        if not entry.rerank or not (corpora := self.labels(entry, dataset)):
            return None
        fields = {"corpora": corpora, "kept": _depth(entry), "depth": entry.rerank.depth}
        return self.steps.make(RerankStep, entry.rerank, Place(), "rerank", **fields)

    def rerank_job(self, wildcards: Any) -> StepJob:
        entry = lookup(self._rerankings, wildcards.reranking, "The plan of rerankings")
        step = self.rerank_step(entry, wildcards.dataset)
        if not entry.rerank or not step:
            refuse(f"{wildcards.dataset} has no corpus to search, so there is nothing to rerank.")
        hits = self.all_hits(entry, wildcards.dataset, wildcards.split)
        questions = paths.questions(wildcards.dataset, wildcards.split)
        return self.steps.job(entry.rerank, step, questions=questions, hits=hits)


def _depth(entry: Evidence) -> int:
    return max(entry.k, entry.rerank.depth if entry.rerank else 0, DEPTH)


def _reranking_name(entry: Evidence) -> str:
    assert entry.rerank
    made_of = entry.rerank.model_dump(exclude={"shards"}) | entry.only(Searching).model_dump()
    if entry.retrievers:
        made_of["retrievers"] = [retriever.name for retriever in entry.retrievers]
    if entry.searches_by_links:
        made_of |= entry.only(Linking).model_dump()
    return (
        f"{entry.rerank.label}.{paths.digest(as_json(**made_of, kept=_depth(entry), searches=entry.k > 0))}"
    )
