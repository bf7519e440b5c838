"""The searches behind each evidence, and the inputs and settings of their rules.

Vectors, dense hits and rerankings are named by a digest of what they depend on, so that variants share them.
"""

from dataclasses import dataclass
from typing import Any

from anchorqa.config.base import Source
from anchorqa.config.data import Corpus
from anchorqa.config.evidence import Dense, Evidence
from anchorqa.config.schema import Config
from anchorqa.plan.job import digest, lookup, refuse, settings
from anchorqa.plan.models import model_folder, model_inputs, model_label
from anchorqa.plan.shards import parts, sharded

# Every k up to this shares one table of hits.
DEPTH = 50


@dataclass(frozen=True)
class Search:
    """One list of hits for each option. `linker` confines it to linked articles; `dense` replaces BM25."""

    corpus: str
    depth: int = DEPTH
    linker: str | None = None
    dense: Dense | None = None

    @property
    def label(self) -> str:
        return f"{self.corpus}, linked articles" if self.linker else self.corpus

    def hits(self, dataset: str, split: str) -> str:
        within = f"linked/{self.linker}/" if self.linker else ""
        dense = f"dense/{_query_name(self.dense)}/" if self.dense else ""
        return f"results/hits/{self.corpus}/{within}{dense}top{self.depth}/{dataset}/{split}.parquet"

    @property
    def index(self) -> str:
        folder = f"dense/{_index_name(self.dense)}" if self.dense else "index"
        return f"results/corpora/{self.corpus}/{folder}"


class Retrieval:
    def __init__(self, config: Config):
        self.config = config
        dense = [entry.dense for entry in config.evidence.values() if entry.dense]
        self._dense = {
            name(entry): entry for entry in dense for name in (_vectors_name, _index_name, _query_name)
        }
        self._rerankings = {
            _reranking_name(entry): entry for entry in config.evidence.values() if entry.rerank
        }

    def corpus(self, name: str) -> Corpus:
        return lookup(self.config.corpora, name, "corpora")

    def files(self, corpus: str) -> list[Source]:
        return self.corpus(corpus).files

    def pattern(self, from_wiki: bool) -> str:
        """The corpora of one origin. Unknown names count as files, to be refused there."""
        wikis = "|".join(name for name, corpus in self.config.corpora.items() if corpus.wiki) or "(?!)"
        return f"({wikis})" if from_wiki else f"(?!({wikis})[/])[^/]+"

    def wiki(self, entry: Evidence, dataset: str) -> str | None:
        """The wiki that this evidence links to, if it links at all."""
        wiki = entry.wiki or lookup(self.config.datasets, dataset, "datasets").wiki
        if entry.linker and not wiki:
            refuse(f"an evidence links entities, but {dataset} has no wiki. Set datasets.{dataset}.wiki.")
        return wiki if entry.linker else None

    def linker(self, entry: Evidence, dataset: str) -> str | None:
        """The `{linker}` wildcard of this evidence's links."""
        wiki = self.wiki(entry, dataset)
        return (
            entry.linker if wiki in (None, self.config.datasets[dataset].wiki) else f"{entry.linker}@{wiki}"
        )

    def searches(self, entry: Evidence, dataset: str) -> list[Search]:
        if not entry.k:
            return []
        own, depth, found = lookup(self.config.datasets, dataset, "datasets").corpora, _depth(entry), []
        for name in dict.fromkeys([*own, *entry.extra_corpora]):
            found.append(Search(name, depth))
            if entry.dense and name not in entry.dense.skip:
                found.append(Search(name, depth, dense=entry.dense))
        if corpus := entry.linked_articles:
            if self.corpus(corpus).wiki != (wiki := self.wiki(entry, dataset)):
                refuse(
                    f"linked_articles names the corpus {corpus}, which is not made of the wiki that "
                    f"{dataset} is linked to. Name one with 'wiki: {wiki}'."
                )
            found.append(Search(corpus, depth, linker=self.linker(entry, dataset)))
        return found

    def labels(self, entry: Evidence, dataset: str) -> list[str]:
        return [search.label for search in self.searches(entry, dataset)]

    def ranking_inputs(self, entry: Evidence, dataset: str, split: str) -> dict[str, Any]:
        """What `read_rankings` takes: the hits of every search, or their reranking."""
        hits = [search.hits(dataset, split) for search in self.searches(entry, dataset)]
        if not hits or not entry.rerank:
            return {"hits": hits, "reranked": []}
        folder = f"results/reranked/{_reranking_name(entry)}/{dataset}"
        return {"hits": [], "reranked": sharded(folder, entry.rerank.shards, split)}

    def search_settings(self, wildcards: Any) -> str:
        return self.settings(Search(wildcards.corpus, int(wildcards.depth)))

    def settings(self, search: Search) -> str:
        if dense := search.dense:
            encoder = _encoding(dense, dense.query_prefix)
            return settings(encoder=encoder, depth=search.depth, probes=dense.probes)
        corpus = self.corpus(search.corpus)
        return settings(depth=search.depth, k1=corpus.k1, b=corpus.b)

    def dense(self, wildcards: Any) -> Dense:
        return lookup(self._dense, wildcards.encoder, "The plan of dense retrieval")

    def embed_settings(self, wildcards: Any) -> str:
        return settings(**_encoding(entry := self.dense(wildcards), entry.sentence_prefix))

    def vectors(self, wildcards: Any) -> list[str]:
        stem = f"results/corpora/{wildcards.corpus}/vectors/{_vectors_name(self.dense(wildcards))}/vectors"
        return parts(stem, self.corpus(wildcards.corpus).shards)

    def dense_inputs(self, wildcards: Any) -> dict[str, Any]:
        entry = self.dense(wildcards)
        return model_inputs(model_folder(entry)) | {"index_dir": Search(wildcards.corpus, dense=entry).index}

    def dense_settings(self, wildcards: Any) -> str:
        return self.settings(Search(wildcards.corpus, int(wildcards.depth), dense=self.dense(wildcards)))

    def rerank_inputs(self, wildcards: Any) -> dict[str, Any]:
        entry = lookup(self._rerankings, wildcards.run, "The plan of rerankings")
        assert entry.rerank
        hits = [
            search.hits(wildcards.dataset, wildcards.split)
            for search in self.searches(entry, wildcards.dataset)
        ]
        return model_inputs(model_folder(entry.rerank)) | {"hits": hits}

    def rerank_settings(self, wildcards: Any) -> str:
        entry = lookup(self._rerankings, wildcards.run, "The plan of rerankings")
        return self.reranking(entry, wildcards.dataset)

    def reranking(self, entry: Evidence, dataset: str) -> str:
        assert entry.rerank
        own = entry.rerank.model_dump(include={"depth", "max_length", "precision"})
        return settings(corpora=self.labels(entry, dataset), kept=_depth(entry), **own)


def _depth(entry: Evidence) -> int:
    return max(entry.k, entry.rerank.depth if entry.rerank else 0, DEPTH)


def _encoding(entry: Dense, prefix: str) -> dict[str, Any]:
    return {"prefix": prefix, **entry.model_dump(include={"pooling", "max_length", "precision"})}


def _dense_name(entry: Dense, *ignored: str) -> str:
    return f"{model_label(entry)}.{digest(settings(**entry.model_dump(exclude={'skip', *ignored})))}"


def _vectors_name(entry: Dense) -> str:
    return _dense_name(entry, "query_prefix", "probes", "index")


def _index_name(entry: Dense) -> str:
    return _dense_name(entry, "query_prefix", "probes")


def _query_name(entry: Dense) -> str:
    return _dense_name(entry)


def _reranking_name(entry: Evidence) -> str:
    assert entry.rerank
    keys = {
        "extra_corpora",
        "dense",
        *(["linked_articles", "linker", "wiki"] if entry.linked_articles else []),
    }
    own = entry.rerank.model_dump(exclude={"shards"})
    recipe = settings(**entry.model_dump(include=keys), **own, kept=_depth(entry), searches=entry.k > 0)
    return f"{model_label(entry.rerank)}.{digest(recipe)}"
