"""Scores for a question that has several right options."""

import math
from dataclasses import replace
from itertools import permutations

import numpy as np

from anchorqa.questions.schema import ANY_NUMBER, Question
from anchorqa.reader.tokens.conversation import Conversation

MAX_REPLIES = 400
LEAST_SHARE = 0.5  # of the best option's probability, with which another is chosen too


def chosen_options(scores: np.ndarray, choose: int | None) -> np.ndarray:
    """Whether each option is chosen. All that tie are."""
    if choose == ANY_NUMBER:
        return scores >= scores.max() + math.log(LEAST_SHARE)
    is_above_the_last = (scores > scores.min()) | (scores == scores.max())
    return (scores >= np.sort(scores)[-(choose or 1)]) & is_above_the_last


def listed_replies(row: Question) -> list[tuple[int, ...]] | None:
    """The options that each reply names, as "B, E" does. None where single letters are scored."""
    if (choose := row.get("choose")) is None:
        return None
    options = len(row["options"])
    sizes = (
        size
        for size in range(min(choose or 2, options - 1), 1, -1)
        if math.perm(options, size) <= MAX_REPLIES
    )
    return list(permutations(range(options), size)) if (size := next(sizes, None)) else None


def with_listed_replies(view: Conversation, lists: list[tuple[int, ...]]) -> Conversation:
    return replace(view, replies=[", ".join(view.replies[index] for index in named) for named in lists])


def by_option(scores: np.ndarray, lists: list[tuple[int, ...]]) -> np.ndarray:
    """For each view, the log-probability that the reply names each option."""
    options = range(max(map(max, lists)) + 1)
    naming = ([option in named for named in lists] for option in options)
    return np.stack([np.logaddexp.reduce(scores[:, is_named], axis=1) for is_named in naming], axis=1)
