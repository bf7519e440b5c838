"""Reorders the first sentences of each option's ranking with a cross-encoder."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from transformers import AutoModelForSequenceClassification

from anchorqa.models.frozen import Frozen
from anchorqa.models.loading import score_heads_in_full_precision
from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.retrieval.fusion import Ranking, read_rankings
from anchorqa.retrieval.hits import neural_queries, option_keys
from anchorqa.retrieval.schema import RERANKED, RerankedRow
from anchorqa.retrieval.settings import Reranking
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.shards import shard_range
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows, write_rows

BATCH = 100


class Reranker:
    def __init__(self, settings: Reranking, model: Path, threads: int):
        self.depth = settings.depth
        auto = AutoModelForSequenceClassification
        self.frozen = Frozen(model, auto, "a cross-encoder", settings.max_length, settings.precision, threads)
        if (labels := self.frozen.model.config.num_labels) != 1:
            raise UserError(
                f"{model} gives {labels} scores for a pair. Set rerank.model to one that gives 1."
            )
        score_heads_in_full_precision(self.frozen.model, 1)

    def rerank(self, questions: Sequence[Question], rankings: Sequence[Ranking]) -> Iterator[RerankedRow]:
        """A row for each option. Sentences past the depth follow the others, in the order they had."""
        pairs = [
            (query, sentence)
            for query, ranking in zip(neural_queries(questions), rankings, strict=True)
            for _, sentence in ranking[: self.depth]
        ]
        pair_scores = iter(self._scores(pairs) if pairs else ())
        for key, ranking in zip(option_keys(questions), rankings, strict=True):
            scores = np.array([next(pair_scores) for _ in ranking[: self.depth]])
            order = np.argsort(-scores, kind="stable")
            ranked = [ranking[index] for index in order] + ranking[self.depth :]
            yield {
                **key,
                "sources": [source for source, _ in ranked],
                "sentences": [sentence for _, sentence in ranked],
                "scores": scores[order].tolist(),
            }

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        queries, sentences = zip(*pairs, strict=True)
        return self.frozen.apply(lambda out, _: out.logits[:, 0], queries, sentences, keep_end=True)


def main(
    settings: Reranking,
    model: Path,
    questions: Path,
    hits: list[Path],
    output: Path,
    threads: int,
    shard: str | None = None,
) -> None:
    reranker = Reranker(settings, model, threads)
    share = shard_range(questions, shard)
    asked = list(read_rows(questions, QUESTIONS, ["id", "question", "options", "labels"]))
    earlier = len(option_keys(asked[: share.start]))
    rankings = islice(read_rankings(settings.corpora, hits, None, settings.kept), earlier, None)
    progress = Progress(f"Reranking for {questions}", "questions", len(share))

    def rows() -> Iterator[RerankedRow]:
        for first in share[::BATCH]:
            batch = asked[first : min(first + BATCH, share.stop)]
            yield from reranker.rerank(batch, [next(rankings) for _ in option_keys(batch)])
            progress.advance(len(batch))

    write_rows(output, RERANKED, rows(), group_size=2000)


if __name__ == "__main__":
    run(main)
