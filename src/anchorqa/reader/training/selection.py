"""Chooses the questions to train on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.questions.schema import with_one_key
from anchorqa.reader.settings import Mix
from anchorqa.runtime.tables import read_rows


def choose(count: int, drop: float, limit: int | None, seed: int) -> np.ndarray:
    """The indices that remain, in order, after dropping a share of `count` and keeping at most `limit`."""
    remaining = count - round(drop * count)
    return np.sort(np.random.default_rng(seed).permutation(count)[:remaining][:limit])


def answered_rows(path: Path, drop: float, limit: int | None, seed: int) -> Iterator[Context]:
    """A seeded choice of the questions with one right option, from any table with the question columns."""
    answered = with_one_key(path)
    return read_rows(path, CONTEXTS, only=answered[choose(len(answered), drop, limit, seed)])


def mixed(rows: Sequence[Context], mix: Mix, seed: int) -> Iterator[Context]:
    """`rows`, some with another question's evidence and some with none, so that a reader learns doubt."""
    random = np.random.default_rng([seed, len(rows)])
    for number, row in enumerate(rows):
        draw = random.random()
        options = range(len(row["options"]))
        if draw < mix.absent:
            yield {**row, "evidence": [[] for _ in options]}
        elif draw < mix.absent + mix.irrelevant and len(rows) > 1:
            other = rows[(number + int(random.integers(1, len(rows)))) % len(rows)]["evidence"]
            yield {**row, "evidence": [other[option % len(other)] for option in options]}
        else:
            yield row
