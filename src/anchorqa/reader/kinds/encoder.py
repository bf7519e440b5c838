"""The paper's reader: an encoder with a multiple-choice head."""

from typing import Literal

from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.reader.tokens.settings import Order


class Encoder(Trainable):
    kind: Literal["encoder"] = "encoder"
    order: Order = "d|qo"
    """Of document, question and option. `|` ends the first segment."""

    network = "anchorqa.reader.local.encoder:EncoderNetwork"
    gives_logits = True
