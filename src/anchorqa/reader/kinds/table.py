"""The scorer that looks up another program's predictions."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from anchorqa import paths
from anchorqa.questions.schema import QUESTIONS, Question
from anchorqa.reader.predictions import Prediction, as_scores
from anchorqa.reader.settings import ReaderKind
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import Files, Place, Values
from anchorqa.runtime.settings import Section, SourceFile
from anchorqa.runtime.tables import read_rows

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    member: str | None
    normalise: str


class ReadyScorer:
    """`predictions` must answer each of `questions`. They are then found by their text, as `ask` needs.

    `train` and `dev` are the questions of earlier splits for which the same file is given.
    """

    def __init__(
        self,
        settings: Settings,
        predictions: Path,
        questions: Path,
        train: Path | None = None,
        dev: Path | None = None,
    ):
        from anchorqa.reader.ready_files import read_predictions

        self.file = predictions
        asked = list(read_rows(questions, QUESTIONS))
        for other in filter(None, (train, dev)):
            _check_ids_differ(predictions, asked, other)
        self.counts: Counter[str] = Counter()
        scores = read_predictions(predictions, settings.member, asked, self.counts)
        self._by_text: dict[tuple[str, ...], dict[str, Prediction]] = {}
        for row, of_row in zip(asked, scores, strict=True):
            self._by_text.setdefault(_text(row), {})[row["id"]] = _prediction(row, of_row, settings.normalise)

    def knows(self, row: Question) -> bool:
        return _text(row) in self._by_text

    def score(self, contexts: Sequence[Question]) -> Iterator[Prediction]:
        for row in contexts:
            if by_id := self._by_text.get(_text(row)):
                yield by_id.get(row["id"], next(iter(by_id.values())))
            else:
                log.warning("%s does not hold this question, so that member has no vote.", self.file)
                yield _prediction(row, [], "none")


def _prediction(row: Question, scores: list[float], normalise: str) -> Prediction:
    if not scores:
        return {
            "id": row["id"],
            "scores": [0.0] * len(row["options"]),
            "unanswered": "no prediction in the file",
        }
    if any(scores) and scores == as_scores(score == 0 for score in scores):
        return {"id": row["id"], "scores": scores, "is_bare": True}
    lengths = [max(len(text), 1) if normalise == "characters" else 1 for text in row["options"]]
    return {
        "id": row["id"],
        "scores": [score / length for score, length in zip(scores, lengths, strict=True)],
    }


def _text(row: Question) -> tuple[str, ...]:
    return row["passage"] or "", row["question"], *row["options"]


def _check_ids_differ(predictions: Path, asked: Sequence[Question], other_split: Path) -> None:
    texts = {row["id"]: _text(row) for row in asked}
    for row in read_rows(other_split, QUESTIONS):
        if texts.get(row["id"], _text(row)) != _text(row):
            raise UserError(
                f"{predictions} is given for several splits, but the id '{row['id']}' is also that of "
                f"another question, in {other_split.stem}. "
                f"Name the split that it answers, as in 'predictions: {{test: FILE}}'."
            )


class ReadyPredictions(Section):
    """Another program's scores or answers, in a file for each split."""

    train: SourceFile | None = None
    dev: SourceFile | None = None
    test: SourceFile | None = None
    normalise: Literal["none", "characters"] = "none"
    """`characters` divides each score by its option's length."""


def _one_file_for_all(entry: Any) -> Any:
    is_file = isinstance(entry, str) or (isinstance(entry, dict) and entry.keys() & {"path", "url"})
    return dict.fromkeys(["train", "dev", "test"], entry) if is_file else entry


class Table(ReaderKind):
    kind: Literal["table"] = "table"
    predictions: Annotated[ReadyPredictions, BeforeValidator(_one_file_for_all)]
    """A SOURCE, or a map with one for each split."""

    reads = "questions"
    may_warm_up = False

    @staticmethod
    def worker() -> type:
        return ReadyScorer

    def identity(self) -> Values:
        """A file's checksum is no part of it."""
        files = ((split, file) for split, file in self.predictions if isinstance(file, SourceFile))
        places: Values = {split: [file.location, file.member] for split, file in files}
        return {"files": places, "normalise": self.predictions.normalise}

    def step_settings(self, place: Place) -> Values:
        return {"member": self._file(place.split).member, "normalise": self.predictions.normalise}

    def step_files(self, place: Place) -> Files:
        file = self._file(place.split)
        earlier = place.earlier_splits().items()
        sharing = {split: table for split, table in earlier if getattr(self.predictions, split) == file}
        return {"predictions": file, "questions": paths.questions(place.dataset, place.split), **sharing}

    def idle_keys(self) -> dict[str, str]:
        return {"evidence": "with 'kind: table'"}

    def _file(self, split: str) -> SourceFile:
        if file := getattr(self.predictions, split):
            return file
        raise UserError(
            f"its 'predictions' has no file for {split}. Add one. If {split} is only there to fit the "
            f"ensemble's weights on, set that ensemble's 'calibrate' to false instead."
        )
