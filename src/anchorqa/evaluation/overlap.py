"""Counts the questions of a split whose text stands in a corpus or in a training set."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path

from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.retrieval.schema import SENTENCES
from anchorqa.runtime.files import write_json
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table, read_rows

log = logging.getLogger(__name__)

# A shorter question, such as "Which is a metal?", is written by many people who never saw it.
MIN_WORDS = 8
MAX_SEARCHED = 500_000  # passages of a corpus in which every run looks for its questions


@dataclass(frozen=True)
class Settings:
    corpora: list[str]
    training_sets: list[str]


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def in_corpus(questions: Sequence[Question], sentences: Iterable[str]) -> list[str]:
    """The ids of those whose words all come in order, in one sentence or across several in a row."""
    return sorted(_finder(questions, MIN_WORDS)(sentences))


def documents_with(questions: Sequence[Question], corpus: Path) -> dict[str, int]:
    """How many of the questions each document holds, where that is no chance: all, or MIN_WORDS in all."""
    if open_table(corpus, SENTENCES).metadata.num_rows > MAX_SEARCHED:
        return {}
    find = _finder(questions, 3)
    lengths = {row["id"]: len(words_of(row["question"])) for row in questions}
    holders = {}
    for document, rows in groupby(read_rows(corpus, SENTENCES), lambda row: row.get("document")):
        passages = list(rows) if document else []
        # A question may be a heading, or run over several sentences, each with the headings before it.
        held = find(it["text"] for it in passages) | find(
            it["text"][it.get("quote_start") :] for it in passages
        )
        if document and (sum(map(lengths.__getitem__, held)) >= MIN_WORDS or len(held) == len(questions)):
            holders[document] = len(held)
    return holders


def _finder(questions: Sequence[Question], min_words: int) -> Callable[[Iterable[str]], set[str]]:
    by_opening = defaultdict(list)
    for row in questions:
        if len(words := words_of(row["question"])) >= min_words:
            by_opening[words[:min_words]].append((row["id"], words))
    longest = max((len(words) for entries in by_opening.values() for _, words in entries), default=0)
    first_words = {opening[0] for opening in by_opening}

    def find(sentences: Iterable[str]) -> set[str]:
        held = set()
        for stretch in _stretches(chain.from_iterable(map(words_of, sentences)), longest):
            for start, word in enumerate(stretch):
                if word in first_words:
                    for name, words in by_opening.get(stretch[start : start + min_words], ()):
                        if stretch[start : start + len(words)] == words:
                            held.add(name)
        return held

    return find


def _stretches(words: Iterator[str], overlap: int, size: int = 100_000) -> Iterator[tuple[str, ...]]:
    stretch: tuple[str, ...] = ()
    while more := tuple(islice(words, size)):
        stretch = stretch[len(stretch) - min(overlap, len(stretch)) :] + more
        yield stretch


def in_training_set(questions: Sequence[Question], trained_on: Iterable[Question]) -> dict[str, list[str]]:
    """The ids of those with the same words in the question; and of those whose options are the same too."""
    options_by_question = defaultdict(list)
    for row in trained_on:
        options_by_question[words_of(row["question"])].append(_options(row))
    same = [row for row in questions if words_of(row["question"]) in options_by_question]
    identical = [row for row in same if _options(row) in options_by_question[words_of(row["question"])]]
    return {"ids": [row["id"] for row in same], "ids_with_the_same_options": [row["id"] for row in identical]}


def _options(row: Question) -> set[tuple[str, ...]]:
    return set(map(words_of, row["options"]))


def main(settings: Settings, questions: Path, corpora: list[Path], train: list[Path], output: Path) -> None:
    asked = list(read_rows(questions, QUESTIONS))
    by_corpus = {
        name: {"ids": in_corpus(asked, (row["text"] for row in read_rows(table, SENTENCES, ["text"])))}
        for name, table in zip(settings.corpora, corpora, strict=True)
    }
    by_training_set = {
        name: in_training_set(asked, read_rows(table, QUESTIONS))
        for name, table in zip(settings.training_sets, train, strict=True)
    }
    report = {
        "questions": len(asked),
        "too_short_to_look_for_in_corpora": sum(len(words_of(row["question"])) < MIN_WORDS for row in asked),
        "corpora": {name: {"questions": len(held["ids"]), **held} for name, held in by_corpus.items()},
        "training_sets": {
            name: {"questions": len(held["ids"]), **held} for name, held in by_training_set.items()
        },
    }
    write_json(output, report, version=1)
    for kind, holders in (("corpus", by_corpus), ("training set", by_training_set)):
        for name, held in holders.items():
            log.info("The %s %s holds %d of %d questions.", kind, name, len(held["ids"]), len(asked))


if __name__ == "__main__":
    run(main)
