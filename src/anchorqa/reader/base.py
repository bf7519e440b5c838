"""What every kind of reader does: score each option's sequence, load and save."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from anchorqa.reader.batches import Batch
from anchorqa.reader.layout import Format
from anchorqa.runtime.errors import UserError


class Reader(nn.Module):
    """`untrained` names the weights that the model's folder lacked, and that were drawn at random."""

    def __init__(self, folder: Path, auto_class: Any, form: Format):
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safe = {"local_files_only": True, "trust_remote_code": False}
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safe)
            self.model, report = auto_class.from_pretrained(
                folder,
                dtype=torch.float32,
                use_safetensors=True,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                **safe,
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"{folder} does not open as a reader of kind '{form.kind}': {str(error).splitlines()[0]} "
                f"Check the reader's 'kind' and 'model'; weights must be safetensors."
            ) from None
        self.untrained = sorted([*report["missing_keys"], *(entry[0] for entry in report["mismatched_keys"])])
        self.form = form
        self.pads_left = False
        if form.max_length > (limit := _positions(self.model)):
            raise UserError(
                f"{folder} reads at most {limit} tokens. Lower max_length from {form.max_length}."
            )

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, batch: Batch, with_lm: bool = False) -> tuple[Tensor, Tensor | None]:
        """A logit for each row of the batch and, if asked for, its language-model loss."""
        raise NotImplementedError

    def speed_up(self, checkpointing: bool, compiled: bool) -> None:
        if checkpointing and self.model.supports_gradient_checkpointing:
            self.model.gradient_checkpointing_enable()
        if compiled:
            self.model.base_model.compile(dynamic=True)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def score_in_full_precision(head: nn.Linear) -> None:
    """Keep `head` out of autocast: logits with 8 bits of precision would often tie."""

    def again(_: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        with torch.autocast(output.device.type, enabled=False):
            return nn.functional.linear(inputs[0].float(), head.weight, head.bias)

    head.register_forward_hook(again)


def _positions(model: Any) -> float:
    limit = getattr(model.config, "max_position_embeddings", None) or -1
    # RoBERTa's positions start after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    skipped = getattr(table, "padding_idx", None)
    return float("inf") if limit < 0 else limit - (0 if skipped is None else skipped + 1)
