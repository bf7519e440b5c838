"""The prediction for a question without options, from what a model wrote."""

import re

from anchorqa.reader.predictions import NO_TEXT, Prediction
from anchorqa.reader.verdict import without_thoughts

_STATED = re.compile(r"(?i)\banswer[*_]*:[*_\s]*")


def short_answer(question: str, reply: str) -> Prediction:
    """It is the first line, or the line after the last "Answer:"."""
    line = _STATED.split(without_thoughts(reply))[-1].strip().partition("\n")[0].strip("*`, ")
    # An abbreviation, such as U.S., keeps its last full stop.
    text = line if re.search(r"\b\w\.\w\.$", line) else line.removesuffix(".").strip("*` ")
    unanswered = None if text else NO_TEXT
    return {"id": question, "scores": [0.0], "text": text or None, "is_bare": True, "unanswered": unanswered}
