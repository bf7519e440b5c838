"""Finds the list of keys at the end of an exam."""

import re
from collections.abc import Sequence

from anchorqa.documents.lines import TextLine
from anchorqa.questions.exams.marks import entries_in, letters_in, number_of
from anchorqa.runtime.errors import UserError

_TITLE = re.compile(
    r"(?:.{0,40}\W)?(?:answers|solutions|keys?|answer sheet|mark scheme)(?: (?:and|&|to|for) .{0,40})?\W*",
    re.I,
)


def split_off_keys(lines: Sequence[TextLine], name: str) -> tuple[Sequence[TextLine], dict[int, str]]:
    """The lines before the list, and its keys by the questions' numbers."""
    numbered = ((index, found[0]) for index, line in enumerate(lines) if (found := number_of(line)))
    first, first_number = next(numbered, (len(lines), 1))
    for index in range(first + 1, len(lines)):
        entries = entries_in(lines[index])
        if not entries or entries[0][0] != first_number:
            continue
        # A table's header may stand between the title and the first key.
        above = range(max(index - 2, first + 1), index)
        title = next((place for place in above if _TITLE.fullmatch(lines[place].text)), None)
        if title is not None or (
            re.fullmatch(r"[A-Z](?:[, ]*[A-Z])*\W*", entries[0][1]) and letters_in(entries[0][1])
        ):
            return lines[: index if title is None else title], _keys(lines[index:], name)
    return lines, {}


def _keys(lines: Sequence[TextLine], name: str) -> dict[int, str]:
    """Lines without a number are explanations."""
    keys: dict[int, str] = {}
    for number, key in (entry for line in lines for entry in entries_in(line)):
        if number in keys:
            raise UserError(f"{name}: the list of keys has number {number} twice. Remove '{key:.60}'.")
        keys[number] = re.sub(r"(?i)^(?:correct )?answers?: *", "", key)
    return keys
