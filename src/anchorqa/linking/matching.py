"""Finds a dictionary's mentions by their words alone. Unlike a parser, it is fast enough for a corpus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from anchorqa.entities.words import words as plain_words
from anchorqa.linking.passages import Passage, Span
from anchorqa.wikipedia.letter_case import letter_case

MAX_WORDS = 16
_WORD = re.compile(r"[^\W_][^\W_\u0300-\u036f]*(?:[\u0300-\u036f]+[^\W_]*)*[+#]*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAPITAL_BEFORE = re.compile(r"[\w,;)] ([A-Z]\w*)[ -]+$")
_CAPITAL_AFTER = re.compile(r"[ -]+[A-Z]")


def match_key(text: str) -> str:
    """The words of a name, without letter case, accents and punctuation. C, C# and C++ stay apart."""
    return " ".join(map(_folded, _WORD.findall(text)))


def is_whole_name(text: str, start: int, end: int) -> bool:
    """Whether the span is capitalised as a name, and is no part of a longer one, as John is of John Smith."""
    opens_with_a_name = " " in text[start:end] and not text[start + 1 : end].islower()
    return (
        (letter_case(text, start, end) in ("capital", "upper") or opens_with_a_name)
        and not _CAPITAL_BEFORE.search(text, max(start - 40, 0), start)
        and not _CAPITAL_AFTER.match(text, end)
    )


class Matcher:
    def __init__(self, mentions: Iterable[str]):
        from gensim.parsing.preprocessing import STOPWORDS  # which takes a second to import

        self._stop_words = STOPWORDS
        self._mentions: dict[str, list[str]] = defaultdict(list)  # by their key
        self._beginnings: set[str] = set()
        for mention in dict.fromkeys(mentions):
            words = match_key(mention).split()
            if len(words) <= MAX_WORDS and len(key := " ".join(words)) > 1 and not key.isdigit():
                self._mentions[key].append(mention)
                self._beginnings.update(" ".join(words[:count]) for count in range(1, len(words)))

    def passage(self, text: str) -> Passage:
        """What the linker takes."""
        context = [word for word in plain_words(text) if word not in self._stop_words]
        return Passage(text, list(self.spans(text)), context)

    def spans(self, text: str) -> Iterator[Span]:
        """From left to right, the longest mentions that do not overlap. A plural finds its singular."""
        tokens = list(_WORD.finditer(text))
        words = [_folded(token[0]) for token in tokens]
        first = 0
        while first < len(words):
            last, forms = self._longest(words, first)
            start, end = tokens[first].start(), tokens[last].end()
            # "Go" and "The Who" are names only where they are written as such.
            if forms and (
                not self._stop_words.issuperset(words[first : last + 1]) or is_whole_name(text, start, end)
            ):
                yield Span(start, end, 0, forms)
                first = last
            first += 1

    def _longest(self, words: list[str], first: int) -> tuple[int, list[str]]:
        longest: tuple[int, list[str]] = (first, [])
        key = ""
        for last in range(first, len(words)):
            key = f"{key} {words[last]}" if key else words[last]
            if forms := self._mentions.get(key) or (
                len(key) > 3 and self._mentions.get(key.removesuffix("s"))
            ):
                longest = (last, forms)
            if key not in self._beginnings:
                break
        return longest


def _folded(word: str) -> str:
    return (word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", word))).lower()
