"""The stages that retrievers, sources and scorers replaced, each written in terms of what replaced it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from anchorqa.answering.migration import sources_of_version_1
from anchorqa.contexts import gather
from anchorqa.contexts.abstracts import chosen_abstracts
from anchorqa.contexts.schema import Context
from anchorqa.linking.schema import Links, read_links
from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.reader.bm25 import Bm25Scorer
from anchorqa.reader.predictions import PREDICTIONS, Prediction
from anchorqa.reader.score import score
from anchorqa.retrieval.fusion import Ranking
from anchorqa.retrieval.hits import Hits, option_keys, with_texts
from anchorqa.retrieval.lexical import Bm25Search
from anchorqa.retrieval.lucene import Lucene
from anchorqa.retrieval.schema import HITS, HitRow
from anchorqa.retrieval.settings import Bm25Query, DenseQuery
from anchorqa.runtime.tables import Row, in_batches, read_rows, write_rows


def hit_rows(questions: Sequence[Question], hits: Sequence[Hits], sentences: Path) -> Iterator[HitRow]:
    rankings = chain.from_iterable(
        with_texts([{**row, "options": row["labels"]} for row in questions], hits, sentences)
    )
    for key, ranked in zip(option_keys(questions), rankings, strict=True):
        yield {**key, **ranked}


def search(
    settings: Bm25Query,
    questions: Path,
    sentences: Path,
    index: Path,
    java: Path,
    output: Path,
    threads: int,
    links: Path | None = None,
) -> None:
    engine = Bm25Search(settings, index, java, threads)
    asked = list(read_rows(questions, QUESTIONS))
    linked = read_links(links) if links else None
    hits = [option_hits for batch in in_batches(asked, 500) for option_hits in engine.search(batch, linked)]
    write_rows(output, HITS, hit_rows(asked, hits, sentences), engine.counts, group_size=2000)


def dense_search(
    settings: DenseQuery,
    model: Path,
    questions: Path,
    sentences: Path,
    index: Path,
    output: Path,
    threads: int,
) -> None:
    from anchorqa.retrieval.dense import DenseSearch  # and torch with it

    asked = list(read_rows(questions, QUESTIONS))
    hits = DenseSearch(settings, model, index, threads).search(asked)
    write_rows(output, HITS, hit_rows(asked, hits, sentences), group_size=2000)


class _Bm25WithLucene(Bm25Scorer):
    def __init__(self, lucene: Lucene):
        self.lucene = lucene


def predict_by_bm25(
    questions: Iterable[Any], corpora: Sequence[Iterator[HitRow]], lucene: Lucene
) -> Iterator[Prediction]:
    return score(_Bm25WithLucene(lucene), questions, corpora)


def bm25(questions: Path, hits: list[Path], java: Path, output: Path) -> None:
    corpora = [read_rows(path, HITS) for path in hits]
    write_rows(output, PREDICTIONS, predict_by_bm25(read_rows(questions, QUESTIONS), corpora, Lucene(java)))


@dataclass(frozen=True)
class ContextSettings:
    corpora: list[str]
    k: int
    max_abstracts: int | None
    abstract_share: float | None
    abstract_order: str
    abstract_sentences: int | None = None
    random_abstracts: bool = False


def evidence(
    ranking: Ranking, abstracts: Mapping[str, str], question: str, option: str, settings: Any
) -> list[Row]:
    share = settings.abstract_share
    rest = None if share is None else 1 - share
    sentences = [
        {"kind": "sentence", "source": corpus, "text": text, "share": rest} for corpus, text in ranking
    ]
    texts = chosen_abstracts(abstracts, question, option, settings)
    return [*sentences, *({"kind": "abstract", **text, "share": share} for text in texts)]


def contexts(
    questions: Iterable[Question],
    rankings: Iterator[Ranking],
    links: Links,
    abstracts: Path | None,
    settings: ContextSettings,
    counts: Counter[str],
) -> Iterator[Context]:
    sources = gather.LoadedSources(_gathering(settings, abstracts))
    yield from sources.contexts(questions, rankings, links)
    counts.update(sources.counts)


def build_contexts(
    settings: ContextSettings,
    questions: Path,
    hits: list[Path],
    links: Path | None,
    abstracts: Path | None,
    output: Path,
    reranked: Path | None = None,
) -> None:
    gather.main(_gathering(settings, abstracts), questions, hits, output, 1, links, reranked)


def _gathering(settings: ContextSettings, abstracts: Path | None) -> gather.Gathering:
    sources = sources_of_version_1(asdict(settings), str(abstracts) if abstracts else None)
    return {"corpora": settings.corpora, "k": settings.k, "sources": sources}
