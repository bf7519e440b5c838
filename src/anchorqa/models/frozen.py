"""Runs a pretrained encoder over many short texts, in batches of like length."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from anchorqa.models.device import claim_device, uses_bf16
from anchorqa.models.loading import load, positions
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import TOKENS

Readout = Callable[[Any, Tensor], Tensor]


class Frozen:
    def __init__(
        self, folder: Path, auto_class: Any, role: str, max_length: int, precision: str, threads: int
    ):
        self.device = claim_device(threads)
        dtype = torch.bfloat16 if uses_bf16(precision, self.device) else torch.float32
        self.tokenizer, model, untrained = load(folder, auto_class, role, dtype)
        # A sentence encoder is often saved without the pooler, which it does not use.
        if lacking := [name for name in untrained if not name.startswith("pooler.")]:
            raise UserError(f"{folder} lacks {lacking[0]}, so it is not {role}. Name a model that is.")
        self.model = model.to(self.device).eval()
        self.max_length = int(min(max_length, positions(model)))

    @torch.no_grad()
    def apply(
        self,
        readout: Readout,
        texts: Sequence[str],
        pairs: Sequence[str] | None = None,
        keep_end: bool = False,
    ) -> np.ndarray:
        """A row for each text: what `readout` makes of the model's output and the attention mask.

        A text that does not fit, or the longer of a pair, loses its end or, with `keep_end`, its start.
        """
        self.tokenizer.truncation_side = "left" if keep_end else "right"
        encoded = self.tokenizer(
            list(texts),
            pairs and list(pairs),
            truncation=True,
            max_length=self.max_length,
            split_special_tokens=True,
        )
        lengths = np.array([len(ids) for ids in encoded["input_ids"]])
        order, rows, first = np.argsort(-lengths, kind="stable"), [], 0
        while first < len(order):
            batch = order[first : first + max(TOKENS[self.device.type] // lengths[order[first]], 1)]
            chosen = {name: [column[index] for index in batch] for name, column in encoded.items()}
            padded = self.tokenizer.pad(chosen, padding_side="right")
            inputs = {name: torch.tensor(value, device=self.device) for name, value in padded.items()}
            rows.append(readout(self.model(**inputs), inputs["attention_mask"]).float().cpu().numpy())
            first += len(batch)
        return np.concatenate(rows)[np.argsort(order)]
