"""Recognises a run that stayed at chance, as BERT-large on small data sets sometimes does."""

import math
from collections.abc import Sequence

from anchorqa.runtime.tables import Row


def has_collapsed(history: Sequence[Row], dev_options: Sequence[int]) -> bool:
    """Whether neither the loss nor the dev accuracy at the end of `history` is better than guessing.

    The loss is that of the last tenth of the steps, and must lie 1% under ln(options). Dev accuracy must
    lie three standard errors over chance. `dev_options` holds each dev question's number of options.
    """
    last = history[-math.ceil(len(history) / 10) :]
    if sum(row["loss"] for row in last) < 0.99 * sum(row["chance_loss"] for row in last):
        return False
    if not dev_options:
        return True
    expected = sum(1 / count for count in dev_options)
    error = math.sqrt(sum((count - 1) / count**2 for count in dev_options))
    return history[-1]["dev_accuracy"] * len(dev_options) < expected + 3 * error
