"""The one schema of all questions."""

from typing import TypedDict, TypeVar

from anchorqa.runtime.tables import columns_of, declare_rows


class Question(TypedDict):
    id: str
    question: str
    options: list[str]
    labels: list[str]  # one for each option
    answer: str | None  # the label of the right option
    passage: str | None
    group: str | None


Q = TypeVar("Q", bound=Question)
COLUMNS = columns_of(Question)
QUESTIONS = declare_rows(1, Question)


def without_answer(row: Q) -> Q:
    """What retrievers, sources and scorers are shown, so that none can read the key by mistake."""
    hidden = row.copy()
    hidden["answer"] = None
    return hidden
