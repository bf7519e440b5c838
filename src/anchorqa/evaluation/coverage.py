"""The table of an ensemble's citations, and how many of its questions the evidence covers."""

from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

from anchorqa.evaluation.result import Summary
from anchorqa.evaluation.schema import AnswerRow
from anchorqa.runtime.tables import declare_rows


class Quote(TypedDict):
    text: str
    document: str
    section: str | None


class CitationRow(TypedDict):
    id: str
    covered: bool | None  # None where text was read, and the config has no verifier
    # A line for each cited sentence, or one if they all share it. None unless the question is covered.
    evidence: str | None
    document: str | None
    section: str | None
    # Earlier releases did not store these.
    chain: NotRequired[list[str] | None]  # each link that was read: passage, mention, next passage
    verdict: NotRequired[str | None]  # the verifier's label of the answer
    support: NotRequired[float | None]  # in log odds
    quotes: NotRequired[list[Quote] | None]  # that support the answer, or contradict it
    against_key: NotRequired[list[Quote] | None]  # that contradict the key, or support another answer


CITATIONS = declare_rows(1, CitationRow)
SHOWN_IDS = 10


def coverage_notes(
    summary: Summary, citations: Sequence[CitationRow], answers: Sequence[AnswerRow]
) -> Iterator[str]:
    """The questions on each side with their accuracy, if the run had any text; and the doubtful keys."""

    def side(is_covered: bool) -> str:
        rows = [row for row, cited in zip(answers, citations, strict=True) if cited["covered"] is is_covered]
        earned = [row["credit"] for row in rows if row["credit"] is not None and not row.get("is_trained_on")]
        return f"{len(rows):,}" + (f" (accuracy {sum(earned) / len(earned):.1%})" if earned else "")

    sides = {row["covered"] for row in citations}
    if None not in sides and (True in sides or summary.corpora):
        yield f"Questions that the evidence covers: {side(True)}. Not covered: {side(False)}."
    if doubtful := [row["id"] for row in citations if row.get("against_key")]:
        ids = ", ".join(doubtful[:SHOWN_IDS]) + ", …" * (len(doubtful) > SHOWN_IDS)
        yield f"Doubtful keys, which the evidence speaks against: {len(doubtful):,} ({ids})."


def place_of(quote: Quote) -> str:
    return ", ".join(filter(None, [quote["document"], quote["section"]]))
