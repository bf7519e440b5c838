"""One prediction from a question's views: each passage of evidence, or each rotation of the options."""

from collections import Counter

import numpy as np

from anchorqa.reader.predictions import Prediction
from anchorqa.reader.tokens.settings import Prompt


def combined(question: str, scores: np.ndarray, prompt: Prompt | None, counts: Counter[str]) -> Prediction:
    """`scores` has a row for each view. For PMI, the last row is that with no question."""
    if prompt and prompt.normalise == "pmi":
        scores = scores[:-1] - scores[-1]
    by_passage = bool(prompt and prompt.pieces)
    is_rotated = len(scores) > 1 and not by_passage
    # Passage by passage, the probabilities are averaged and not their logarithms (Shi et al. 2023, REPLUG).
    mean = np.logaddexp.reduce(scores) - np.log(len(scores)) if by_passage else scores.mean(axis=0)
    if is_rotated:
        counts["questions rotated"] += 1
        counts["answers that a rotation changes"] += len(set(scores.argmax(axis=1))) > 1
    return {"id": question, "scores": mean.tolist(), "rotations": scores.tolist() if is_rotated else None}
