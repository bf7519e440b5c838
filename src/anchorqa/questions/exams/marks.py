"""The marks that an exam's lines begin with: a question's number, an option's letter or box, and a key."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from anchorqa.documents.lines import TextLine

BULLET = re.compile(r"^(?:[•◦▪■●○‣·\uf0b7\uf0a7]\s*|[-*+]\s+)")
_NUMBER = re.compile(
    r"(?:_{2,}\s*)?"  # a place for the answer
    r"(?:(?i:(?:new )?Q(?:uestion)?(?: no)?)(?:\.|:(?= ?\d+$))? ?#?"
    r"(?P<named>\d{1,4})\b(?:\s*[.):–—-]|(?!\s*[a-z]))"
    r"|\(?(?P<bare>\d{1,4})(?:[.)](?!\d)|\t))\s*"
)
_BOX = r"\[[ xX]?\]|\( \)|[☐☑☒✓✔✅]\ufe0f?"
_OPTION = re.compile(
    rf"(?P<box>{_BOX}|\*)?\s*"
    r"(?:[(\[]?(?P<letter>[A-Za-z])"
    r"(?:(?:\.|(?<=[A-Z]):)(?:\s+|$)|\.(?=[A-Z][a-z])|[)\]]\s*|\t| [–-] (?=[A-Z])))?"
    rf"(?(box)|(?P<later_box>(?:{_BOX})(?=\s*\S))?)\s*"
)
_TICK = re.compile(
    r"\s*(?:[✓✔✅].*|[(\[](?:correct|(?:correct )?answer)[)\]].*|(?:←|<?[–—-]+) ?correct(?: answer)?)$", re.I
)
_CROSS = re.compile(r"\s*(?:[✗✘❌].*|[(\[](?:incorrect|wrong)[)\]].*|\bmost voted)$", re.IGNORECASE)
_KEY_WORDS = (
    r"(?:the )?(?:(?:correct|right|model|sample|suggested|expected) (?:answer|option|choice|response)s?"
    r"|correct|answers?(?: key| \d+)?|ans\.?|key|solutions?)(?:\(s\))?"
)
_KEY = re.compile(
    r"[^\w\s]*\s*(?:"
    r"(?:click (?:here )?to )?(?:show|reveal|see)(?: the)?(?: answer| solution)?\W*$"  # the title of a box
    rf"|(?:(?:show )?answers?\s+)?{_KEY_WORDS}"
    r"(?:\s*:-?\s*|\s+[–—-]\s+|\s*$|(?: is:?| are:?)?[ -](?=(?-i:[A-H](?:$|[.,)]| and | & )|\([A-Ha-h]\))))"
    r"|(?=(?-i:[A-Z]))(?:(?:the )?(?:correct |right )?answer is|answer ?[.=]|ans\.?) (?=[^?]+$)"
    r"|(?-i:A)\d+[:.]\s+)",
    re.IGNORECASE,
)
_KEY_WITHIN = re.compile(rf"\s(?=[(\[]?{_KEY_WORDS}:\s*\S)|\s(?=\((?:true|false)\)$)", re.IGNORECASE)
_KEY_AT_END = re.compile(r"(?<=[.?])\s+(?:(True|False)|\(([A-HT])\))$")
KEY_IN_FRONT = re.compile(r"_*[A-HT]_*\s+\d+[.)]\s|\w*\d\w* \([A-H]\)\s")
POINTS = re.compile(r"\[\d+\]|[(\[]\d+ (?:marks?|points?|pts?)[)\]]")  # that a question is worth
# How a remark on an option begins, or a field such as "Section: Chemistry".
REMARK = re.compile(r"(?:Correct|Incorrect|Right|Wrong)[.!]|[A-Z][a-z]+: ")
EXPLANATION = re.compile(
    r"\W*(?:explanation|rationale|feedback|hint|references?|why)\s*(?::|$)", re.IGNORECASE
)
# What stands between questions, although it is not marked as a heading.
_DIVIDER = re.compile(r"(?i:part|section|unit|chapter) (?:\d+|[IVX]+|[A-Z])\b(?:[:.–— -].{0,60})?(?<![.?])")
FILLER = re.compile(
    r"[-–—_=*~.…#·•─═\s]{2,}|\W*(?:end of (?:the )?\w+|good luck|turn over|page \d+ of \d+)\W*", re.IGNORECASE
)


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
    if text in ("True", "False") and text != line.text:
        return Option(None, False, text)
    found = _OPTION.match(text)
    if not found or not (found["letter"] or found["box"] not in (None, "*")) or key_of(line) is not None:
        return None
    is_ticked = not {found["box"], found["later_box"]} <= {None, "[]", "[ ]", "( )", "☐"}
    return Option(found["letter"] and found["letter"].upper(), is_ticked, text[found.end() :])


def without_tick(option: Option) -> Option:
    """A tick or a cross may also follow the option."""
    text, ticks = _TICK.subn("", option.text)
    return Option(option.letter, option.is_ticked or bool(ticks), _CROSS.sub("", text))


def key_of(line: TextLine) -> str | None:
    """What follows "Answer:". It is empty if the word stands alone."""
    text = _unbulleted(line)
    if truth := re.fullmatch(r"(?i)\((true|false)\)", text):
        return truth[1]
    if not (found := _KEY.match(text)):
        return None
    return text[found.end() :].removesuffix({"(": ")", "[": "]"}.get(text[0], ""))


def is_marked(line: TextLine) -> bool:
    return bool(number_of(line) or option_of(line)) or key_of(line) is not None


def is_heading(line: TextLine) -> bool:
    return (line.is_heading or bool(_DIVIDER.fullmatch(line.text))) and not is_marked(line)


def with_plain_marks(lines: Sequence[TextLine]) -> list[TextLine]:
    """Each line then has one mark at most. Where no option B follows, "A:" gives the answer to "Q:"."""
    parts = [part for line in lines for part in _one_mark_each(_spaced(line))]
    if any(option.letter not in ("Q", "A") for option in filter(None, map(option_of, parts))):
        return parts
    return [
        part._replace(text=re.sub(r"^Q: ", "1. ", re.sub(r"^A: ", "Answer: ", part.text))) for part in parts
    ]


def _spaced(line: TextLine) -> TextLine:
    """Set apart the letters in "A.3  B.4", and the key in "1. Ice floats. True"."""
    if number_of(line):
        return line._replace(text=_KEY_AT_END.sub(r" Answer: \1\2", line.text))
    if re.match(r"A\.\S.*\sB\.\S", _unbulleted(line)):
        return line._replace(text=re.sub(r"(?<!\S)([A-H]\.)(?=\S)", r"\1 ", line.text))
    return line


def _one_mark_each(line: TextLine) -> Iterator[TextLine]:
    """Divide a line that holds several options, as in "Which? a) iron b) tin", or a key at its end."""
    text = _unbulleted(line)
    starts = [] if key_of(line) is not None else _option_starts(text, bool(option_of(line)))
    if (starts or option_of(line) or number_of(line)) and (key := _KEY_WITHIN.search(text, len(text[:4]))):
        is_own_mark = not text[: key.start()].rstrip().endswith((" the", " your", " best"))
        starts = [*(start for start in starts if start < key.end()), *[key.end()] * is_own_mark]
    if not starts:
        yield line
        return
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        if part := text[start:end].strip():
            yield line._replace(text=part)


def _option_starts(text: str, is_option: bool) -> list[int]:
    """Options are parted by a wide gap, or else their letters must run on."""
    if is_option and (gaps := list(re.finditer(r"(?:\t| {2,})(?=\(?[A-Za-z][.)]\s)", text))):
        return [gap.end() for gap in gaps]
    first = re.search(r"^(\(?)([A-Za-z])([.)])\s" if is_option else r"(?<=[\s?:])(\(?)([Aa])([.)])\s", text)
    if not first:
        return []
    starts = [first.start()]
    opening, letter, closing = first.groups()
    for later in ascii_uppercase[ascii_uppercase.index(letter.upper()) + 1 :]:
        mark = opening + (later if letter.isupper() else later.lower()) + closing
        if not (found := re.compile(rf"(?<=\s){re.escape(mark)}\s").search(text, starts[-1] + 4)):
            break
        starts.append(found.start())
    # Two could be words of a sentence, as in "Vitamin A. Not vitamin B. ".
    return starts if len(starts) > 2 or (len(starts) == 2 and (closing == ")" or is_option)) else []


def _unbulleted(line: TextLine) -> str:
    """Code has no marks."""
    return "" if line.is_code else BULLET.sub("", line.text)
