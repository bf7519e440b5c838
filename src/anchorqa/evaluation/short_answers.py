"""Exact match and F1 of a short answer, as SQuAD defines them (Rajpurkar et al. 2016)."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def normalised(text: str) -> list[str]:
    """Its words, without letter case, punctuation and articles."""
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def exact_match(text: str, accepted: Sequence[str]) -> float:
    return float(bool(text) and any(normalised(text) == normalised(key) for key in accepted))


def f1(text: str, accepted: Sequence[str]) -> float:
    """With the accepted answer that it is nearest to."""
    words = normalised(text)
    shares = (
        2 * (Counter(words) & Counter(key)).total() / max(len(words) + len(key), 1)
        for key in map(normalised, accepted)
    )
    return max([exact_match(text, accepted), *shares])
