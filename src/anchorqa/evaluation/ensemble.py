"""Averages the members' logits, and scores the result beside each member and BM25 alone."""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from anchorqa.evaluation.members import Member
from anchorqa.evaluation.schema import ANSWERS
from anchorqa.evaluation.scoring import Scores, accuracy, chosen, credits, read_scores, weighted_mean
from anchorqa.evaluation.spreadsheet import to_csv
from anchorqa.evaluation.summary import summarise
from anchorqa.questions.schema import QUESTIONS
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import write_json, write_text
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    name: str
    dataset: str
    split: str
    corpora: list[str]
    wiki: str | None
    include_collapsed: bool
    members: list[Member]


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


def answers(questions: Sequence[Row], scores: Scores, members: Sequence[Scores]) -> Iterator[Row]:
    for index, (question, credit) in enumerate(zip(questions, credits(scores, questions), strict=True)):
        yield question | {
            "scores": scores[index],
            "prediction": ";".join(chosen(scores[index], question["labels"])),
            "credit": None if np.isnan(credit) else credit,
            "member_scores": [member[index] for member in members],
        }


def main(
    settings: Settings, questions: Path, baseline: Path | None, checksums: list[Path], output: Path
) -> None:
    asked = list(read_rows(questions, QUESTIONS, ["id", "labels", "answer"]))
    weights = voting_weights(settings)
    members = [read_scores(Path(member.predictions), asked) for member in settings.members]
    scores = weighted_mean(members, weights)
    keyed = [question for question in asked if question["answer"]]
    records = [json.loads(path.read_bytes()) for path in checksums]
    result = {
        "name": settings.name,
        "dataset": settings.dataset,
        "split": settings.split,
        "questions": len(asked),
        "questions_with_answers": len(keyed),
        **accuracy(credits(scores, asked)),
        "chance": float(np.mean([1 / len(question["labels"]) for question in keyed or asked])),
        "baseline": accuracy(credits(read_scores(baseline, asked), asked)) if baseline else None,
        "corpora": settings.corpora,
        "wiki": settings.wiki,
        "members": [
            asdict(member)
            | member.origin()
            | accuracy(credits(own, asked))
            | {"collapsed": member.collapsed, "used": weight > 0}
            for member, own, weight in zip(settings.members, members, weights, strict=True)
        ],
        "sources": [{key: record[key] for key in ("location", "sha256")} for record in records],
    }
    rows = list(answers(asked, scores, members))
    write_rows(output.with_suffix(".parquet"), ANSWERS, rows)
    write_text(output.with_suffix(".csv"), to_csv([row["id"], row["prediction"]] for row in rows))
    write_json(output, result, version=1)
    log.info("%s", summarise(result, output))


if __name__ == "__main__":
    run(main)
