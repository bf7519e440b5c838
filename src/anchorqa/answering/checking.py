"""Checks an ensemble's answers, and the keys that differ from them, against what its members read."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from anchorqa.answering.finished import Finished
from anchorqa.answering.readings import Case
from anchorqa.answering.voting import Scorers
from anchorqa.contexts.schema import Passage
from anchorqa.evaluation.short_answers import normalised
from anchorqa.questions.schema import Question, is_short
from anchorqa.reader.score import ScorerStep
from anchorqa.reader.tokens.listing import means_all, speaks_of_all
from anchorqa.reader.verification.claims import Claim, Finding, Label
from anchorqa.reader.verification.options import plain_options, summary_label
from anchorqa.reader.verification.verifier import Verifier


class Checked(NamedTuple):
    answer: Finding
    against_key: Sequence[Passage] = ()  # sentences that contradict the key, or support another answer


class _LazyReader(NamedTuple):
    """Loads the reader only if it is asked."""

    scorers: Scorers
    step: ScorerStep

    def log_odds_of_yes(self, questions: Sequence[str]) -> list[float]:
        return self.scorers.scorer(self.step).log_odds_of_yes(questions)  # type: ignore[attr-defined]


def verifier_of(run: Finished, scorers: Scorers) -> Verifier | None:
    """None if the run has none, or if only its scores were made and the models were never fetched."""
    step = run.recipe.verifier
    if not step or not all(run.place_of(model).exists() for model in step.models):
        return None
    chatting = [member for member in run.voters if member.step.can_verify]
    member = max(chatting, key=lambda member: member.result.voting_weight, default=None)
    reader = _LazyReader(scorers, member.step) if member else None
    return Verifier(step, reader, scorers.gatherer.threads, run.place_of)


def check_answers(verifier: Verifier, cases: Sequence[Case]) -> list[Checked]:
    by_case = [list(dict.fromkeys(_claimed(case.question, [*case.answers, *_keys(case)]))) for case in cases]
    claims = [
        Claim(case.question, text, case.passages)
        for case, its in zip(cases, by_case, strict=True)
        for text in its
    ]
    findings = iter(verifier.verify(claims))
    return [
        _checked(case, dict(zip(texts, islice(findings, len(texts)), strict=True)))
        for case, texts in zip(cases, by_case, strict=True)
    ]


def _keys(case: Case) -> list[str]:
    row = case.question
    if not row["answer"]:
        return []
    if not is_short(row["options"]):
        return [row["options"][row["labels"].index(label)] for label in row["answer"].split(";")]
    # One that holds the other, as "Hoboken, New Jersey" does "Hoboken", is no other answer.
    written = set(normalised(" ".join(case.answers)))
    accepted = [set(normalised(text)) for text in row.get("answers") or ()]
    is_the_same = written and any(written <= words or words <= written for words in accepted)
    return list(case.answers) if is_the_same else [row["answer"]]


def _claimed(row: Question, answers: Iterable[str]) -> Iterable[str]:
    """ "All of these" and "None of these" are claims about the other options."""
    for answer in answers:
        yield from _plain_texts(row) if _is_summary(row, answer) else [answer]


def _plain_texts(row: Question) -> list[str]:
    return [row["options"][index] for index in plain_options(row)]


def _is_summary(row: Question, answer: str) -> bool:
    return speaks_of_all(answer) and not is_short(row["options"])


def _checked(case: Case, findings: dict[str, Finding]) -> Checked:
    row, keys = case.question, _keys(case)
    answer = _together([_finding(row, text, findings) for text in case.answers])
    key = _together([_finding(row, text, findings) for text in keys])
    if key.label == Label.CONTRADICTED:
        return Checked(answer, key.sentences)
    # A true option is no rival of "All of these".
    rivals = [] if any(map(means_all, keys)) else [text for text in case.answers if text not in keys]
    rival = _together([_finding(row, text, findings) for text in rivals])
    is_beaten = keys and rival.label == Label.SUPPORTED and key.label != Label.SUPPORTED
    return Checked(answer, rival.sentences if is_beaten else ())


def _finding(row: Question, answer: str, findings: dict[str, Finding]) -> Finding:
    if not _is_summary(row, answer):
        return findings[answer]
    parts = [findings[text] for text in _plain_texts(row)]
    label = summary_label(answer, [part.label for part in parts])
    deciding = Label.SUPPORTED if means_all(answer) == (label == Label.SUPPORTED) else Label.CONTRADICTED
    return Finding(label, _sentences(parts, deciding) if label != Label.NOT_STATED else ())


def _together(parts: Sequence[Finding]) -> Finding:
    """Of an answer that has several options, or none."""
    labels = {part.label for part in parts}
    supports = [part.support for part in parts if part.support is not None]
    if Label.CONTRADICTED in labels:
        label = Label.CONTRADICTED
    else:
        label = Label.SUPPORTED if labels == {Label.SUPPORTED} else Label.NOT_STATED
    return Finding(label, _sentences(parts, label), min(supports, default=None))


def _sentences(parts: Sequence[Finding], label: Label) -> list[Passage]:
    return list({it["text"]: it for part in parts if part.label == label for it in part.sentences}.values())
