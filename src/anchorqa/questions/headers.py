"""Checks the names of a sheet's columns, or of a record's keys."""

import re
from collections.abc import Sequence

from anchorqa.questions.fields import Fields, plain, rivals
from anchorqa.questions.question import MAX_OPTIONS
from anchorqa.questions.settings import Columns
from anchorqa.runtime.errors import UserError


def check_header(names: Sequence[str], fields: Fields, place: str, columns: Columns) -> None:
    for role in ("question", "answer"):
        if role in fields.single and role not in columns.single and (others := rivals(names, fields, role)):
            both = sorted([names[fields.single[role]], others[0]], key=names.index)
            raise UserError(
                f"{place}: '{both[0]}' and '{both[1]}' mean the same. Rename or remove one, or choose with "
                f"the data set's 'columns: {{{role}: ...}}'."
            )
    if not fields.options or columns.options:
        return
    if "Z" in fields.options and any(re.fullmatch("(option|choice|answer)?aa", plain(it)) for it in names):
        raise UserError(f"{place}: there are more than {MAX_OPTIONS} options. Give 2 to {MAX_OPTIONS}.")
    if (stray := _stray_option(names, fields)) is not None:
        raise UserError(
            f"{place}: column {stray + 1}, headed '{names[stray]}', may be an option. Head it like the rest, "
            f"or name the options in the data set's 'columns: {{options: [...]}}'."
        )


def _stray_option(names: Sequence[str], fields: Fields) -> int | None:
    """A column that is not read, and that stands where the next option would."""
    for label, index in fields.options.items():
        following = str(int(label) + 1) if label.isdecimal() else chr(ord(label) + 1)
        beside = index + 1
        if following in fields.options or beside in fields.read or beside >= len(names):
            continue
        is_named_so = re.match(
            rf"(?:(?:option|choice|answer)\W*)?{re.escape(following)}\b", names[beside], re.I
        )
        is_enclosed = beside + 1 in fields.options.values()
        if is_named_so or is_enclosed or (not names[beside] and beside + 1 == fields.single.get("answer")):
            return beside
    return None
