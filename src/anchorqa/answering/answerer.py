"""Answers new questions from a finished run.

answerer = Answerer.load("results", "sample")
answerer.answer("Why do magnets stick to a door?", ["It is smooth", "It contains iron"]).answer
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import softmax

from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.finished import Finished
from anchorqa.answering.voting import LoadedMember, vote, voters
from anchorqa.questions.question import Draft, check
from anchorqa.runtime.stage import available_cpus
from anchorqa.runtime.tables import Row


@dataclass(frozen=True)
class Entity:
    mention: str
    title: str
    option: str | None  # the label of the option that mentions it, or None for the question


@dataclass(frozen=True)
class Piece:
    option: str  # the label of the option that it was gathered for
    kind: str  # "sentence" or "abstract"
    source: str  # the corpus, or the article's title
    text: str


@dataclass(frozen=True)
class Answer:
    """`probabilities` and `scores`, which are logits, follow `options`. A tie goes to the first option."""

    answer: str
    label: str
    options: list[str]
    probabilities: list[float]
    scores: list[float]
    entities: list[Entity]
    evidence: list[Piece]


class Answerer:
    """Holds an ensemble's models and indexes in memory. It starts a JVM, so do not fork afterwards."""

    def __init__(self, run: Finished, threads: int):
        self.run, self._gatherer = run, Gatherer(run, threads)
        self._voters = {
            number: LoadedMember(member, self._gatherer) for number, member in voters(run).items()
        }

    @classmethod
    def load(cls, results_dir: Path | str, name: str, threads: int | None = None) -> Self:
        """Open the ensemble `name`, or `dev/name`. Raise `UserError` if its run is unfinished."""
        answerer = cls(Finished.load(results_dir, name), threads or available_cpus())
        # Indexes and the parser load on first use, which should not be the caller's first question.
        answerer.answer("What is water?", ["ice", "steam"])
        return answerer

    def answer(self, question: str, options: Sequence[str]) -> Answer:
        """Choose among 2 to 26 `options`, which are labelled A, B, …."""
        return self.answer_all([(question, options)])[0]

    def answer_all(self, questions: Iterable[tuple[str, Sequence[str]]]) -> list[Answer]:
        """Answer (question, options) pairs in batches, which is faster than one at a time."""
        rows = [as_row(number, *asked) for number, asked in enumerate(questions, 1)]
        if not rows:
            return []
        names = [voter.member["evidence"] for voter in self._voters.values()]
        gathered = {name: self._gatherer.contexts(name, rows) for name in dict.fromkeys(names) if name}
        own = {
            number: voter.score(gathered[name][0] if name else rows)
            for (number, voter), name in zip(self._voters.items(), names, strict=True)
        }
        answers = []
        for index, (row, scores) in enumerate(zip(rows, vote(self.run.summary, own), strict=True)):
            links = [link for _, found in gathered.values() for link in found.get(row["id"], [])]
            answers.append(_answer(row, scores, links, [found[index] for found, _ in gathered.values()]))
        return answers


def as_row(number: int, question: str, options: Sequence[str]) -> Row:
    """The question as the table of questions would hold it, after the same checks."""
    listed = options if isinstance(options, str) else list(options)
    return check(Draft(f"question {number}", None, question, listed), number)


def _answer(row: Row, scores: np.ndarray, links: list[Row], contexts: list[Row]) -> Answer:
    best = int(scores.argmax())
    entities = (Entity(link["mention"], link["title"], link["option"]) for link in links)
    pieces = (
        Piece(label, piece["kind"], piece["source"], piece["text"])
        for option, label in enumerate(row["labels"])
        for context in contexts
        for piece in context["evidence"][option]
    )
    return Answer(
        answer=row["options"][best],
        label=row["labels"][best],
        options=row["options"],
        probabilities=softmax(scores).tolist(),
        scores=scores.tolist(),
        entities=list(dict.fromkeys(entities)),
        evidence=list(dict.fromkeys(pieces)),
    )
