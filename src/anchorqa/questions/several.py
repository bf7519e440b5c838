"""Tells how many options of a question are right."""

import re

from anchorqa.questions.schema import ANY_NUMBER, Question

_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_COUNT = rf"(?P<count>{'|'.join(_COUNTS)}|[2-9])"
_VERB = r"(?:choose|select|pick|mark|tick|check)"
_NOUN = r"(?: (?:correct|right|best))?(?: (?:answers|options|choices|responses|statements))?"
# An instruction is a sentence of its own, unlike that in "In how many ways can you choose two cards?".
_INSTRUCTION = re.compile(
    rf"(?:^|[(\[.?!:\n])\s*(?:please )?{_VERB} (?:the |any )?{_COUNT}{_NOUN}"
    r"(?: that (?:apply|are (?:correct|true|right))| of the following| of these)?\s*(?:[.)\]:]|$)",
    re.IGNORECASE,
)
_IN_CAPITALS = re.compile(rf"\b(?i:which|{_VERB})(?: the)? (?P<count>TWO|THREE|FOUR)\b")
_ANY_NUMBER = re.compile(rf"\b{_VERB} (?:all(?: that (?:apply|are)| correct)|one or more\b)", re.IGNORECASE)
# Without a key, these could as well ask for one option that names two things.
_WORDING = re.compile(rf"\b(?:which|{_VERB})(?: the)? {_COUNT}\b", re.IGNORECASE)


def stated_number(question: str) -> int | None:
    """That of an instruction such as "Choose two"."""
    return _count_in(_INSTRUCTION.search(question) or _IN_CAPITALS.search(question))


def number_to_choose(row: Question) -> int | None:
    """None for one. A key shows only that there are several, since the reader must learn no more from it."""
    if _ANY_NUMBER.search(row["question"]):
        return ANY_NUMBER
    keys = len(row["answer"].split(";")) if row["answer"] else None
    stated = stated_number(row["question"])
    if keys == 1 or not (keys or stated):
        return None
    if stated and keys and stated != keys:
        raise ValueError(f"the question asks for {stated} options, and its key names {keys}. Correct one.")
    count = stated or _count_in(_WORDING.search(row["question"]))
    return count if count and keys in (None, count) and count < len(row["options"]) else ANY_NUMBER


def _count_in(found: re.Match[str] | None) -> int | None:
    return (_COUNTS.get(found["count"].lower()) or int(found["count"])) if found else None
