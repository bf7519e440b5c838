"""Tells by their words which sentences bear on a question."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from anchorqa.questions.schema import Question
from anchorqa.retrieval.letters import with_naming_letters, with_spelt_signs
from anchorqa.retrieval.splitting import split_sentences


class Excerpt(NamedTuple):
    text: str
    use: float  # the score of its best sentence


@lru_cache(maxsize=100_000)
def stems(text: str) -> frozenset[str]:
    """Those of the words that are no stop words."""
    # gensim takes a second to import, which contexts without abstracts need not wait for.
    from gensim.parsing.preprocessing import STOPWORDS

    words = re.findall(r"\w+", with_naming_letters(with_spelt_signs(text)).lower())
    return frozenset(_stem(word) for word in words if word not in STOPWORDS)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    from gensim.parsing.porter import PorterStemmer

    return PorterStemmer().stem(word)


def weight_by_rarity(texts: Sequence[str]) -> Callable[[frozenset[str]], float]:
    """A function that weighs a set of these texts' stems. A stem counts less the more of them have it."""
    frequency = Counter(stem for text in texts for stem in stems(text))
    return lambda shared: math.fsum(math.log(1 + len(texts) / frequency[stem]) for stem in shared)


def by_shared_words(texts: Sequence[str], row: Question) -> list[str]:
    """First come the texts that share most with the question and one option. Rare stems count most."""
    weight = weight_by_rarity(texts)
    claims = [stems(row["question"]) | stems(option) for option in row["options"]]
    return sorted(texts, key=lambda text: -max(weight(stems(text) & claim) for claim in claims))


def excerpts(
    abstracts: Mapping[str, str], question: str, option: str, limit: int | None
) -> dict[str, Excerpt]:
    """Each abstract cut to its best `limit` sentences, which keep their order.

    A shared word weighs less the more of these sentences have it, as an article's own name does. A sentence
    counts double if it joins the question to the option.
    """
    split = {
        title: [sentence for paragraph in text.split("\n") for sentence in split_sentences(paragraph)]
        for title, text in abstracts.items()
    }
    weight = weight_by_rarity([sentence for sentences in split.values() for sentence in sentences])

    def score(sentence: str) -> float:
        asked = weight(stems(sentence) & stems(question))
        offered = weight(stems(sentence) & (stems(option) - stems(question)))
        return (asked + offered) * (2 if asked and offered else 1)

    by_title = {}
    for title, sentences in split.items():
        scores = [score(sentence) for sentence in sentences]
        best = sorted(range(len(sentences)), key=lambda index: -scores[index])[:limit]
        text = abstracts[title] if limit is None else " ".join(sentences[index] for index in sorted(best))
        by_title[title] = Excerpt(text, max(scores, default=0.0))
    return by_title
