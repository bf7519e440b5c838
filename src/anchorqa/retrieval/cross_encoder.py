"""The reranker whose model reads a query and a sentence together."""

from typing import Literal

from anchorqa.retrieval.kinds import RerankerKind
from anchorqa.runtime.settings import MaxLength, Precision, Pretrained, neutral


class CrossEncoder(RerankerKind, Pretrained):
    kind: Literal["cross_encoder"] = neutral("cross_encoder")
    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    max_length: MaxLength = 256
    """Tokens for a query and a sentence together."""
    precision: Precision = "auto"

    @staticmethod
    def worker() -> type:
        from anchorqa.models.encoders import PairScorer

        return PairScorer
