"""Reads an exam's keys as people write them, and finds a list of them at its end."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from anchorqa.documents.lines import TextLine
from anchorqa.questions.exams.marks import BULLET, POINTS, key_of, number_of
from anchorqa.runtime.errors import UserError

_LETTER = r"\(?[A-Za-z]\b\)?"
# Letters, up to where an explanation or an option's text begins. "A magnet" begins with none.
_LETTERS = re.compile(
    rf"(?![aA] (?!and |because |since )[a-z]){_LETTER}"
    rf"(?:(?:\s*(?:[,;&/+]|\band\b))+\s*{_LETTER}|\s[B-H](?=\W*$))*"
    r"(?=$|[.:,)]?\s|\.$)(?! or [A-Za-z]\b)"
)
_TRUTH = re.compile(r"(true|false|t|f)(?=$|[,;:]|\.(?! (?-i:[a-z]))|\s+[(–—-]|\s+because\b)", re.IGNORECASE)
_AFTER_KEY = re.compile(rf"\t|\s(?:[A-Z]{{3}}|Explanation|Rationale):|(?:^|\s)(?:{POINTS.pattern})\.?$")
_LINE_TO_WRITE_ON = re.compile(r"_{3}|\.{4}|…{2}")
_SENTENCE_END = re.compile(r"(?<=[a-z]{4})\. (?=[A-Z])")  # after which an explanation begins
_TITLE = re.compile(
    r"(?:.{0,40}\W)?(?:answers|solutions|keys?|answer sheet|mark scheme)(?: (?:and|&|to|for|\().{0,40})?\W*",
    re.I,
)
_ENTRY = re.compile(r"(?:Q(?:uestion)? ?)?(\d{1,4})(?:[.):]\s*|\s*[–—-]\s*|\s+|(?=[A-H]\b)|$)(.*)")


def plain_key(written: str, options: Sequence[str], is_open: bool = False) -> str:
    """The letters that it names, joined by ";", or else its text. A line to write on is no key.

    To a question that `is_open`, "F" may be fluorine, and does not mean false.
    """
    key = re.sub(r"(?i)^(?:options?|choices?) (?=\w\b)", "", _AFTER_KEY.split(written)[0]).strip()
    if not key.strip("_.…- ") or _LINE_TO_WRITE_ON.search(key):
        return ""
    if not options:
        if (truth := _TRUTH.match(key)) and not (is_open and len(truth[1]) == 1):
            return str(truth[1][0] in "tT")
        return _SENTENCE_END.split(key)[0].removesuffix(".")
    texts = {
        letter: text.removesuffix(".").casefold()
        for letter, text in zip(ascii_uppercase, options, strict=False)
    }
    by_text = [letter for letter, text in texts.items() if text == key.removesuffix(".").casefold()]
    if len(by_text) == 1 and len(key) > 1:  # as "C. difficile" may be
        return by_text[0]
    if not (leading := _LETTERS.match(key)):
        return key.removesuffix(".")
    letters = re.findall(r"\b[A-Z]\b", leading[0].upper())
    rest = key[leading.end() :].casefold()
    # As in "A. Neon, C. Argon", but not in "A. Neon, since C. Argon is wrong".
    before = "|".join([r"[,;&\n]| and", *(rf"{re.escape(text)}\s" for text in texts.values())])
    after = r"$|[,;\n]| and | \(?[a-z][.)]"
    for letter, text in texts.items():
        listed = rf"(?:{before})\s*\(?{letter.lower()}[.):]?\s*\(?{re.escape(text)}[.)]*(?={after})"
        letters += [letter] * bool(re.search(listed, rest))
    return ";".join(sorted(set(letters)))


def split_off_keys(lines: Sequence[TextLine], name: str) -> tuple[Sequence[TextLine], dict[int, str]]:
    """The lines before the list, and its keys by the questions' numbers."""
    numbered = ((index, found[0]) for index, line in enumerate(lines) if (found := number_of(line)))
    first, first_number = next(numbered, (len(lines), 1))
    for index in range(first + 1, len(lines)):
        entries = _entries(lines[index])
        is_titled_itself = key_of(lines[index]) is not None
        if not entries or entries[0][0] != first_number or (is_titled_itself and len(entries) < 2):
            continue
        # A table's header may stand between the title and the first key.
        above = range(max(index - 2, first + 1), index)
        title = next((place for place in above if _TITLE.fullmatch(lines[place].text)), None)
        if title is not None or is_titled_itself or re.fullmatch(r"[A-H](?:[, ]*[A-H])*\W*", entries[0][1]):
            return lines[: index if title is None else title], _keys(lines[index:], name)
    return lines, {}


def _entries(line: TextLine) -> list[tuple[int, str]]:
    """The numbers and keys in one line, as in "1. B, 2. C"."""
    entries = []
    rest = key_of(line) or BULLET.sub("", line.text)
    while entry := _ENTRY.fullmatch(rest):
        following = re.search(rf"[,;]?\s+(?={int(entry[1]) + 1}(?:[.):-](?!\d)\s*\S|\t|[A-H]\b))", entry[2])
        entries.append((int(entry[1]), entry[2][: following.start() if following else None]))
        rest = entry[2][following.end() :] if following else ""
    return entries


def _keys(lines: Sequence[TextLine], name: str) -> dict[int, str]:
    """A key may stand on the line after its number. Other lines without a number are explanations."""
    keys: dict[int, str] = {}
    for line in lines:
        if keys and not keys[latest := next(reversed(keys))] and not number_of(line):
            keys[latest] = key_of(line) or line.text
            continue
        for number, key in _entries(line):
            if number in keys:
                raise UserError(f"{name}: the list of keys has number {number} twice. Remove '{key:.60}'.")
            keys[number] = key_of(TextLine(key)) or key
    return keys
