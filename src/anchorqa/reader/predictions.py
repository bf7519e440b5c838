"""What every kind of member writes: a score for each option."""

from typing import NotRequired, TypedDict

from anchorqa.runtime.tables import Float32, declare_rows


class Prediction(TypedDict):
    id: str
    scores: list[Float32]
    # For each option, where the member reads tokens.
    tokens_read: NotRequired[list[int]]
    tokens_cut: NotRequired[list[int]]
    # The scores under each rotation of the options, where `scores` is their mean.
    rotations: NotRequired[list[list[Float32]] | None]


PREDICTIONS = declare_rows(1, Prediction)
