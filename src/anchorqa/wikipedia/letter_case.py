"""The letter case of a phrase, as far as it tells "aids" from "AIDS" and "turkey" from "Turkey"."""

from typing import Literal

LetterCase = Literal["lower", "capital", "upper"]
_BEFORE_A_SENTENCE = ("", ".", "?", "!", ":", "\n")


def letter_case(text: str, start: int, end: int) -> LetterCase | None:
    """That of `text[start:end]`. A capital that opens a sentence or a line says nothing, and gives None."""
    phrase = text[start:end]
    if len(phrase) > 1 and phrase.removesuffix("s").isupper():
        return "upper"
    if phrase[:1].islower():
        return "lower"
    before = text[max(start - 4, 0) : start].rstrip(" \"'“‘(")
    return "capital" if phrase[:1].isupper() and before[-1:] not in _BEFORE_A_SENTENCE else None
