"""The numbers of a report, from what a finished run stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anchorqa.answering.finished import Finished
from anchorqa.answering.stored import Stored
from anchorqa.comparisons.table1 import PAPER
from anchorqa.evaluation.result import Accuracy, Summary
from anchorqa.evaluation.schema import AnswerRow, probabilities_of, stored_identities
from anchorqa.report.shown import Shown
from anchorqa.runtime.costs import upstream_costs
from anchorqa.runtime.intervals import accuracy_interval
from anchorqa.runtime.tables import read_record

BINS = 10
PUBLISHED = {0: "Best before the paper", 2: "BERT-large with linking", 4: "The paper's ensemble"}


def accuracies(summary: Summary, member_labels: Sequence[str]) -> list[Shown]:
    """The rows of the first chart. Published figures have no interval."""
    if summary.accuracy is None:
        return []
    rows: list[tuple[str, str, Accuracy]] = [("ensemble", "Ensemble", summary)]
    if len(summary.members) == 1:
        rows = [("ensemble", member_labels[0], summary)]
    else:
        rows += [("member", *pair) for pair in zip(member_labels, summary.members, strict=True)]
    if summary.baseline:
        rows.append(("baseline", "BM25 alone", summary.baseline))
    rows.append(("baseline", "Chance", Accuracy(accuracy=summary.chance, ci95=None)))
    if paper := PAPER.get(summary.dataset):
        for index, label in PUBLISHED.items():
            rows.append(("paper", label, Accuracy(accuracy=paper[index] / 100, ci95=None)))
    return [
        {"kind": kind, "label": label, "accuracy": figure.accuracy, "ci95": figure.ci95}
        for kind, label, figure in rows
    ]


def agreement(stored: Stored) -> list[list[float]]:
    """For each two members, the share of questions on which they choose alike."""
    by_member = (stored.predictions(member.result.predictions) for member in stored.run.members)
    picks = np.array(
        [[row.get("text") or str(np.argmax(row["scores"])) for row in rows] for rows in by_member]
    )
    return (picks[:, None] == picks[None]).mean(axis=2).tolist()


def calibration(answers: Sequence[AnswerRow]) -> Shown | None:
    """Accuracy by the probability of the chosen option, and the expected calibration error."""
    confidences = [
        (row, probabilities.max())
        for row in answers
        if row["answer"]
        and not row.get("is_trained_on")
        and (probabilities := probabilities_of(row)) is not None
    ]
    if not confidences:
        return None
    confidence, credit = np.array([(chance, row["credit"]) for row, chance in confidences]).T
    identities = stored_identities(row for row, _ in confidences)
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    bins = [
        {
            "confidence": confidence[inside].mean(),
            "accuracy": credit[inside].mean(),
            "ci95": accuracy_interval(credit[inside], identities[inside])[1:],
            "questions": int(inside.sum()),
        }
        for inside in (places == place for place in np.unique(places))
    ]
    gaps = sum(group["questions"] * abs(group["accuracy"] - group["confidence"]) for group in bins)
    return {"bins": bins, "error": gaps / len(confidences)}


def budgets(run: Finished) -> list[Shown]:
    """For each reader with a model, the tokens that it read and lost, by kind."""
    by_reader = {}
    for member in run.members:
        if form := member.step.form:
            counts = read_record(run.path(member.result.predictions))["counts"]
            sources = run.recipe.evidence[str(member.step.evidence)].sources
            kinds = ["question", "option", "passage", *(source.piece_kind for source in sources)]
            parts = [
                {
                    "kind": kind,
                    "read": counts.get(f"{kind} tokens read", 0),
                    "cut": counts.get(f"{kind} tokens cut", 0),
                }
                for kind in dict.fromkeys(kinds)
            ]
            by_reader[member.result.reader] = {
                "reader": member.result.reader,
                "max_length": form.max_length,
                "parts": [part for part in parts if part["read"] + part["cut"]],
                "read": sum(part["read"] for part in parts),
            }
    return list(by_reader.values())


def link_coverage(stored: Stored) -> Shown | None:
    if not stored.candidates:
        return None
    links = [stored.links(row["id"]) for row in stored.questions]
    options = sum(len({link["option"] for link in in_question} - {None}) for in_question in links)
    mentions = {
        (question, row["option"], row["start"])
        for table in stored.candidates.values()
        for question, rows in table.items()
        for row in rows
    }
    linked = {(link["id"], link["option"], link["start"]) for in_question in links for link in in_question}
    return {
        "shares": {
            "Questions with a link anywhere": np.mean([bool(in_question) for in_question in links]),
            "Question texts with a link": np.mean(
                [any(not link["option"] for link in in_question) for in_question in links]
            ),
            "Options with a link": options / sum(len(row["options"]) for row in stored.questions),
            "Known phrases that were linked": len(linked) / max(len(mentions), 1),
        },
        "entities": Counter(
            title for in_question in links for title in sorted({link["title"] for link in in_question})
        ),
    }


def stage_costs(run: Finished, logs: Path) -> list[Shown]:
    """The jobs behind the members' predictions, added up by stage, the longest first."""
    stages = defaultdict(list)
    for cost in upstream_costs(logs, [member.result.predictions for member in run.members]):
        stages[cost["stage"]].append(cost)
    rows = [
        {
            "stage": stage,
            "jobs": len(jobs),
            "seconds": sum(job["seconds"] for job in jobs),
            "peak_mb": max(job["peak_mb"] for job in jobs),
        }
        for stage, jobs in stages.items()
    ]
    return sorted(rows, key=lambda row: -row["seconds"])
