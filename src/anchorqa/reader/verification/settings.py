"""The config's `verifier`, and its record in a recipe."""

from typing import Self

from anchorqa import paths
from anchorqa.runtime.settings import Pretrained, Section
from anchorqa.runtime.steps import Record

# The least support of an option under `verify_options`. Either error gives a wrong answer there, so it is
# lower than a citation's.
OPTIONS_THRESHOLD = -0.5


class Ranker(Pretrained):
    """A cross-encoder, which finds the sentences that bear on a claim."""

    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"


class Entailment(Pretrained):
    """An NLI model with the labels entailment, neutral and contradiction."""

    model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class Verifying(Section):
    ranker: Ranker = Ranker()
    nli: Entailment = Entailment()
    ask_reader: bool = True
    """Also asks the reader, if it is a chat model, wherever the other two leave a doubt."""
    threshold: float = 0.5
    """The least support, in log odds, of a citation."""


class VerifierStep(Record):
    ranker: str  # its folder
    nli: str
    ask_reader: bool
    threshold: float

    @classmethod
    def of(cls, settings: Verifying) -> Self:
        ranker, nli = (paths.model(it.model, it.revision) for it in (settings.ranker, settings.nli))
        return cls(ranker=ranker, nli=nli, ask_reader=settings.ask_reader, threshold=settings.threshold)

    @property
    def models(self) -> list[str]:
        return [self.ranker, self.nli]
