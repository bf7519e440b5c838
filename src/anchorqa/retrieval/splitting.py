"""Splits English prose into sentences by its punctuation: a parser would take days over a whole wiki."""

import re
from collections.abc import Iterator

_END = re.compile(r"""[.!?]["'”’)\]]{0,3}(\s+)(?=["'“‘(\[]?(\w))""")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w°])[A-Z]|\b(?:[A-Za-z]\.[A-Za-z]|Dr|Mrs?|Ms|Prof|St|Mt|Jr|Sr|Gen|Figs?|Eq|No|vs|ca?|cf|al|approx))\.$"
)
# A single capital ends a sentence in "vitamin C. It", and is an initial in "J. Dalton".
_OPENER = re.compile(r"(?:The|This|These|That|It|They|In|A|An|When|If)\s")


def split_sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(paragraph):
        stop = end.start(1)
        is_abbreviation = _ABBREVIATION.search(paragraph, max(stop - 8, 0), stop)
        if not end[2].islower() and (not is_abbreviation or _OPENER.match(paragraph, end.end())):
            yield paragraph[start:stop].strip()
            start = end.end()
    if rest := paragraph[start:].strip():
        yield rest
