"""Pairs finished runs, and gives each its accuracy and its gain. Every table and `compare` use this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchorqa.evaluation.result import Summary
from anchorqa.evaluation.schema import ANSWERS, AnswerRow, stored_identities
from anchorqa.evaluation.scoring import credits
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.intervals import Interval, accuracy_interval, paired_interval
from anchorqa.runtime.tables import read_rows


@dataclass(frozen=True)
class Result:
    path: Path
    summary: Summary
    answers: list[AnswerRow]  # those with a key, by id

    @classmethod
    def read(cls, path: Path) -> "Result":
        summary = path.with_suffix(".json")
        table = path.with_suffix(".parquet")
        if not summary.is_file() or not table.is_file():
            raise UserError(
                f"{summary} or its Parquet is missing. Make them with: snakemake --cores 8 {summary}"
            )
        answers = sorted(
            (row for row in read_rows(table, ANSWERS) if row["answer"]), key=lambda row: row["id"]
        )
        if not answers:
            raise UserError(
                f"the questions of {summary} have no answers, so there is no accuracy to compare."
            )
        return cls(summary, Summary.read(summary), answers)

    def by_seed(self) -> dict[int | None, np.ndarray]:
        """Each member's credits, if the members are one reader with several seeds. Else empty."""
        members = self.summary.members
        recipes = {(member.reader, member.order, *member.trained_on) for member in members}
        seeds = [member.seed for member in members]
        has_short_answers = any(row.get("f1") is not None for row in self.answers)
        if len(recipes) > 1 or len(set(seeds)) < len(seeds) or has_short_answers:
            return {}
        by_member = ([np.array(row["member_scores"][i]) for row in self.answers] for i in range(len(seeds)))
        return {seed: credits(scores, self.answers) for seed, scores in zip(seeds, by_member, strict=True)}


class Credits(NamedTuple):
    earned: np.ndarray  # a row for each seed, and a column for each question
    identities: np.ndarray

    def only(self, chosen: np.ndarray) -> "Credits":
        return Credits(self.earned[:, chosen], self.identities[chosen])


class Figure(NamedTuple):
    questions: int
    seeds: int
    accuracy: Interval
    gain: Interval | None


def how_questions_differ(first: Result, second: Result) -> str | None:
    if [row["id"] for row in first.answers] != [row["id"] for row in second.answers]:
        return "their ids differ"
    for one, other in zip(first.answers, second.answers, strict=True):
        contents = {one.get("content"), other.get("content")} - {None}
        if len(contents) > 1 or one["answer"] != other["answer"]:
            return f"the text, the options or the key of question {one['id']} differ"
    return None


def without_trained_on(results: Sequence[Result]) -> list[Result]:
    """Runs that answer the same questions, each without those that a member of any was trained on."""
    learnt = {row["id"] for result in results for row in result.answers if row.get("is_trained_on")}
    if len(learnt) == len(results[0].answers):
        names = " or ".join(str(result.path) for result in results)
        raise UserError(
            f"every question stands in a training set of {names}, so there is no accuracy to compare. "
            f"Give the data set other questions for this split."
        )
    return [
        replace(result, answers=[row for row in result.answers if row["id"] not in learnt])
        for result in results
    ]


def paired(*results: Result) -> list[Result]:
    for other in results[1:]:
        if difference := how_questions_differ(results[0], other):
            raise UserError(
                f"{results[0].path} and {other.path} answer different questions: {difference}. "
                f"Compare runs on one split, and run again any that was made before its questions changed."
            )
    return without_trained_on(results)


def paired_credits(*results: Result) -> list[Credits]:
    """By question, and by seed too where each run is one reader, and those that train have the same seeds."""
    runs = paired(*results)
    identities = min((stored_identities(run.answers) for run in runs), key=lambda ids: len(set(ids)))
    by_seed = [run.by_seed() for run in runs]
    seed_sets = {frozenset(seeds) for seeds in by_seed} - {frozenset([None])}
    are_paired = len(runs) > 1 and len(seed_sets) == 1
    tables = (
        [seeds[seed] for seed in sorted(seeds, key=str)]
        if are_paired and len(seeds) > 1
        else [[row["credit"] for row in run.answers]]
        for run, seeds in zip(runs, by_seed, strict=True)
    )
    return [Credits(np.array(table), identities) for table in tables]


def joined(parts: Sequence[Credits]) -> Credits:
    """Over the questions of several runs. Where a reader does not train, its one run stands for each seed."""
    seeds = max(len(part.earned) for part in parts)
    tables = [np.broadcast_to(part.earned, (seeds, len(part.identities))) for part in parts]
    return Credits(np.hstack(tables), np.hstack([part.identities for part in parts]))


def figure_of(credits: Credits, baseline: Credits | None = None) -> Figure:
    earned, identities = credits
    has_seeds = len(earned) > 1
    accuracy = paired_interval(earned, identities) if has_seeds else accuracy_interval(earned[0], identities)
    if baseline is None:
        return Figure(len(identities), len(earned), accuracy, None)
    differences = earned - baseline.earned
    return Figure(len(identities), len(differences), accuracy, paired_interval(differences, identities))


def _f1_lines(first: Result, second: Result) -> list[str]:
    before, after = ([row for row in run.answers if row.get("f1") is not None] for run in (first, second))
    if not before:
        return []
    one, other = (np.array([row["f1"] for row in rows]) for rows in (before, after))
    mean, low, high = (
        f"{100 * value:+.1f}" for value in paired_interval(other - one, stored_identities(before))
    )
    return [
        f"F1 of {len(one):,} short answers: A {one.mean():.1%}, B {other.mean():.1%}, "
        f"B - A {mean} ({low} to {high})."
    ]


def describe(first: Result, second: Result) -> str:
    before, after = paired_credits(first, second)
    comparison = figure_of(after, before)
    assert comparison.gain
    mean, low, high = (f"{100 * value:+.1f}" for value in comparison.gain)
    verdict = "includes 0" if comparison.gain.low <= 0 <= comparison.gain.high else "excludes 0"
    lines = [
        f"A  {before.earned.mean():.1%}  {first.path}",
        f"B  {after.earned.mean():.1%}  {second.path}",
        f"B - A: {mean} points, paired 95% interval {low} to {high}, which {verdict}.",
    ]
    lines += _f1_lines(*paired(first, second))
    if comparison.seeds > 1:
        lines.append(
            f"Means of single models, paired over {comparison.seeds} seeds and "
            f"{comparison.questions:,} questions."
        )
    else:
        lines.append(
            f"One-seed comparison: paired over {comparison.questions:,} questions only, so a lucky seed "
            f"can explain it. To pair over seeds too, give each ensemble one member, with equal counts "
            f"above 1."
        )
    if learnt := len(first.answers) - comparison.questions:
        lines.append(f"Left out, since a member was trained on them: {learnt:,} questions.")
    if any(member.collapsed for result in (first, second) for member in result.summary.members):
        lines.append("Some members collapsed to chance: see 'collapsed' in the JSON.")
    return "\n".join(lines)
