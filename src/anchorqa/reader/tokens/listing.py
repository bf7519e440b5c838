"""The orders in which a prompt lists a question's options."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from anchorqa.reader.tokens.settings import Prompt

# Options that speak of the others: by their letters, by their place, or all at once.
_BY_LETTER = re.compile(
    r"(?:(?:both|either|neither|only|answers|choices|options|statements|all of) )*"
    r"(?P<letters>\(?[a-z]\)?(?:(?:,|,? (?:and|or|nor|&|\+|but not)) \(?[a-z]\)?)+)(?:[ ,.].*)?"
    r"|(?:.* )?(?:answer|choice|option|same as) (?P<letter>\(?[a-z]\)?)(?:[ ,.].*)?",
    re.IGNORECASE,
)
_BY_PLACE = re.compile(
    r"\b(?:of|all|the|listed|stated|mentioned|given|answers?|choices?|options?) (?:the )?"
    r"(?:above|below|foregoing|preceding|following|previous)\b(?! (?!are|is|answer|choice|option)\w)"
    r"|\b(?:one|two|three|some) of (?:these|them)\b|^(?:the )?(?:first|last) (?:two|three)\W*$",
    re.IGNORECASE,
)
_OF_ALL = re.compile(
    r"(?:all|none|both|neither|either|any|each)"
    r"(?: (?:of )?(?:them|these|the above|(?:the )?(?:other )?(?:answers?|choices?|options?))\b.*"
    r"| (?:is|are) (?:correct|true|right))?\.?",
    re.IGNORECASE,
)
_ONLY_OF_ALL = re.compile(
    r"(?:all|none|both|neither) (?=\w)(?:of ?)?(?:them|these|those|the)?"
    r"(?: ?(?:above|other|answers?|choices?|options?|statements?))*"
    r"(?: ?(?:is|are) (?:correct|true|right))?\.?",
    re.IGNORECASE,
)


def listings(prompt: Prompt, options: Sequence[str]) -> list[list[int]]:
    """The order of the options in each view. "None of these" stays last, and "A and B" keeps all still."""
    given = list(range(len(options)))
    last = [index for index in given if _OF_ALL.fullmatch(options[index])]
    free = [index for index in given if index not in last]
    refers = any(_names_others(options[index], len(options)) for index in free)
    if "{options}" not in prompt.template or refers:
        return [given]
    if prompt.sort:
        free.sort(key=options.__getitem__)
        last.sort(key=options.__getitem__)
    count = min(prompt.rotations, len(free)) or 1
    shifts = (view * len(free) // count for view in range(count))
    return [free[shift:] + free[:shift] + last for shift in shifts]


def speaks_of_all(option: str) -> bool:
    """Whether an option is about all the others, as "None of these" is, and "All of them died" is not."""
    return bool(_ONLY_OF_ALL.fullmatch(option))


def means_all(option: str) -> bool:
    """Whether an option says that all the others are true."""
    return speaks_of_all(option) and option.lower().startswith(("all", "both"))


def _names_others(option: str, count: int) -> bool:
    if _BY_PLACE.search(option):
        return True
    match = _BY_LETTER.fullmatch(option)
    named = re.findall(r"\b[A-Z]\b", (match["letters"] or match["letter"]).upper()) if match else []
    return bool(named) and set(named) <= set(ascii_uppercase[:count])
