"""Tells by its form whether a question compares things."""

import re

from anchorqa.questions.schema import Question

_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had)"
_COMPARING = re.compile(
    # An alternative question: "Which is older, A or B?", "Was A or B first?", "Between A and B, which …?"
    rf"[,:]\s[^?]*\sor\s[^?]*\?|^{_AUXILIARY}\s[^?]*\sor\s"
    r"|^(?:between|of|out of)\s[^?]*\sand\s[^?]*,\s(?:which|who)\b"
    # A yes-no question about two things: "Are A and B in the same country?"
    rf"|^{_AUXILIARY}\s[^?]*\s(?:and|than|same|both)\s",
    re.IGNORECASE,
)
LONGEST = 400  # characters at its end that are looked at


def is_comparison(row: Question) -> bool:
    """Its alternatives must be what it offers: a list of other options makes "A or B" a mere part of it."""
    asked = row["question"][-LONGEST:]
    is_named = [option.casefold().rstrip(".") in f"{asked.casefold()} yes no" for option in row["options"]]
    is_among_them = sum(is_named) >= min(len(is_named), 2)
    return is_among_them and bool(_COMPARING.search(asked))
