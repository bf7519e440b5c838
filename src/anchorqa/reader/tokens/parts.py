"""Divides a text that is too long for a reader into parts, and ranks them for a question."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache

from anchorqa.contexts.relevance import stems, weight_by_rarity
from anchorqa.contexts.schema import Passage, quotation
from anchorqa.questions.schema import Question
from anchorqa.retrieval import passages
from anchorqa.retrieval.splitting import split_sentences

PART_WORDS = 30  # short sentences are joined up to this length
LONGEST_PART = 400  # characters. A longer sentence is cut between words


class Part(Passage):
    is_part: bool


def parts_of(passage: Passage) -> list[Part]:
    """Each part keeps the passage's headings, its document and its section."""
    context = passage["text"][: passage.get("quote_start") or 0]
    return [{**passage, "text": context + text, "is_part": True} for text in _split(quotation(passage))]


@lru_cache(maxsize=1000)
def _split(text: str) -> list[str]:
    sentences = split_sentences(" ".join(text.split()))
    short = (line for it in sentences for line in textwrap.wrap(it, LONGEST_PART, break_on_hyphens=False))
    return [run.quote for run in passages.passages((passages.Excerpt("", it) for it in short), PART_WORDS)]


def best_first(parts: Sequence[Passage], row: Question) -> list[Passage]:
    """By the word stems that a part shares with the question and its options. Rare stems count most."""
    asked = stems(row["question"]).union(*map(stems, row["options"]))
    weight = weight_by_rarity([part["text"] for part in parts])
    return sorted(parts, key=lambda part: weight(stems(part["text"]) & asked), reverse=True)
