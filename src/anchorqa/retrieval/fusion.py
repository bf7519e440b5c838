"""Joins the hits of several searches into one ranking. Their scores do not compare, so only ranks count."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat, zip_longest
from pathlib import Path

from anchorqa.retrieval.schema import HITS, RERANKED
from anchorqa.runtime.tables import read_rows

RRF_OFFSET = 60  # Cormack et al. 2009

Ranking = list[tuple[str, str]]  # (corpus, sentence), best first


def reciprocal_rank(rankings: Sequence[Sequence[str]]) -> list[str]:
    """Sentences by the sum of 1 / (60 + rank). A tie goes to the one that was met first."""
    scores: dict[str, float] = defaultdict(float)
    for sentences in rankings:
        for rank, sentence in enumerate(dict.fromkeys(sentences), 1):
            scores[sentence] += 1 / (RRF_OFFSET + rank)
    return sorted(scores, key=lambda sentence: -scores[sentence])


def merge_by_rank(hits: Mapping[str, Sequence[str]], k: int) -> Ranking:
    """The first `k` distinct sentences, as the corpora take turns."""
    ranked = ([(corpus, sentence) for sentence in sentences] for corpus, sentences in hits.items())
    merged: dict[str, tuple[str, str]] = {}
    for corpus, sentence in filter(None, chain.from_iterable(zip_longest(*ranked))):
        merged.setdefault(sentence, (corpus, sentence))
    return list(merged.values())[:k]


def fuse(corpora: Sequence[str], hits: Sequence[Sequence[str]], k: int) -> Ranking:
    """`corpora` names each list of hits. Those of one corpus join by reciprocal rank, and then all merge."""
    by_corpus = defaultdict(list)
    for corpus, sentences in zip(corpora, hits, strict=True):
        by_corpus[corpus].append(sentences)
    return merge_by_rank({corpus: reciprocal_rank(lists) for corpus, lists in by_corpus.items()}, k)


def read_rankings(
    corpora: Sequence[str], hits: Sequence[Path], reranked: Path | None, k: int
) -> Iterator[Ranking]:
    """The ranking of each option of a split in turn. With nothing to read, they are empty without end."""
    if reranked:
        for row in read_rows(reranked, RERANKED):
            yield list(zip(row["sources"], row["sentences"], strict=True))[:k]
    elif hits:
        for rows in zip(*(read_rows(path, HITS, ["sentences"]) for path in hits), strict=True):
            yield fuse(corpora, [row["sentences"] for row in rows], k)
    else:
        yield from repeat([])
