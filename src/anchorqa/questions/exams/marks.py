"""The marks that an exam's lines begin with: a question's number, an option's letter or box, and a key."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

from anchorqa.documents.lines import TextLine

BULLET = re.compile(r"^(?:[•◦▪■●○‣·\uf0b7\uf0a7]\s*|[-*+]\s+)")
_NUMBER = re.compile(
    r"(?:Q(?:uestion)?\.? ?#?(?P<named>\d{1,4})\b\s*[.):–—-]?|\(?(?P<bare>\d{1,4})(?:[.)](?!\d)|\t))\s*",
    re.IGNORECASE,
)
_OPTION = re.compile(
    r"(?P<box>\[[ xX]?\]|\([ ]\)|[☐☑☒✓✔✅*])?\s*(?:\(?(?P<letter>[A-Za-z])(?:[.:](?:\s+|$)|\)\s*|\t))?"
)
_TICK = re.compile(r"\s*(?:[✓✔✅]\ufe0f?|[(\[]correct(?: answer)?[)\]])$", re.IGNORECASE)
# The first word may be the title of a box that hides the key.
_KEY = re.compile(
    r"(?:(?:show )?answers?\s+)?(?:the )?"
    r"(?:(?:correct|right)(?: (?:answer|option|choice)s?)?|answers?(?: key)?|ans\.?|key|solutions?)(?:\(s\))?"
    r"(?:\s*[:=]\s*|\s+[–—-]\s+|\s*$|(?<=[rns]) (?:is|are):? (?=(?-i:[A-Z])\b))",
    re.IGNORECASE,
)
EXPLANATION = re.compile(
    r"(?:explanation|rationale|feedback|reason|hint|references?)\s*(?::|$)", re.IGNORECASE
)
_LETTER = r"\(?[A-Za-z]\)?"
# Letters, up to where an explanation or the option's text begins.
_LETTERS = re.compile(
    rf"{_LETTER}(?:(?:\s*(?:[,;&/+]|\band\b)+\s*)+{_LETTER})*(?=$|[.:](?:\s|$)|(?<=\))\s|\s+[(–—-]|\t)"
)
_ENTRY = re.compile(rf"(?:Q(?:uestion)? ?)?(\d{{1,4}})(?:[.):]\s*|\s*[–—-]\s*|\s+)({_LETTERS.pattern}|\S.*)")


class Option(NamedTuple):
    letter: str | None
    is_ticked: bool
    text: str


def number_of(line: TextLine) -> tuple[int, str] | None:
    """With the rest of the line."""
    text = _unbulleted(line)
    found = _NUMBER.match(text)
    return (int(found["named"] or found["bare"]), text[found.end() :]) if found else None


def option_of(line: TextLine) -> Option | None:
    text = _unbulleted(line)
    found = _OPTION.match(text)
    if not found or not (found["letter"] or found["box"] not in (None, "*")):
        return None
    is_ticked = found["box"] not in (None, "[]", "[ ]", "( )", "☐")
    return Option(found["letter"] and found["letter"].upper(), is_ticked, text[found.end() :])


def without_tick(option: Option) -> Option:
    """A tick may also follow the option."""
    text, ticks = _TICK.subn("", option.text)
    return Option(option.letter, option.is_ticked or bool(ticks), text)


def key_of(line: TextLine) -> str | None:
    """What follows "Answer:". It is empty if the word stands alone."""
    text = _unbulleted(line)
    found = _KEY.match(text)
    return text[found.end() :] if found else None


def letters_in(key: str) -> str | None:
    """Those that a key begins with, as in "B, D" or "B. Iron"."""
    key = re.sub(r"(?i)^(?:options?|choices?) ", "", key)
    found = _LETTERS.match(key)
    return ";".join(re.findall(r"\b[A-Za-z]\b", found[0])).upper() if found else None


def entries_in(line: TextLine) -> list[tuple[int, str]]:
    """The numbers and keys in a line of a list of keys, as in "1. B   2. C"."""
    parts = re.split(r"(?<=[A-Z])[,;]?\s+(?=\d{1,4}(?:[.):-]\s*|\t)[A-Z]\b)", _unbulleted(line))
    entries = [(part, _ENTRY.match(part)) for part in parts]
    return [(int(found[1]), part[found.start(2) :]) for part, found in entries if found]


def is_marked(line: TextLine) -> bool:
    return bool(number_of(line) or option_of(line)) or key_of(line) is not None


def one_mark_each(line: TextLine) -> Iterator[TextLine]:
    """Divide a line that holds several options, as in "Which? a) iron b) tin", or a key after its options."""
    text = _unbulleted(line)
    first = re.search(r"(?:^|(?<=[\s?:]))(\(?)([Aa])([.)])\s", text)
    starts = []
    if option := option_of(line):
        first = re.match(r"(\(?)([A-Za-z])([.)])\s", text)
    if first and not line.is_code and key_of(line) is None:
        starts.append(first.start())
        opening, letter, closing = first.groups()
        for later in ascii_uppercase[ascii_uppercase.index(letter.upper()) + 1 :]:
            mark = opening + (later if letter.isupper() else later.lower()) + closing
            if not (found := re.compile(rf"(?<=\s){re.escape(mark)}\s").search(text, starts[-1] + 3)):
                break
            starts.append(found.start())
    # Two could be words of a sentence, as in "Vitamin A. Not vitamin B. ", unless a tab parts them.
    if len(starts) < 3 and not (len(starts) == 2 and (text[starts[1] - 1] == "\t" or ")" in first[0])):  # type: ignore[index]
        starts = []
    if (option or starts) and (key := re.search(r"(?i)\s(?=(?:correct )?answer: )", text)):
        starts.append(key.end())
    if not starts:
        yield line
        return
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        if part := text[start:end].strip():
            yield line._replace(text=part)


def _unbulleted(line: TextLine) -> str:
    """Code has no marks."""
    return "" if line.is_code else BULLET.sub("", line.text)
