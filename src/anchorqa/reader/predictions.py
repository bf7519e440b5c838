"""What every kind of member writes: a score for each option."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from anchorqa.contexts.schema import Passage
from anchorqa.runtime.tables import Float32, declare_rows


class Prediction(TypedDict):
    id: str
    scores: list[Float32]
    # For each option, where the member reads tokens.
    tokens_read: NotRequired[list[int]]
    tokens_cut: NotRequired[list[int]]
    # The scores under each rotation of the options, where `scores` is their mean.
    rotations: NotRequired[list[list[Float32]] | None]
    # For each option, where the member finds its own evidence, as BM25 does.
    evidence: NotRequired[list[list[Passage]] | None]
    # What the model wrote, with its thoughts, where it answers in words.
    reply: NotRequired[str | None]
    # Why the member gave no answer, such as "refused by a content filter". All its scores are then 0.
    unanswered: NotRequired[str | None]
    # The member named an option and gave no probabilities, so its scores say nothing of its confidence.
    is_bare: NotRequired[bool | None]
    # The short answer to a question without options.
    text: NotRequired[str | None]


PREDICTIONS = declare_rows(1, Prediction)

ALIKE_OPTIONS = "questions with options that the model cannot tell apart"

# What a table of a server's predictions counts.
SERVED_BY = "replies of the model "  # and its name
BY_LISTED_LETTERS = "prompts scored by the letters' probabilities"
BY_GENERATED_LETTER = "prompts scored by the generated letter"
BY_LIKELIHOOD = "prompts scored by likelihood"
MISSING_LETTERS = "letters missing from the server's list"
NO_LETTER = "replies that name no option"

# How requests were changed for a server that refused them.
WITH_FEWER_LISTED = "prompts sent with top_logprobs 5, since the server refused 20"
WITHOUT_LOGPROBS = "prompts sent without logprobs, which the server refused"
WITHOUT_TEMPERATURE = "prompts sent without temperature 0, which the server refused"
WITH_OTHER_LIMIT = "prompts sent with max_completion_tokens, since the server refused max_tokens"
WITHOUT_LIMIT = "prompts sent with no limit on the reply, since the server refused ours"
# A result prints each of these under its own name, where it is above zero.
REPORTED_COUNTS = (WITH_FEWER_LISTED, WITHOUT_LOGPROBS, WITHOUT_TEMPERATURE, WITH_OTHER_LIMIT, WITHOUT_LIMIT)

# The reasons in `Prediction.unanswered`.
CUT_SHORT = "the reply was cut short"
FILTERED = "refused by a content filter"
TOO_LONG = "the options are longer than the model reads"
NO_TEXT = "no short answer was written"
NO_VERDICT = "the reply names no option"


def as_scores(is_chosen: Iterable[bool]) -> list[float]:
    """For a prediction that `is_bare`. The gap is a vote and no confidence. With none chosen, all tie."""
    return [0.0 if chosen else -5.0 for chosen in is_chosen]
