"""The reader that asks how surely an option's evidence entails the question with that option."""

from typing import ClassVar, Literal

from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.reader.tokens.settings import Order
from anchorqa.runtime.kind import Values


class Nli(Trainable):
    kind: Literal["nli"] = "nli"
    order: Order = "d|qo"
    """Of document, question and option. `|` ends the premise."""

    network = "anchorqa.reader.local.nli:NliNetwork"
    defaults: ClassVar[Values] = {"first_stage": None, "epochs": 0, "max_length": 256, "order": "d|qo"}
