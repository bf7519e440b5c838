"""Answers new questions from a finished run.

answerer = Answerer.load("results", "sample")
answerer.answer("Why do magnets stick to a door?", ["It is smooth", "It contains iron"]).answer
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import softmax

from anchorqa.answering.checking import Checked, check_answers, verifier_of
from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.finished import Finished
from anchorqa.answering.passages import OwnQuestions
from anchorqa.answering.readings import Case, Readings, case_of
from anchorqa.answering.voting import Round, Scorers, scores_of, vote
from anchorqa.contexts.hops.followed import followed_among
from anchorqa.contexts.schema import Context, Passage, document_of, quotation
from anchorqa.evaluation.scoring import chosen
from anchorqa.evaluation.verdict import has_confidence, short_answer_of, why_unanswered
from anchorqa.linking.schema import LinkRow
from anchorqa.questions.question import Draft, check
from anchorqa.questions.schema import Question, is_short
from anchorqa.reader.kinds.table import ReadyScorer
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.score import check_all_have_options
from anchorqa.reader.verification.claims import Label
from anchorqa.retrieval.scope import Documents, check_documents
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import available_cpus

Asked = tuple[str, Sequence[str], *tuple[str | None, ...]]


@dataclass(frozen=True)
class Entity:
    mention: str
    title: str
    option: str | None  # the label of the option that mentions it, or None for the question


@dataclass(frozen=True)
class Citation:
    """A passage of evidence, with where it stands."""

    option: str  # the label of the option that it was gathered for
    kind: str  # "sentence", "abstract", or the name of a user's source
    source: str  # the corpus, or the article's title
    text: str
    document: str | None = None  # a file, a record's title or id, or an article
    section: str | None = None  # a heading, or a page


@dataclass(frozen=True)
class ChainLink:
    """A link that was followed: `mention` stands in the sentence `source`, and leads to `target`."""

    source: Citation
    mention: str
    target: Citation


@dataclass(frozen=True)
class Answer:
    """`probabilities` and `scores`, which are logits, follow `options`. A tie goes to the first option.

    Several chosen options have a line each in `answer`, and a ";" between them in `label`.
    """

    answer: str
    label: str
    options: list[str]
    probabilities: list[float] | None  # None where the members only named an option
    scores: list[float]
    entities: list[Entity]
    evidence: list[Citation]
    unanswered: str | None = None  # why no member answered. `answer` and `label` are then empty
    covered: bool | None = None  # whether what was read supports the answer. None with no verifier
    citation: Citation | None = None  # the first of `citations`
    chain: list[ChainLink] = field(default_factory=list)  # the links between the passages that were read
    citations: list[Citation] = field(default_factory=list)  # the fewest sentences that support the answer
    verdict: str | None = None  # "supported", "contradicted" or "not stated"


class Answerer:
    """Holds an ensemble's models and indexes in memory. It starts a JVM, so do not fork afterwards."""

    def __init__(self, run: Finished, threads: int):
        self.run = run
        self._scorers = Scorers(Gatherer(run, threads))
        self._verifier = verifier_of(run, self._scorers)
        self._readings = Readings(run)
        self._own = OwnQuestions(run)
        searches = [search for recipe in run.recipe.evidence.values() for search in recipe.searches]
        searches += [search for member in run.voters for search in member.step.searches]
        tables = (search.sentences for search in searches)
        self._corpora = [Documents(run.place_of(table)) for table in dict.fromkeys(tables) if table]

    @classmethod
    def load(cls, results_dir: Path | str, name: str, threads: int | None = None) -> Self:
        """Open the ensemble `name`, or `dev/name`. Raise `UserError` if its run is unfinished."""
        answerer = cls(Finished.load(results_dir, name), threads or available_cpus())
        # Indexes and the parser load on first use, which should not be the caller's first question.
        trial = Round(answerer._scorers, [as_row(1, "What is water?", ["ice", "steam"])])
        for member in answerer.run.voters:
            answerer._scorers.scorer(member.step)
            if member.step.may_warm_up:
                trial.predictions(member.step)
        if answerer._verifier and answerer.run.recipe.evidence:
            answerer._verifier.load_models()
        return answerer

    def answer(
        self,
        question: str,
        options: Sequence[str] = (),
        passage: str | None = None,
        document: str | None = None,
    ) -> Answer:
        """Choose among 2 to 26 `options`, which are labelled A, B, …. Without any, write a short answer.

        `document` keeps the search within that file. A question of the run's own data set is read with its
        own passage and document, unless others are given.
        """
        return self.answer_all([(question, options, passage, document)])[0]

    def answer_all(self, questions: Iterable[Asked]) -> list[Answer]:
        """Answer in batches, which is faster. Each item has the arguments of `answer`, in their order."""
        rows = [self._row(number, *asked) for number, asked in enumerate(questions, 1)]
        if not rows:
            return []
        check_documents(rows, self._corpora)
        self._check_answerable(rows)
        asked = Round(self._scorers, rows)
        predictions = {member.number: asked.predictions(member.step) for member in self.run.voters}
        logits = vote(self.run, {number: scores_of(it) for number, it in predictions.items()}, rows)
        answers = [
            _answer(
                row,
                logits[index],
                [of_member[index] for of_member in predictions.values()],
                [member.result.voting_weight for member in self.run.voters],
                [link for by_question in asked.links for link in by_question.get(row["id"], [])],
                list(asked.given[row["id"]].values()),
            )
            for index, row in enumerate(rows)
        ]
        cases = [self._case(row, answer, asked) for row, answer in zip(rows, answers, strict=True)]
        answers = list(map(_with_chain, answers, cases))
        return (
            list(map(_with_citations, answers, check_answers(self._verifier, cases)))
            if self._verifier
            else answers
        )

    def _case(self, row: Question, answer: Answer, asked: Round) -> Case:
        given = asked.given[row["id"]]
        readings = [
            self._readings.of(member, [given[repr(member.step)]])[0]
            for member in self.run.voters
            if repr(member.step) in given and not answer.unanswered
        ]
        if answer.unanswered or is_short(row["options"]):
            return case_of(row, answer.answer, readings)
        return case_of(row, ";".join(chosen(np.array(answer.scores), row)), readings)

    def _check_answerable(self, rows: list[Question]) -> None:
        for member in self.run.voters:
            if not member.step.can_write:
                check_all_have_options(member.label, rows)
        for row in rows:
            scorers = (self._scorers.scorer(member.step) for member in self.run.voters)
            if all(isinstance(scorer, ReadyScorer) and not scorer.knows(row) for scorer in scorers):
                raise UserError(
                    f"{self.run.name} answers from ready predictions, which lack question {row['id']}. "
                    f"Ask one of the data set's own, with its options in their order, or another ensemble."
                )

    def _row(
        self,
        number: int,
        question: str,
        options: Sequence[str] = (),
        passage: str | None = None,
        document: str | None = None,
    ) -> Question:
        row = as_row(number, question, options, passage, document)
        if passage is None:
            row["passage"] = self._own.passage_of(row)
        if document is None:
            row["document"] = self._own.document_of(row)
        return row


def as_row(
    number: int,
    question: str,
    options: Sequence[str],
    passage: str | None = None,
    document: str | None = None,
) -> Question:
    """The question as the table of questions would hold it, after the same checks."""
    listed = options if isinstance(options, str) else list(options)
    return check(
        Draft(f"question {number}", None, question, listed, passage=passage, document=document), number
    )


def _answer(
    row: Question,
    scores: np.ndarray,
    votes: list[Prediction],
    weights: list[float],
    links: list[LinkRow],
    contexts: list[Context],
) -> Answer:
    is_single = row.get("choose") is None
    labels = chosen(scores, row)[: 1 if is_single else None]
    texts = [row["options"][row["labels"].index(label)] for label in labels]
    unanswered = why_unanswered(votes)
    entities = (Entity(link["mention"], link["title"], link["option"]) for link in links)
    passages = (
        _citation(label, passage)
        for option, label in enumerate(row["labels"])
        for context in contexts
        for passage in context["evidence"][option]
    )
    answer = Answer(
        answer="" if unanswered else "\n".join(texts),
        label="" if unanswered else ";".join(labels),
        options=row["options"],
        probabilities=softmax(scores).tolist() if is_single and has_confidence(votes) else None,
        scores=scores.tolist(),
        entities=list(dict.fromkeys(entities)),
        evidence=list(dict.fromkeys(passages)),
        unanswered=unanswered,
    )
    if not is_short(row["options"]):
        return answer
    return replace(
        answer, answer=short_answer_of(votes, weights), label="", options=[], scores=[], probabilities=None
    )


def _with_chain(answer: Answer, case: Case) -> Answer:
    chain = [
        ChainLink(_quoted(answer.label, source), mention, _quoted(answer.label, target))
        for source, mention, target in followed_among(case.passages)
    ]
    return replace(answer, chain=chain)


def _with_citations(answer: Answer, checked: Checked) -> Answer:
    label, sentences, _ = checked.answer
    covered = label == Label.SUPPORTED
    cited = [_quoted(answer.label, sentence) for sentence in sentences if covered]
    return replace(
        answer, covered=covered, citation=next(iter(cited), None), citations=cited, verdict=label.value
    )


def _quoted(label: str, passage: Passage) -> Citation:
    return _citation(label, {**passage, "text": quotation(passage)})


def _citation(label: str, passage: Passage) -> Citation:
    return Citation(
        label,
        passage["kind"],
        passage["source"],
        passage["text"],
        document_of(passage),
        passage.get("section"),
    )
