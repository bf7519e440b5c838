"""The parts of a search for chains of evidence."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from anchorqa.questions.schema import Question
from anchorqa.retrieval.hits import MAX_QUESTION

SHOWN = 4  # sentences of an entity, at most


@dataclass(eq=False)
class Hop:
    """An entity of the corpus that may bear on a question, and how it was reached."""

    title: str
    signals: dict[str, float]
    source: "Hop | None" = None  # None at the start of a chain
    source_row: int = 0  # the sentence of the source that leads here
    mention: str = ""  # in that sentence, or in the question
    cue: str = ""  # the words before the mention, such as "directed by"
    found_row: int | None = None  # its own sentence that a search found
    ranked_rows: list[int] = field(default_factory=list)  # its own sentences, best first
    probability: float = 0.0

    @property
    def rows(self) -> list[int]:
        return self.ranked_rows[:SHOWN]

    def chain(self) -> list["Hop"]:
        """From the start to this one."""
        return [*self.source.chain(), self] if self.source else [self]


@dataclass
class Search:
    """The state of one question."""

    question: Question
    hits: list[int]  # rows of the corpus, best first
    reached: dict[str, Hop] = field(default_factory=dict)  # the likeliest way to each entity
    scored: list[Hop] = field(default_factory=list)  # all the ways, on which the weights are fitted

    @property
    def text(self) -> str:
        return self.question["question"][-MAX_QUESTION:]


class Lead(NamedTuple):
    """A sentence from which a chain may go on."""

    question: str
    hop: Hop
    row: int
    quote: str

    def cue(self, start: int) -> str:
        """Up to four words in lower case that stand right before a mention."""
        before = re.search(r"(?:\b[a-z][\w-]*\W+){1,4}$", self.quote[max(start - 60, 0) : start])
        return before[0].strip() if before else ""
