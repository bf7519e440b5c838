"""Answers by retrieval alone, like the ARC paper's IR solver."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.predictions import PREDICTIONS
from anchorqa.retrieval.lucene import Lucene
from anchorqa.retrieval.schema import HITS
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows


def option_score(question: str, option: str, hits: Row, terms: Callable[[str], frozenset[str]]) -> float:
    """The score of the best hit that shares a word with both the question and the option, or 0."""
    for sentence, score in zip(hits["sentences"], hits["scores"], strict=True):
        if terms(sentence) & terms(question) and terms(sentence) & terms(option):
            return score
    return 0.0


def predict(questions: Iterable[Row], corpora: Sequence[Iterator[Row]], lucene: Lucene) -> Iterator[Row]:
    """Each of `corpora` has a row of hits for each option in turn."""
    terms = cache(lambda text: frozenset(lucene.terms(text)))
    for row in questions:
        scores = [
            max(option_score(row["question"], option, next(corpus), terms) for corpus in corpora)
            for option in row["options"]
        ]
        yield {"id": row["id"], "scores": scores}


def main(questions: Path, hits: list[Path], java: Path, output: Path) -> None:
    corpora = [read_rows(path, HITS) for path in hits]
    write_rows(output, PREDICTIONS, predict(read_rows(questions, QUESTIONS), corpora, Lucene(java)))


if __name__ == "__main__":
    run(main)
