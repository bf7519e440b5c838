"""Draws the answered examples that a prompt begins with."""

from pathlib import Path

import numpy as np

from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.questions.schema import Question, with_one_key
from anchorqa.reader.tokens.settings import Format, Shots
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import read_rows

SPARE = 50  # examples that can stand in for those that are the question itself


class ShotPool:
    """Every question gets the same examples, so that a model need read them only once."""

    def __init__(self, settings: Shots, table: Path):
        self.count = settings.count
        self.table = table
        answered = with_one_key(table)
        drawn = np.random.default_rng(settings.seed).permutation(answered)[: self.count + SPARE].tolist()
        by_number = dict(zip(sorted(drawn), read_rows(table, CONTEXTS, only=drawn), strict=True))
        self._rows = [by_number[number] for number in drawn]

    def for_question(self, question: Question) -> list[Context]:
        """An example with the question's own words is passed over, whatever its id and its options."""
        asked = _words(question)
        shots = [row for row in self._rows if _words(row) != asked][: self.count]
        if len(shots) < self.count:
            raise UserError(
                f"{self.table} has {len(shots)} answered questions beside question {question['id']}, and "
                f"prompt.shots asks for {self.count}. Lower it, or name another data set in it."
            )
        return shots


def _words(row: Question) -> list[str]:
    return f"{row['passage'] or ''} {row['question']}".casefold().split()


def pool_for(form: Format, table: Path | None) -> ShotPool | None:
    shots = form.prompt and form.prompt.shots
    return ShotPool(shots, table) if shots and table else None
