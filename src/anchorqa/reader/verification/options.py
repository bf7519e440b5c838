"""Answers that follow from the labels of the options: "All of these", "None of these", and any number."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from anchorqa.contexts.schema import Passage
from anchorqa.questions.schema import ANY_NUMBER, Question
from anchorqa.reader.predictions import Prediction
from anchorqa.reader.several import chosen_options
from anchorqa.reader.tokens.listing import means_all, speaks_of_all
from anchorqa.reader.verification.claims import Claim, Label
from anchorqa.reader.verification.verifier import Verifier

MARGIN = 5.0  # by which an option's score is put above or below the others


def plain_options(row: Question) -> list[int]:
    return [index for index, option in enumerate(row["options"]) if not speaks_of_all(option)]


def needs_labels(row: Question, prediction: Prediction) -> bool:
    has_summary = 1 < len(plain_options(row)) < len(row["options"]) and row.get("choose") is None
    return (has_summary or row.get("choose") == ANY_NUMBER) and not prediction.get("unanswered")


def by_labels(
    verifier: Verifier,
    rows: Sequence[Question],
    read: Sequence[Sequence[Passage]],
    scores: Sequence[list[float]],
) -> list[list[float]]:
    """Each question's scores, changed as far as the labels of its plain options settle it."""
    claims = [
        Claim(row, row["options"][index], passages)
        for row, passages in zip(rows, read, strict=True)
        for index in plain_options(row)
    ]
    labels = (finding.label for finding in verifier.verify(claims))
    return [
        with_labels(row, np.array(own), list(islice(labels, len(plain_options(row))))).tolist()
        for row, own in zip(rows, scores, strict=True)
    ]


def with_labels(row: Question, scores: np.ndarray, labels: Sequence[Label]) -> np.ndarray:
    """`labels` are those of the plain options. What they leave open, the reader's own scores decide."""
    plain = np.array(plain_options(row), int)
    supported, contradicted = (
        plain[[it == label for it in labels]] for label in (Label.SUPPORTED, Label.CONTRADICTED)
    )
    if row.get("choose") == ANY_NUMBER:
        is_chosen = chosen_options(scores, ANY_NUMBER)
        is_chosen[supported], is_chosen[contradicted] = True, False
        return np.where(is_chosen, 0.0, -MARGIN) if is_chosen.any() else scores
    changed = scores.copy()
    for index in set(range(len(scores))) - set(plain.tolist()):
        label = summary_label(row["options"][index], labels)
        if label == Label.CONTRADICTED:
            changed[index] = min(scores[index], scores[plain].max() - MARGIN)
        elif label == Label.SUPPORTED and len(set(labels)) == 1:
            changed[index] = max(scores[index], scores[plain].max() + MARGIN)
        elif label == Label.NOT_STATED and means_all(row["options"][index]):
            changed[index] -= MARGIN  # small models favour it, whatever the question
    return changed


def summary_label(option: str, labels: Sequence[Label]) -> Label:
    """Of "All of these" or "None of these". Since one option is right, two true ones settle the first."""
    supported, contradicted = labels.count(Label.SUPPORTED), labels.count(Label.CONTRADICTED)
    if means_all(option):
        if (supported > 1) == bool(contradicted):  # nothing is known, or the labels conflict
            return Label.NOT_STATED
        return Label.CONTRADICTED if contradicted else Label.SUPPORTED
    if supported:
        return Label.CONTRADICTED
    return Label.SUPPORTED if labels and contradicted == len(labels) else Label.NOT_STATED
