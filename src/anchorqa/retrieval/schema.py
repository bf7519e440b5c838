"""The tables of retrieval."""

from typing import NotRequired, TypedDict

import pyarrow as pa

from anchorqa.runtime.tables import LEFT_OUT, Float32, declare, declare_rows


class DocumentLink(TypedDict):
    mention: str
    target: str  # as the author wrote it


class Sentence(TypedDict):
    """Its row number is its document number in the index."""

    text: str  # what is indexed and read: the context, such as headings, and then the quotation
    title: NotRequired[str | None]  # its article, in a wiki's corpus
    document: NotRequired[str | None]  # its file, or its record's title or id
    section: NotRequired[str | None]  # its heading, or its page
    quote_start: NotRequired[int | None]  # where in `text` the quotation starts; null if it is all of it
    # Only a user's documents have these three, from which their wiki is made.
    headings: NotRequired[list[str] | None]  # all that it stands under, outermost first
    names: NotRequired[list[str] | None]  # in a document's first row: its title, file name and aliases
    links: NotRequired[list[DocumentLink] | None]


class OptionKey(TypedDict):
    id: str
    option: str  # the option's label


class Ranked(TypedDict):
    """What a retriever found for one option, best first."""

    rows: NotRequired[list[int] | None]  # of the corpus's table of sentences
    scores: list[Float32]
    sentences: list[str]
    documents: NotRequired[list[str | None] | None]
    sections: NotRequired[list[str | None] | None]
    quote_starts: NotRequired[list[int | None] | None]


class HitRow(OptionKey, Ranked):
    """A row for each question and option."""


class RerankedRow(OptionKey):
    """`scores` are the cross-encoder's, for the sentences that it read. Those come first."""

    sources: list[str]
    sentences: list[str]
    scores: list[Float32]


SENTENCES = declare_rows(1, Sentence)
# Rows in a group. Small, since one question's hits are read from all over the corpus.
SENTENCE_GROUP = 2000
HITS = declare_rows(1, HitRow)
RERANKED = declare_rows(1, RerankedRow)
# A row per sentence, in the corpus's order. Vectors have length 1.
EMBEDDINGS = declare(1, vector=pa.list_(pa.float32()))
# A corpus has a count under this and its name for a file that was not read.
SKIPPED_FILE = f"{LEFT_OUT}the file "
