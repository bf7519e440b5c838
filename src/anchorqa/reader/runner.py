"""Runs a reader on the hardware at hand, in micro-batches that fit its memory."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from anchorqa.models.device import claim_device, uses_bf16
from anchorqa.reader.base import Reader
from anchorqa.reader.batches import collate
from anchorqa.reader.sequences import Example
from anchorqa.reader.settings import Format
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import TOKENS
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.settings import Hardware

log = logging.getLogger(__name__)

T = TypeVar("T")
# cuBLAS, cuDNN and the CPU's allocator raise a plain RuntimeError.
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED|CPUAllocator")


@dataclass
class Runner:
    reader: Reader
    bf16: bool
    micro_batch: int

    @classmethod
    def load(
        cls,
        folder: Path,
        form: Format,
        precision: str,
        hardware: Hardware,
        threads: int,
        training: bool = True,
    ) -> "Runner":
        if hardware.deterministic:
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True)
        device = claim_device(threads)
        bf16 = uses_bf16(precision, device)
        # By name, so that an edit to one kind of reader leaves the code hash of the others alone.
        kind = getattr(import_module(f"anchorqa.reader.{form.kind}"), f"{form.kind.capitalize()}Reader")
        options = (torch.bfloat16 if bf16 else torch.float32, training) if form.prompt else ()
        reader = kind(folder, form, *options)
        reader.to(device).speed_up(hardware.gradient_checkpointing, hardware.compile)
        # A prompt is shared by the options, and is seldom as long as it may be.
        per_question = form.max_length // 2 if form.prompt and not training else 4 * form.max_length
        return cls(reader, bf16, hardware.micro_batch or max(TOKENS[device.type] // per_question, 1))

    def describe(self) -> dict[str, str]:
        device = self.reader.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        return {"device": name, "precision": "bf16" if self.bf16 else "fp32"}

    def forward(
        self, examples: Sequence[Example], keys: np.ndarray | None = None, with_lm: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """Logits of questions by options, -inf where a question has fewer, and each one's LM loss."""
        reader = self.reader
        batch = collate(examples, reader.tokenizer.pad_token_id or 0, reader.device, reader.pads_left, keys)
        with torch.autocast(reader.device.type, torch.bfloat16, enabled=self.bf16):
            logits, lm_losses = reader(batch, with_lm)
        if lm_losses is not None:
            lm_losses = batch.by_question(lm_losses, torch.nan).nanmean(dim=1)
        return batch.by_question(logits.float(), -torch.inf), lm_losses

    def within_memory(self, work: Callable[[], T]) -> T:
        """Call `work`, and again with half the micro-batch whenever memory runs out."""
        while True:
            try:
                return work()
            except (MemoryError, RuntimeError) as error:
                if not isinstance(error, MemoryError) and not _OUT_OF_MEMORY.search(str(error)):
                    raise
            # Outside the handler, so that its traceback no longer holds the tensors.
            if self.micro_batch == 1:
                raise UserError(
                    "memory ran out on a single question. Set hardware.gradient_checkpointing, "
                    "or lower the reader's max_length."
                )
            self.micro_batch //= 2
            torch.cuda.empty_cache()
            log.warning("Memory ran out. Going on with micro-batches of %d.", self.micro_batch)

    @torch.no_grad()
    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> list[np.ndarray]:
        """The logits of each example's options."""
        self.reader.eval()
        waiting = sorted(range(len(examples)), key=lambda index: examples[index].width)
        scores: dict[int, np.ndarray] = {}
        while waiting:
            logits, _ = self.within_memory(
                lambda: self.forward([examples[i] for i in waiting[-self.micro_batch :]])
            )
            for row in logits.cpu().numpy()[::-1]:
                index = waiting.pop()
                scores[index] = row[: len(examples[index].sequences)]
                if progress:
                    progress.advance(examples[index].tokens)
        return [scores[index] for index in range(len(examples))]
