"""The GPT reader of Sun et al. (2018), with highlighting and a language-model loss."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, model_validator

from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.reader.tokens.settings import Order


class Gpt(Trainable):
    kind: Literal["gpt"] = "gpt"
    order: Order = "d|qo"
    """Of document, question and option. `|` is the delimiter."""
    highlight: bool = False
    """Marks the document's tokens that are content words of the question or the option."""
    lm_weight: NonNegativeFloat = 0.0
    """The weight of the language-model loss."""

    network = "anchorqa.reader.local.gpt:GptNetwork"
    gives_logits = True

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.highlight and self.mix:
            raise ValueError(
                "highlights are made for a question's own evidence, so mix cannot apply. Remove one"
            )
        if self.order.endswith("|"):
            raise ValueError("a GPT reader's order needs its delimiter | between two parts, as in 'dq|o'")
        return self
