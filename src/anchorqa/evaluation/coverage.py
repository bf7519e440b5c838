"""The table of an ensemble's citations, and how many of its questions the evidence covers."""

from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

from anchorqa.evaluation.result import Summary
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.runtime.tables import declare_rows


class CitationRow(TypedDict):
    id: str
    covered: bool | None  # None where text was read, and the config has no judge
    # These are None unless the question is covered.
    evidence: str | None
    document: str | None
    section: str | None
    chain: NotRequired[
        list[str] | None
    ]  # each link that was followed and read: passage, mention, next passage


CITATIONS = declare_rows(1, CitationRow)


def coverage_notes(
    summary: Summary, citations: Sequence[CitationRow], answers: Sequence[AnswerRow]
) -> Iterator[str]:
    """The number of questions on each side, and their accuracy, if the run had any text to cite."""

    def side(is_covered: bool) -> str:
        rows = [row for row, cited in zip(answers, citations, strict=True) if cited["covered"] is is_covered]
        earned = [row["credit"] for row in rows if row["credit"] is not None and not row.get("is_trained_on")]
        return f"{len(rows):,}" + (f" (accuracy {sum(earned) / len(earned):.1%})" if earned else "")

    sides = {row["covered"] for row in citations}
    if None not in sides and (True in sides or summary.corpora):
        yield f"Questions that the evidence covers: {side(True)}. Not covered: {side(False)}."
