"""A claim is a question with one answer. This is how it is put to the models, and what comes back."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from anchorqa.contexts.schema import Passage
from anchorqa.questions.schema import Question

LONGEST_PART = 600  # characters of a question, and of an answer
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_TRUE_OR_FALSE = re.compile(r"^true or false\W*|\W*true or false\W*$", re.IGNORECASE)
_YES_NO_QUESTION = re.compile(r"^(?:do|does|did|is|are|was|were|has|have|can|may|must|will) (.*)\?$", re.I)


class Label(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    NOT_STATED = "not stated"


class Finding(NamedTuple):
    label: Label
    sentences: Sequence[Passage] = ()  # that support or contradict it
    support: float | None = None  # in log odds, by which a threshold can be chosen


class Claim(NamedTuple):
    row: Question
    answer: str
    passages: Sequence[Passage]  # as far as they were read

    @property
    def question(self) -> str:
        return self.row["question"][-LONGEST_PART:]

    @property
    def truth(self) -> bool | None:
        """What an answer such as "No" says of the question's own words. None for any other answer."""
        return _TRUTH.get(self.answer.lower().strip(". "))

    @property
    def hypothesis(self) -> str:
        if self.truth is None:
            return f"{self.question} {self.answer[:LONGEST_PART]}"
        statement = _TRUE_OR_FALSE.sub("", self.question)
        # "Does tin rust?" becomes "tin rust.", which an NLI model takes as a statement.
        return _YES_NO_QUESTION.sub(r"\1.", statement)

    def asking_if_stated(self, text: str) -> str:
        return (
            f"Text: {text}\n\nQuestion: {self.question}\nDoes the text state that "
            f'"{self.answer[:LONGEST_PART]}" is a right answer to this question? Yes or no.'
        )

    def asking_if_answered(self, text: str) -> str:
        return f"Text: {text}\n\nQuestion: {self.question}\nDoes the text answer this question? Yes or no."
