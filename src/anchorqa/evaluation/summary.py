"""An ensemble's JSON in a few lines for the terminal. The report shows the same notes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from anchorqa.evaluation.members import SERVER_COUNTS
from anchorqa.evaluation.result import Accuracy, MemberSummary, Summary
from anchorqa.evaluation.training_data import models_behind
from anchorqa.retrieval.schema import SKIPPED_FILE
from anchorqa.runtime.errors import how_to_remake
from anchorqa.runtime.settings import HUB
from anchorqa.runtime.tables import LEFT_OUT

_FILES = {"Answers in the leaderboard's format": ".csv", "Scores of each option": ".parquet"}


def summarise(summary: Summary, path: Path) -> str:
    lines = [f"{summary.name}: {summary.questions:,} {summary.split} questions of {summary.dataset}"]
    lines += [f"  {line}" for line in (*base_notes(summary), *_accuracies(summary))]
    lines += fit_notes(summary)
    lines += [f"{model}: {note}" for model, note in models_behind(summary).items()]
    corpora = with_folders(summary, ", ".join(summary.corpora))
    lines.append(f"Corpora: {corpora or 'none'}. Wiki: {summary.wiki or 'none'}.")
    lines += [*member_notes(summary), *left_out_notes(summary), f"Figures: {path}"]
    for label, suffix in _FILES.items():
        file = path.with_suffix(suffix)
        lines.append(f"{label}: {file}" if file.exists() else f"{file} is missing. {how_to_remake(file)}")
    return "\n".join(lines)


def base_notes(summary: Summary) -> Iterator[str]:
    """Which questions the accuracy is over, where that is not simply all of them."""
    if not summary.questions_with_answers:
        yield "They have no answers, so there is no accuracy."
        if any(source.location.startswith(HUB) for source in summary.sources):
            yield "The Hub often hides those of test. `anchorqa answer` takes another split with --split."
        return
    if summary.questions_with_answers < summary.questions:
        scored = "" if summary.overlap.trained_on else f", so {summary.scored:,} were scored"
        yield f"Only {summary.questions_with_answers:,} of them have an answer{scored}."
    if summary.with_trained_on:
        rest = f"the accuracy is over the other {summary.scored:,}" if summary.scored else "none is scored"
        yield (
            f"A member's training set holds {summary.overlap.trained_on:,} of them, so {rest}. "
            f"With them it would be {summary.with_trained_on.accuracy:.1%}."
        )
    if summary.overlap.copies:
        yield f"Copies of an earlier question: {summary.overlap.copies:,}. No interval counts them again."


def _accuracies(summary: Summary) -> list[str]:
    if summary.accuracy is None:
        return []
    rows = [("accuracy", _figure(summary)), ("chance", f"{summary.chance:.1%}")]
    if short := summary.short_answers:
        rows += [
            (f"exact match of {short.questions:,} short answers", _figure(short.exact_match)),
            ("their F1", _figure(short.f1)),
        ]
    if summary.baseline:
        rows.append(("BM25 alone", _figure(summary.baseline)))
    for member in summary.members:
        seed = "" if member.seed is None else f", seed {member.seed}"
        state = f"; collapsed, {'included' if member.used else 'left out'}" if member.collapsed else ""
        rows.append((f"member {member.reader}{seed}", _figure(member) + state))
    if len(summary.members) == 1 and (acc_norm := summary.members[0].acc_norm):
        rows.append(("per character (acc_norm)", _figure(acc_norm)))
    width = max(len(name) for name, _ in rows)
    return [f"{name:<{width}}  {figure}" for name, figure in rows]


def fit_notes(summary: Summary) -> Iterator[str]:
    if summary.logit:
        yield f"The members are combined by a conditional logit, fitted on {summary.fitted_on}."
    elif summary.fitted_on:
        yield f"Temperatures and weights were fitted on {summary.fitted_on}."
    elif summary.calibration == "standardised":
        yield "With no separate dev set, members' scores were standardised, and nothing was fitted."
    if summary.calibration == "cross-validated" or summary.overlap.fitted_on == summary.questions:
        yield "The accuracy is cross-validated: no question's answer entered its own weights."
    elif summary.overlap.fitted_on:
        yield (
            f"That holds {summary.overlap.fitted_on:,} of these questions too. "
            f"Each was scored by a fit without its answer."
        )


def member_notes(summary: Summary) -> list[str]:
    """Where a member could not do its work as it should. Seeds of one reader that agree share a note."""
    notes = (f"{member.reader}: {note}." for member in summary.members for note in _shortfalls(member))
    return list(dict.fromkeys(notes))


def _shortfalls(member: MemberSummary) -> Iterator[str]:
    if member.alike_options:
        yield (
            f"on {member.alike_options:,} of the questions, its model cannot tell some options apart, "
            f"since its tokenizer makes the same tokens of them"
        )
    for part, tokens in member.cut_text.items():
        total = tokens.cut + tokens.read
        yield f"{tokens.cut:,} of the {part}s' {total:,} tokens were not read, for want of room"
    served = {name: getattr(member.server, key) for key, name in SERVER_COUNTS.items() if member.server}
    if counted := _listed(served | member.counts):
        yield counted
    if member.unanswered:
        yield f"left {sum(member.unanswered.values()):,} unanswered ({_listed(member.unanswered)})"


def left_out_notes(summary: Summary) -> Iterator[str]:
    """What was not read, what should not have been, and what was not answered."""
    if holders := _listed(summary.documents_with_questions):
        yield f"Some documents hold the questions themselves ({holders}). If one has their keys, remove it."
    if foreign := sum(summary.not_in_english.values()):
        yield f"Warning: {foreign:,} of the documents seem not to be in English, as they should be."
    for place, counts in summary.left_out.items():
        prefix = SKIPPED_FILE.removeprefix(LEFT_OUT)
        files = ", ".join(name.removeprefix(prefix) for name in counts if name.startswith(prefix))
        reasons = _listed({name: count for name, count in counts.items() if not name.startswith(prefix)})
        yield f"Left out of {with_folders(summary, place)}: {reasons}." + f" Skipped: {files}." * bool(files)
    if summary.unanswered:
        total = sum(summary.unanswered.values())
        yield f"Not answered, and so not right: {total:,} of the questions ({_listed(summary.unanswered)})."


def with_folders(summary: Summary, text: str) -> str:
    """With the user's own folders in place of the names that `anchorqa answer` gave to their corpora."""
    for name, folders in summary.corpus_folders.items():
        text = text.replace(name, folders)
    return text


def _listed(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{name}: {count:,}" for name, count in counts.items() if count)


def _figure(entry: Accuracy) -> str:
    assert entry.ci95  # every figure is over the same questions as the ensemble's
    low, high = entry.ci95
    return f"{entry.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
