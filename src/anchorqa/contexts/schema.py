"""Questions with the evidence for each option."""

from typing import TypedDict

import pyarrow as pa

from anchorqa.questions.schema import Question
from anchorqa.runtime.tables import columns_of, declare_rows

# A reader reads a piece of this kind whole, or not at all.
POOLED = "pooled sentence"


class Piece(TypedDict):
    """One text of evidence."""

    kind: str  # "sentence", POOLED, "abstract", or the name of a user's source
    source: str  # where it comes from, such as the corpus or the article's title
    text: str
    # Pieces of one kind together get this share of the token budget. With None, the last pieces are cut.
    share: float | None


class Context(Question):
    evidence: list[list[Piece]]  # for each option


PIECE = pa.struct(columns_of(Piece))
CONTEXTS = declare_rows(1, Context)
