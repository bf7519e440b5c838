"""The tokenisation that word vectors are trained and looked up with."""

import re

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """The runs of letters and digits in `text`, in lower case."""
    return _WORD.findall(text.lower())
