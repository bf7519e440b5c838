"""Control characters that stand in for something while wikitext is rendered.

XML cannot hold them, so no page does.
"""

# Where a template, reference or formula was removed. The punctuation around it is then tidied.
GAP = "\x01"

_MARKUP = "[]{}|<>'=*#:;&_"
_STAND_INS = "\x02\x03\x04\x05\x06\x07\x08\x0e\x0f\x10\x11\x12\x13\x14\x15"
_PROTECT = str.maketrans(_MARKUP, _STAND_INS)
_PAIRS = list(zip(_STAND_INS, _MARKUP, strict=True))

EQUALS = "=".translate(_PROTECT)


def literal(text: str) -> str:
    """Hide the characters of `text` that later steps would read as markup."""
    return text.translate(_PROTECT)


def restore(text: str) -> str:
    """Undo `literal`, keeping every offset."""
    for stand_in, character in _PAIRS:
        if stand_in in text:
            text = text.replace(stand_in, character)
    return text


def single_spaced(text: str) -> str:
    # Each pass halves every run, and most texts need none.
    while "  " in text:
        text = text.replace("  ", " ")
    return text
