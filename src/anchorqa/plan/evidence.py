"""The inputs and settings of the rules that read questions and gather their evidence."""

from collections.abc import Sequence

from anchorqa.config.base import Source
from anchorqa.config.data import Evidence
from anchorqa.config.schema import Config
from anchorqa.plan.job import lookup, refuse, settings

# Every k up to this shares one table of hits.
DEPTH = 50


def split_source(config: Config, dataset: str, split: str) -> Source:
    splits = lookup(config.datasets, dataset, "datasets").splits
    if split not in splits:
        refuse(f"the data set {dataset} has no {split} split. Set datasets.{dataset}.{split} in the config.")
    return splits[split]


def corpus_files(config: Config, corpus: str) -> list[Source]:
    return lookup(config.corpora, corpus, "corpora").files


def search_settings(config: Config, corpus: str, depth: str) -> str:
    entry = lookup(config.corpora, corpus, "corpora")
    return settings(depth=int(depth), k1=entry.k1, b=entry.b)


def hits(corpora: Sequence[str], dataset: str, split: str, k: int = DEPTH) -> list[str]:
    return [f"results/hits/{corpus}/top{max(k, DEPTH)}/{dataset}/{split}.parquet" for corpus in corpora]


def corpora_of(config: Config, evidence: str, dataset: str) -> list[str]:
    entry = _evidence(config, evidence)
    own = lookup(config.datasets, dataset, "datasets").corpora
    return list(dict.fromkeys([*own, *entry.extra_corpora])) if entry.k else []


def wiki_of(config: Config, evidence: str, dataset: str) -> str | None:
    """The wiki whose abstracts this evidence takes, if it links at all."""
    entry = _evidence(config, evidence)
    wiki = entry.wiki or lookup(config.datasets, dataset, "datasets").wiki
    if entry.linker and not wiki:
        refuse(
            f"the evidence {evidence} links entities, but {dataset} has no wiki. Set datasets.{dataset}.wiki."
        )
    return wiki if entry.linker else None


def context_inputs(config: Config, evidence: str, dataset: str, split: str) -> dict[str, str | list[str]]:
    entry, wiki = _evidence(config, evidence), wiki_of(config, evidence, dataset)
    linker = entry.linker if wiki == config.datasets[dataset].wiki else f"{entry.linker}@{wiki}"
    return {
        "questions": f"results/questions/{dataset}/{split}.parquet",
        "hits": hits(corpora_of(config, evidence, dataset), dataset, split, entry.k),
        "links": f"results/links/{linker}/{dataset}/{split}.parquet" if wiki else [],
        "abstracts": f"results/wikipedia/{wiki}/abstracts.parquet" if wiki else [],
    }


def context_settings(config: Config, evidence: str, dataset: str) -> str:
    entry = _evidence(config, evidence)
    return settings(
        corpora=corpora_of(config, evidence, dataset),
        k=entry.k,
        abstract_order=entry.abstract_order,
        max_abstracts=entry.max_abstracts if entry.linker else None,
        abstract_share=(entry.abstract_share if entry.linker else 0.0) if entry.budget == "shared" else None,
    )


def _evidence(config: Config, name: str) -> Evidence:
    return lookup(config.evidence, name, "evidence")
