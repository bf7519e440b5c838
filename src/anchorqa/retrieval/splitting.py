"""Splits English prose into sentences by its punctuation: a parser would take days over a whole wiki."""

import re
import textwrap
from collections.abc import Iterator

LONGEST_SENTENCE = 2000  # characters
_PART_LENGTH = 400  # of a longer one

_END = re.compile(r"""[.!?]["'”’)\]]{0,3}(\s+)(?=["'“‘(\[]?(\w))""")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w°/])[A-Z]|\b(?:[A-Za-z]\.[A-Za-z]|Dr|Mrs?|Ms|Prof|St|Mt|Jr|Sr|Gen|Figs?|Eq|No|vs|ca?|cf|al|approx))\.$"
)
# A single capital ends a sentence in "vitamin C. It", and is an initial in "J. Dalton".
_OPENER = re.compile(r"(?:The|This|These|That|It|They|In|A|An|When|If)\s")
# After a number it is a unit, as in "373 K. Ice", unless the number is a year, as in "1803 J. Dalton".
_UNIT = re.compile(r"\d(?<!\b1[5-9]\d\d)(?<!\b20[0-2]\d)\s[A-Z]\.$|\d\sK\.$")


def split_sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(paragraph):
        stop = end.start(1)
        near = max(stop - 8, 0)
        is_abbreviation = _ABBREVIATION.search(paragraph, near, stop) and not _UNIT.search(
            paragraph, near, stop
        )
        if not end[2].islower() and (not is_abbreviation or _OPENER.match(paragraph, end.end())):
            yield paragraph[start:stop].strip()
            start = end.end()
    if rest := paragraph[start:].strip():
        yield rest


def short_sentences(paragraph: str) -> Iterator[str]:
    """Like `split_sentences`, but a run of text without any stop is cut between words."""
    for sentence in split_sentences(paragraph):
        if len(sentence) > LONGEST_SENTENCE:
            yield from textwrap.wrap(sentence, _PART_LENGTH, expand_tabs=False, replace_whitespace=False)
        else:
            yield sentence
