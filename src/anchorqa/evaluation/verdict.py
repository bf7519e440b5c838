"""Whether an ensemble has an answer to a question, and a confidence in it.

`votes` are the predictions for that question of the members whose voting weight is above zero.
"""

from collections.abc import Sequence

from anchorqa.evaluation.short_answers import exact_match
from anchorqa.reader.predictions import Prediction, as_scores


def why_unanswered(votes: Sequence[Prediction]) -> str | None:
    """None if some member answered. Otherwise the first member's reason."""
    reasons = [vote.get("unanswered") for vote in votes]
    return reasons[0] if all(reasons) else None


def short_answer_of(votes: Sequence[Prediction], weights: Sequence[float]) -> str:
    """The text for which most weight votes. Of those that tie, the earlier member's."""
    texts = [vote.get("text") or "" for vote in votes]

    def weight_for(text: str) -> float:
        return sum(weight * exact_match(other, [text]) for other, weight in zip(texts, weights, strict=True))

    return max(filter(None, texts), key=weight_for, default="")


def has_confidence(votes: Sequence[Prediction]) -> bool:
    """Whether the softmax of the ensemble's scores may be shown as probabilities."""
    return any(not vote.get("unanswered") and not _is_bare(vote) for vote in votes)


def _is_bare(vote: Prediction) -> bool:
    """Predictions that were stored without `is_bare` are known by their scores."""
    scores = vote["scores"]
    return bool(vote.get("is_bare")) or (any(scores) and scores == as_scores(score == 0 for score in scores))
