"""Notices questions whose options were not found, which must not pass for asking a short answer."""

import re
from collections.abc import Sequence

from anchorqa.questions.question import Draft
from anchorqa.questions.schema import Question, is_short
from anchorqa.runtime.errors import UserError

ADVICE = (
    "Letter them A, B, C, …, or name them in the data set's 'columns: {options: [...]}'. "
    "If it is a short answer, write it in more words, or head a sheet's column of keys 'answers'."
)
_LABELS = re.compile(r"\(?[A-Ha-h][.)]?(?:[,; ]+[A-H])*")


def check_meant_short(drafts: Sequence[Draft], rows: Sequence[Question]) -> None:
    """Of the questions of one file."""
    pairs = zip(drafts, rows, strict=True)
    short = [(draft, row) for draft, row in pairs if is_short(row["options"]) and not draft.is_meant_short]
    suspects = short if all(_may_have_options(*pair) for pair in short) else []
    for draft, row in suspects or [pair for pair in short if _is_out_of_place(*pair)]:
        key = f", and its answer is '{row['answer']:.40}'" if row["answer"] else ""
        raise UserError(f"{draft.place}: the question's options are missing{key}. {ADVICE}")


def _may_have_options(draft: Draft, row: Question) -> bool:
    """Its key stands in one of the unread columns, or could count them, or it has none."""
    lists = [value for value in draft.own.values() if isinstance(value, list)]
    cells = [str(it) for value in draft.own.values() for it in (value if value in lists else [value])]
    key = row["answer"] or ""
    return len(cells) > 1 and (not key or key in cells or bool(re.fullmatch(r"\d", key)))


def _is_out_of_place(draft: Draft, row: Question) -> bool:
    """Its key is a label, or it is a remark in a table of options, such as "End of quiz"."""
    if row["answer"]:
        return bool(_LABELS.fullmatch(row["answer"]))
    return bool(draft.slots) and "?" not in row["question"] and len(row["question"].split()) < 4
