"""Combines the members' scores, and scores the result beside each member and BM25 alone."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from anchorqa import paths
from anchorqa.documents.language import NOT_ENGLISH
from anchorqa.evaluation.calibration import Calibration
from anchorqa.evaluation.copies import identities_of, training_table, were_trained_on
from anchorqa.evaluation.fitting import Combination, Folds, fit_combination
from anchorqa.evaluation.logit import Answered
from anchorqa.evaluation.members import Member, by_characters, observations, origin_of
from anchorqa.evaluation.overlap import documents_with
from anchorqa.evaluation.recipe import Recipe
from anchorqa.evaluation.result import Accuracy, MemberSummary, Overlap, ShortAnswers, SourceChecksum, Summary
from anchorqa.evaluation.schema import ANSWERS, AnswerRow, content_of
from anchorqa.evaluation.scoring import accuracy, chance_of, chosen, credits_of, read_predictions, scores_in
from anchorqa.evaluation.short_answers import f1
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.evaluation.summary import summarise
from anchorqa.evaluation.temperatures import shipped_temperature
from anchorqa.evaluation.training_data import models_behind
from anchorqa.evaluation.verdict import has_confidence, short_answer_of, why_unanswered
from anchorqa.questions.schema import QUESTIONS, is_short
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.score import check_all_have_options
from anchorqa.reader.tokens.settings import Format
from anchorqa.retrieval.scope import Documents, check_documents
from anchorqa.runtime.digests import remembered_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import read_json, write_text
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import LEFT_OUT, read_record, read_rows, write_rows

log = logging.getLogger(__name__)

MIN_TO_FIT = 10


@dataclass(frozen=True)
class FittingSet:
    """Questions that weights are fitted on, with each member's predictions for them."""

    dataset: str
    questions: str
    predictions: list[str]

    @property
    def name(self) -> str:
        return f"{self.dataset}/{Path(self.questions).stem}"

    def read(self) -> Answered:
        rows = list(read_rows(Path(self.questions), QUESTIONS))
        return Answered(rows, [scores_in(read_predictions(Path(path), rows)) for path in self.predictions])


@dataclass(frozen=True)
class LogitFit:
    penalty: float
    sets: list[FittingSet]


@dataclass(frozen=True)
class Settings:
    name: str
    dataset: str
    split: str
    corpora: list[str]
    wiki: str | None
    include_collapsed: bool
    members: list[Member]
    calibration: str = "none"  # or "standardised", "fitted", "cross-validated" or "borrowed"
    fit_on: FittingSet | None = None
    recipe: Recipe | None = None
    logit: LogitFit | None = None
    corpus_folders: dict[str, str] = field(default_factory=dict)

    @property
    def fitting_sets(self) -> list[FittingSet]:
        return self.logit.sets if self.logit else [self.fit_on] if self.fit_on else []

    @property
    def trained_on(self) -> list[str]:
        return sorted({name for member in self.members for name in member.trained_on})


class Split:
    """The questions that the ensemble answers."""

    def __init__(self, table: Path, trained_on: Sequence[str]):
        self.questions = list(read_rows(table, QUESTIONS))
        self.identities = identities_of(self.questions)
        self.has_key = np.array([bool(row["answer"]) for row in self.questions])
        self.has_short = any(is_short(row["labels"]) for row in self.questions)
        self.is_trained_on = were_trained_on(self.identities, trained_on)

    def accuracy(self, earned: np.ndarray) -> Accuracy:
        """Without the questions whose answers a member may have learnt."""
        return accuracy(np.where(self.is_trained_on, np.nan, earned), self.identities)

    def accuracy_of(self, predictions: Sequence[Prediction]) -> Accuracy:
        return self.accuracy(credits_of(predictions, self.questions))

    def chance(self) -> float:
        chances = np.array(list(map(chance_of, self.questions)))
        is_scored = self.has_key & ~self.is_trained_on
        return float((chances[is_scored] if is_scored.any() else chances).mean())


def voting_weights(settings: Settings) -> list[float]:
    """Each member's weight, or 0 for one that is left out."""
    weights = [m.weight if settings.include_collapsed or not m.collapsed else 0.0 for m in settings.members]
    key = f"ensembles.{settings.name}.collapsed"
    for member, weight in zip(settings.members, weights, strict=True):
        if member.collapsed:
            log.warning(
                "%s collapsed, and is %s (%s).", member.checkpoint, "included" if weight else "left out", key
            )
    if not any(weights):
        raise UserError(
            f"every member collapsed. Try other seeds or learning rates, or set {key} to 'include'."
        )
    return weights


def combinations(
    settings: Settings, weights: list[float], split: Split
) -> tuple[Combination, list[Combination]]:
    """The combination for new questions, and that of each question of the split."""
    if not settings.fitting_sets:
        given = Combination(settings.calibration, Calibration(_unfitted_temperatures(settings), weights))
        return given, [given] * len(split.questions)
    folds = Folds([fitting.read() for fitting in settings.fitting_sets])
    if (keyed := len(folds.keyed.questions)) < MIN_TO_FIT:
        tables = " with ".join(fitting.questions for fitting in settings.fitting_sets)
        without_fit = "its 'logit' to null and " if settings.logit else ""
        raise UserError(
            f"{tables} has {keyed} answers to different questions, and fitting weights needs {MIN_TO_FIT}. "
            f"Set ensembles.{settings.name}.borrow to another ensemble, "
            f"or {without_fit}its 'calibrate' to false."
        )
    penalty = settings.logit.penalty if settings.logit else None
    return folds.fits(split.questions, lambda keyed: fit_combination(keyed, weights, penalty))


def _unfitted_temperatures(settings: Settings) -> list[float]:
    if settings.calibration != "none" or not settings.recipe:
        return [1.0] * len(settings.members)
    return list(map(shipped_temperature, settings.members, (step.form for step in settings.recipe.members)))


def answers(
    split: Split, members: Sequence[Sequence[Prediction]], by_question: Sequence[Combination]
) -> Iterator[AnswerRow]:
    answered = Answered(split.questions, list(map(scores_in, members)))
    for index, (question, combination) in enumerate(zip(split.questions, by_question, strict=True)):
        weighted = [
            pair for pair in zip(members, combination.calibration.weights, strict=True) if pair[1] > 0
        ]
        votes = [member[index] for member, _ in weighted]
        unanswered = why_unanswered(votes)
        (scores,) = combination.scores(answered.only([index]))
        text = short_answer_of(votes, [weight for _, weight in weighted])
        (credit,) = credits_of(
            [{"id": "", "scores": scores.tolist(), "unanswered": unanswered, "text": text}], [question]
        )
        accepted = question.get("answers")
        has_one_option = question.get("choose") is None and not is_short(question["labels"])
        yield {
            "id": question["id"],
            "labels": question["labels"],
            "answer": question["answer"],
            "choose": question.get("choose"),
            "scores": [0.0] * len(scores) if unanswered else scores.tolist(),
            "prediction": "" if unanswered else text or ";".join(chosen(scores, question)),
            "credit": credit if question["answer"] else None,
            "f1": f1(text, accepted) if accepted else None,
            "member_scores": [member[index]["scores"] for member in members],
            "content": content_of(question),
            "group": question["group"],
            "identity": str(split.identities[index]),
            "is_trained_on": bool(split.is_trained_on[index]),
            "is_bare": not (has_one_option and has_confidence(votes)),
            "unanswered": unanswered,
        }


def _short_answers(rows: Sequence[AnswerRow], split: Split) -> ShortAnswers | None:
    overlaps = np.array([row.get("f1") for row in rows], dtype=float)
    if not (count := int((~np.isnan(overlaps) & ~split.is_trained_on).sum())):
        return None
    matches = np.where(np.isnan(overlaps), np.nan, np.array([row["credit"] for row in rows], dtype=float))
    return ShortAnswers(questions=count, exact_match=split.accuracy(matches), f1=split.accuracy(overlaps))


def _member_summaries(
    settings: Settings, split: Split, members: Sequence[Sequence[Prediction]], calibration: Calibration
) -> Iterator[MemberSummary]:
    for number, (member, rows) in enumerate(zip(settings.members, members, strict=True)):
        has_acc_norm = settings.recipe and _gives_plain_likelihoods(settings.recipe.members[number].form)
        yield MemberSummary(
            **asdict(member),
            **dict(origin_of(member.checkpoint)),
            **dict(split.accuracy_of(rows)),
            **dict(observations(Path(member.predictions), rows)),
            collapsed=member.collapsed,
            used=settings.include_collapsed or not member.collapsed,
            temperature=calibration.temperatures[number],
            voting_weight=calibration.weights[number],
            acc_norm=split.accuracy_of(by_characters(rows, split.questions)) if has_acc_norm else None,
        )


def _gives_plain_likelihoods(form: Format | None) -> bool:
    return bool(form and form.prompt and (form.prompt.score, form.prompt.normalise) == ("likelihood", "none"))


def _left_out(settings: Settings, questions: Path) -> dict[str, dict[str, int]]:
    """What was not read, of each table of questions and each corpus behind the score."""
    tables = {
        f"{settings.dataset}/{settings.split}": questions,
        **{fitting.name: Path(fitting.questions) for fitting in settings.fitting_sets},
        **{f"{name}/train": training_table(name) for name in settings.trained_on},
        **{f"corpus {name}": Path(paths.sentences(name)) for name in settings.corpora},
    }
    left_out: dict[str, dict[str, int]] = {}
    for place, table in tables.items():
        for name, count in read_record(table)["counts"].items():
            if count and name.startswith(LEFT_OUT):
                left_out.setdefault(place, {})[name.removeprefix(LEFT_OUT)] = count
    return left_out


def _digests(settings: Settings) -> dict[str, str]:
    """Of each file that `ask`, `explain` or the report may open, to tell when it has changed."""
    if not settings.recipe:
        return {}
    files = [*settings.recipe.files(), *(member.predictions for member in settings.members)]
    return {file: remembered_digest([Path(file)]) for file in files}


def main(
    settings: Settings, questions: Path, baseline: Path | None, checksums: list[Path], output: Path
) -> None:
    split = Split(questions, settings.trained_on)
    # For BM25, which gathers no contexts.
    check_documents(split.questions, [Documents(Path(paths.sentences(name))) for name in settings.corpora])
    members = [read_predictions(Path(member.predictions), split.questions) for member in settings.members]
    for member, step in zip(
        settings.members, settings.recipe.members if settings.recipe else [], strict=False
    ):
        if not step.can_write:
            check_all_have_options(member.reader, split.questions)
    whole, by_question = combinations(settings, voting_weights(settings), split)
    rows = list(answers(split, members, by_question))
    earned = np.array([row["credit"] for row in rows], dtype=float)
    overlap = Overlap(
        copies=len(rows) - len(set(split.identities)),
        fitted_on=sum(combination is not whole for combination in by_question),
        trained_on=int((split.is_trained_on & split.has_key).sum()),
    )
    records = [read_json(path) for path in checksums]
    evidence_models = settings.recipe.evidence_models() if settings.recipe else []
    summary = Summary(
        name=settings.name,
        dataset=settings.dataset,
        split=settings.split,
        questions=len(rows),
        questions_with_answers=int(split.has_key.sum()),
        **dict(split.accuracy(earned)),
        short_answers=_short_answers(rows, split),
        overlap=overlap,
        with_trained_on=accuracy(earned, split.identities) if overlap.trained_on else None,
        unanswered=Counter(reason for row in rows if (reason := row["unanswered"])),
        left_out=_left_out(settings, questions),
        documents_with_questions={
            document: count
            for name in settings.corpora
            for document, count in documents_with(split.questions, Path(paths.sentences(name))).items()
        },
        not_in_english={
            name: count
            for name in settings.corpora
            if (count := read_record(Path(paths.sentences(name)))["counts"].get(NOT_ENGLISH))
        },
        chance=split.chance(),
        baseline=split.accuracy_of(read_predictions(baseline, split.questions))
        if baseline and not split.has_short
        else None,
        corpora=settings.corpora,
        corpus_folders=settings.corpus_folders,
        wiki=settings.wiki,
        calibration=settings.calibration,
        fitted_on=" and ".join(fitting.name for fitting in settings.fitting_sets) or None,
        logit=whole.logit,
        members=list(_member_summaries(settings, split, members, whole.calibration)),
        sources=[SourceChecksum.model_validate(record) for record in records],
        evidence_models=list(map(origin_of, evidence_models)),
        recipe=settings.recipe,
        digests=_digests(settings),
        source_digests={record["file"]: record["content"] for record in records if "file" in record},
    )
    summary.training_data = models_behind(summary)
    write_rows(output.with_suffix(".parquet"), ANSWERS, rows)
    write_text(output.with_suffix(".csv"), to_csv([row["id"], row["prediction"]] for row in rows))
    summary.write(output)
    log.info("%s", summarise(summary, output))


if __name__ == "__main__":
    run(main)
