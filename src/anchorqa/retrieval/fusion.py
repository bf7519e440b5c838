"""Joins the hits of several searches into one ranking. Their scores do not compare, so only ranks count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat, zip_longest
from pathlib import Path

from anchorqa.retrieval.schema import HITS, RERANKED, HitRow, RerankedRow
from anchorqa.runtime.tables import read_rows

RRF_OFFSET = 60  # Cormack et al. 2009

Ranking = list[tuple[str, str]]  # (corpus, sentence), best first


def reciprocal_rank(rankings: Sequence[Sequence[str]], offset: int = RRF_OFFSET) -> list[str]:
    """Sentences by the sum of 1 / (offset + rank). A tie goes to the one that was met first."""
    scores: dict[str, float] = defaultdict(float)
    for sentences in rankings:
        for rank, sentence in enumerate(dict.fromkeys(sentences), 1):
            scores[sentence] += 1 / (offset + rank)
    return sorted(scores, key=lambda sentence: -scores[sentence])


def merge_by_rank(hits: Mapping[str, Sequence[str]], k: int) -> Ranking:
    """The first `k` distinct sentences: the best of each corpus, then the second best of each, and so on."""
    ranked = ([(corpus, sentence) for sentence in sentences] for corpus, sentences in hits.items())
    distinct: dict[str, tuple[str, str]] = {}
    for corpus, sentence in filter(None, chain.from_iterable(zip_longest(*ranked))):
        distinct.setdefault(sentence, (corpus, sentence))
    return list(distinct.values())[:k]


def fuse(corpora: Sequence[str], hits: Sequence[Sequence[str]], k: int) -> Ranking:
    """`corpora` names each list of hits. Those of one corpus join by reciprocal rank, and then all merge."""
    by_corpus = defaultdict(list)
    for corpus, sentences in zip(corpora, hits, strict=True):
        by_corpus[corpus].append(sentences)
    return merge_by_rank({corpus: reciprocal_rank(lists) for corpus, lists in by_corpus.items()}, k)


def merged(corpora: Sequence[str], searches: Sequence[Iterable[HitRow]], k: int) -> Iterator[Ranking]:
    """The ranking of each option in turn. With no search, they are empty without end."""
    if not searches:
        return repeat([])
    return (fuse(corpora, [row["sentences"] for row in rows], k) for rows in zip(*searches, strict=True))


def first_of(reranked: Iterable[RerankedRow], k: int) -> Iterator[Ranking]:
    return (list(zip(row["sources"], row["sentences"], strict=True))[:k] for row in reranked)


def read_rankings(
    corpora: Sequence[str], hits: Sequence[Path], reranked: Path | None, k: int
) -> Iterator[Ranking]:
    """The ranking of each option of a split in turn: the reranker's, or else the merged hits."""
    if reranked:
        return first_of(read_rows(reranked, RERANKED), k)
    return merged(corpora, [read_rows(path, HITS, ["sentences"]) for path in hits], k)
