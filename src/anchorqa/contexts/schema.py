"""Questions with the evidence for each option."""

from typing import NotRequired, TypedDict

from anchorqa.questions.schema import Question
from anchorqa.runtime.tables import declare_rows

# A reader reads a passage of this kind whole, or not at all.
POOLED = "pooled sentence"


class Via(TypedDict):
    """The link that led to a passage."""

    quote: str  # the sentence that holds it, which is a passage of the same evidence
    mention: str  # empty after a second search


class Passage(TypedDict):
    """One text of evidence."""

    kind: str  # "sentence", POOLED, "abstract", or the name of a user's source
    source: str  # where it comes from, such as the corpus or the article's title
    text: str
    # Passages of one kind together get this share of the token budget. With None, the last passages are cut.
    share: float | None
    document: NotRequired[str | None]  # a file, a record's title or id, or an article
    section: NotRequired[str | None]  # a heading, or a page
    quote_start: NotRequired[int | None]  # the characters of `text` before it are context, such as headings
    via: NotRequired[Via | None]


class Context(Question):
    evidence: list[list[Passage]]  # for each option


CONTEXTS = declare_rows(1, Context)


def document_of(passage: Passage) -> str | None:
    """An abstract's document is its article."""
    return passage.get("document") or (passage["source"] if passage["kind"] == "abstract" else None)


def quotation(passage: Passage) -> str:
    """A passage as it stands in its document."""
    return passage["text"][passage.get("quote_start") or 0 :]


def citation(passage: Passage) -> str:
    """Where a passage comes from, for people to read."""
    return ", ".join(filter(None, [document_of(passage) or passage["source"], passage.get("section")]))
