"""The members of a finished ensemble, loaded and ready to score."""

import os
from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.finished import Finished
from anchorqa.contexts.schema import Context
from anchorqa.evaluation.calibration import Calibration
from anchorqa.evaluation.fitting import Combination
from anchorqa.evaluation.logit import Answered
from anchorqa.evaluation.result import LogitWeights
from anchorqa.evaluation.scoring import Scores
from anchorqa.linking.schema import Links
from anchorqa.questions.schema import Question
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.score import REPLIES, Scorer, ScorerStep, score, where_unsure
from anchorqa.reader.verification.verifier import Verifier
from anchorqa.runtime.settings import Hardware


def vote(run: Finished, scores: dict[int, Scores], questions: Sequence[Question]) -> Scores:
    """The ensemble's logits, from the scores of the members with the given numbers."""
    summary = run.summary
    members = [summary.members[number] for number in scores]
    calibration = Calibration([it.temperature for it in members], [it.voting_weight for it in members])
    logit = summary.logit and {**summary.logit, "members": [summary.logit["members"][it] for it in scores]}
    combination = Combination(summary.calibration, calibration, cast(LogitWeights | None, logit))
    return combination.scores(Answered(questions, list(scores.values())))


def scores_of(predictions: Sequence[Prediction]) -> Scores:
    """In the precision of a table of predictions, so that options tie here where they tie there."""
    return [np.array(row["scores"], np.float32).astype(float) for row in predictions]


class Scorers:
    """Loads each scorer once, when it is first needed."""

    def __init__(self, gatherer: Gatherer, hardware: Hardware | None = None):
        self.hardware = hardware or Hardware()
        self.gatherer = gatherer
        self.run = gatherer.run
        self._by_model: dict[str, Scorer] = {}  # so that readers of one model share its weights
        self._verifiers: dict[str, Verifier | None] = {}  # by step

    def scorer(self, step: ScorerStep) -> Scorer:
        run = self.run
        replies = run.results / REPLIES.name if os.access(run.results, os.W_OK) else None
        model = step.files.get("model", "")
        load = partial(step.scorer, self.hardware, run.java_for(step), self.gatherer.threads, run.path)
        self._by_model[model] = self.gatherer.once(
            [step], lambda: load(kept_replies=replies, earlier=self._by_model.get(model))
        )
        return self._by_model[model]

    def predict(self, step: ScorerStep, rows: Sequence[Context]) -> list[Prediction]:
        """`rows` are the contexts of the step's evidence. BM25 needs only their questions."""
        if step.form and step.form.highlight:
            from anchorqa.strategies.highlight import highlighted

            rows = highlighted(self.gatherer.nlp, list(rows))
        searches = [iter(self.gatherer.hits(search, rows, {})) for search in step.searches]
        scorer = self.scorer(step)
        if (key := repr(step)) not in self._verifiers:
            self._verifiers[key] = step.verifier_with(scorer, self.gatherer.threads, self.run.path)
        return list(score(scorer, rows, searches, self._verifiers[key]))


class Round:
    """Some questions on their way through a recipe. What several members need is done once."""

    def __init__(self, scorers: Scorers, questions: Sequence[Question]):
        self.scorers = scorers
        self.questions = questions
        # For each question, the evidence that each step was given.
        self.given: dict[str, dict[str, Context]] = {row["id"]: {} for row in questions}
        self.links: list[Links] = []
        self._gathered: dict[str, list[Context]] = {}  # by evidence
        self._predictions: dict[str, list[Prediction]] = {}

    def predictions(self, step: ScorerStep) -> list[Prediction]:
        if (key := repr(step)) not in self._predictions:
            rows = self._contexts(step.evidence) if step.evidence else cast(list[Context], self.questions)
            predict = partial(self._predict, step)
            self._predictions[key] = (
                where_unsure(step, rows, self.predictions(step.first), predict)
                if step.first
                else predict(rows)
            )
        return self._predictions[key]

    def _predict(self, step: ScorerStep, rows: list[Context]) -> list[Prediction]:
        predictions = self.scorers.predict(step, rows)
        for row, prediction in zip(rows, predictions, strict=True):
            if step.searches:  # BM25 finds its own evidence
                self.given[row["id"]][repr(step)] = {**row, "evidence": prediction["evidence"] or []}
            elif step.evidence:
                self.given[row["id"]][repr(step)] = row
        return predictions

    def _contexts(self, evidence: str) -> list[Context]:
        if evidence not in self._gathered:
            self._gathered[evidence], links = self.scorers.gatherer.contexts(evidence, self.questions)
            self.links.append(links)
        return self._gathered[evidence]
