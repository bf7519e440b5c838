"""Tells by a question's first words what type of answer it expects, such as a place or a country."""

import re

_FUNCTION_WORDS = "the|are|were|did|have|had|can|could|will|would|should|must|best|most|other|one|two"
# A word that ends in -s or -ed may be a verb, as in "What causes rust?".
_NOUN = rf"(?!(?:{_FUNCTION_WORDS})\b)[a-z]{{3,}}\b(?<!s)(?<!ed)(?!['’-])"
_NAMED = re.compile(rf"(?i:(?:(?:in|on|at) )?(?:what|which)) ({_NOUN})")
_IMPLIED = {r"where\b": "place", r"who\b": "person", r"when (?:did|was|were)\b": "date"}


def answer_type(question: str) -> str | None:
    """Of its last sentence."""
    asked = re.split(r"(?<=[a-z]{2}[.?:])\s+(?=[A-Z])", question.strip())[-1]
    if named := _NAMED.match(asked):
        return named[1]
    return next((name for start, name in _IMPLIED.items() if re.match(start, asked, re.IGNORECASE)), None)
