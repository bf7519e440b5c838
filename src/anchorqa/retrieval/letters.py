"""Keeps what an analyser drops: the letters of "vitamin A" and "type I", and the signs of C++ and −39."""

import re

# Full-width letters, which no analyser drops.
NAMING_A = "\uff21"
NAMING_I = "\uff29"

_WORD_STARTS = r"(?<![\w.'’])"
_STANDS_ALONE = r"(?=$|[,;)?+-]|\.(?!\w)| (?:and|or|is|has)\b)"
# An article has a noun after it, and within a sentence it is a capital only in a title: "How A Magnet Works".
_A = re.compile(rf"{_WORD_STARTS}A{_STANDS_ALONE}|(?<=\w[ -])A\b(?![.'’]\w| [A-Z])")
_I = re.compile(rf"{_WORD_STARTS}I{_STANDS_ALONE}|\b((?i:type|class|group|stage|phase|war) )I\b(?![.'’]\w)")
_SIGNS = re.compile(
    r"[-−–](?<![^\s(\[=<>:,;^][-−–])(?=\.?\d)"
    r"|(?:[+#](?:(?<=\b[A-Za-z].)|(?<=\b[A-Z][A-Za-z\d].)|(?<=\b[A-Z][a-z]\d.)"
    r"|(?<=[A-Z][A-Z\d]\+)|(?<=\^\d.))\+?"
    r"|[-−](?:(?<=\^\d.)|(?<=\b[A-Z].)|(?<=\b[A-Z][A-Za-z\d].)))(?![^\s.,;:?!)]|\.\w)"
)
_SPELT = {"+": "plus", "#": "sharp"}


def with_naming_a(text: str) -> str:
    return _A.sub(NAMING_A, text) if "A" in text else text


def with_naming_letters(text: str) -> str:
    return with_naming_a(_I.sub(rf"\1{NAMING_I}", text) if "I" in text else text)


def with_spelt_signs(text: str) -> str:
    """A sign before a number, or after a symbol such as C, Na or Fe2, becomes a part of its word."""
    return _SIGNS.sub(lambda match: "".join(_SPELT.get(sign, "minus") for sign in match[0]), text)
