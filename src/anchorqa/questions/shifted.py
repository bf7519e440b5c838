"""Notices rows whose cells have slipped into other columns, as they do around a missing quote or comma."""

import logging
import re
from collections.abc import Sequence
from string import ascii_uppercase

from anchorqa.questions.question import Draft
from anchorqa.questions.schema import Question
from anchorqa.runtime.errors import UserError

log = logging.getLogger(__name__)

LABEL = re.compile(r"\(?([A-Za-z]|\d{1,2})[.)]?")


def warn_if_split(draft: Draft, row: Question) -> None:
    asks = [text.endswith("?") for text in (row["question"], *row["options"])]
    if draft.has_answer_after_options and asks == [False, True, *[False] * (len(asks) - 2)]:
        log.warning(
            "%s: the first option ends in '?'. If it is part of the question, put that in quotes.",
            draft.place,
        )


def check_not_shifted(drafts: Sequence[Draft], rows: Sequence[Question]) -> None:
    """In a row with too few cells, the answer stands where an option should."""
    suspects = [
        (draft.place, suspect)
        for draft, row in zip(drafts, rows, strict=True)
        if draft.has_answer_after_options and not row["answer"] and (suspect := _answer_among_options(row))
    ]
    has_no_key = len(suspects) < len(rows) and not any(row["answer"] for row in rows)
    for place, (text, is_like_the_others) in suspects:
        if not (has_no_key and is_like_the_others):
            raise UserError(
                f"{place}: the row has no answer, and its option '{text:.40}' looks like one. "
                f"Add empty cells to move it under the answer's column. If it is an option, give the data "
                f"set 'columns: {{answer_as: label}}'."
            )


def _answer_among_options(row: Question) -> tuple[str, bool] | None:
    """An option that could name an earlier one, and whether those look like it, as 4, 6 and 2 do."""
    present = list(zip(row["labels"], row["options"], strict=True))
    for number, (_, text) in list(enumerate(present))[2:]:
        earlier = dict(present[:number])
        if text.casefold() in map(str.casefold, earlier.values()):
            return text, False
        names = {*earlier, *ascii_uppercase[:number], *map(str, range(number + 1))}
        if (label := LABEL.fullmatch(text)) and label[1].upper() in names:
            return text, all(
                option.isdecimal() if text.isdecimal() else len(option) == 1 and option.isalpha()
                for option in earlier.values()
            )
    return None
