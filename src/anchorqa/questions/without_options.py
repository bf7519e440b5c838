"""Notices questions whose options were not found, which must not pass for asking a short answer."""

import re
from collections.abc import Sequence

from anchorqa.questions.question import Draft
from anchorqa.questions.schema import Question, is_short
from anchorqa.runtime.errors import UserError

ADVICE = (
    "Give it options, headed A, B, C, … or option1, option2, …, or name them in the data set's "
    "'columns: {options: [...]}'. For short answers, head the column of keys 'answers'."
)


def check_meant_short(drafts: Sequence[Draft], rows: Sequence[Question]) -> None:
    """Of the questions of one file."""
    pairs = zip(drafts, rows, strict=True)
    short = [(draft, row) for draft, row in pairs if is_short(row["options"]) and not draft.is_meant_short]
    if short and all(_may_have_options(*pair) for pair in short):
        draft, row = short[0]
        key = f", and its answer is '{row['answer']:.40}'" if row["answer"] else ""
        raise UserError(f"{draft.place}: the question's options are missing{key}. {ADVICE}")


def _may_have_options(draft: Draft, row: Question) -> bool:
    """Its key is a label or stands in an unread column, or those columns could be options."""
    lists = [value for value in draft.own.values() if isinstance(value, list)]
    cells = [str(it) for value in draft.own.values() for it in (value if value in lists else [value])]
    key = row["answer"] or ""
    if re.fullmatch(r"\(?[A-Ha-h][.)]?(?:[,; ]+[A-H])*", key):
        return True
    return len(cells) > 1 and (not key or key in cells or bool(re.fullmatch(r"\d", key)))
