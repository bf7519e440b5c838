"""Tells how many options of a question are right."""

import re

from anchorqa.questions.schema import ANY_NUMBER, Question

_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_COUNT = rf"(?P<count>{'|'.join(_COUNTS)}|[2-9])"
_VERB = r"(?:choose|select|pick|mark|tick|check)"
_NOUN = r"(?: (?:correct|right|best))?(?: (?:answers|options|choices|responses|statements))?"
# An instruction is a sentence of its own, unlike that in "In how many ways can you choose two cards?".
_INSTRUCTION = re.compile(
    rf"(?:^|[(\[.?!:])\s*(?:please )?{_VERB} (?:(?:the |any )?{_COUNT}|all|one or more){_NOUN}"
    r"(?: that (?:apply|are (?:correct|true|right))| of the following| of these)?\s*(?:[.)\]:]|$)",
    re.IGNORECASE,
)
# Without a key, these could as well ask for one option that names two things.
_WORDING = re.compile(rf"\b(?:which|{_VERB})(?: the)? {_COUNT}\b", re.IGNORECASE)


def number_to_choose(row: Question) -> int | None:
    """None for one. A key shows only that there are several, since the reader must learn no more from it."""
    keys = len(row["answer"].split(";")) if row["answer"] else None
    instruction = _INSTRUCTION.search(row["question"])
    if instruction and not instruction["count"]:
        return ANY_NUMBER
    if keys == 1 or not (keys or instruction):
        return None
    stated = instruction or _WORDING.search(row["question"])
    count = (_COUNTS.get(stated["count"].lower()) or int(stated["count"])) if stated else ANY_NUMBER
    if instruction and keys and count != keys:
        raise ValueError(f"the question asks for {count} options, and its key names {keys}. Correct one.")
    return count if keys in (None, count) and count < len(row["options"]) else ANY_NUMBER
