"""Runs a network on the hardware at hand, in micro-batches that fit its memory."""

import logging
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from anchorqa.models.device import claim_device, has_int8, move, uses_bf16
from anchorqa.reader.local.batches import collate
from anchorqa.reader.local.lora import base_of
from anchorqa.reader.local.memory import cpu_pass_tokens
from anchorqa.reader.local.network import Network
from anchorqa.reader.local.packing import packed_length
from anchorqa.reader.tokens.sequences import Example, common_length
from anchorqa.reader.tokens.settings import Format
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import TOKENS, return_freed_memory
from anchorqa.runtime.kind import built_in
from anchorqa.runtime.settings import Hardware

log = logging.getLogger(__name__)

RETURN_MEMORY_AFTER = 15  # seconds, and not after every pass, since the next pass must fault it in again
T = TypeVar("T")
# cuBLAS, cuDNN and the CPU's allocator raise a plain RuntimeError.
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED|CPUAllocator")
_SHORT_PROMPT = 16  # tokens
_GPU_RESERVE = 1.15  # times the weights, for the activations of a small pass


def _gpu_bytes(folder: Path) -> int:
    return int(_GPU_RESERVE * sum(file.stat().st_size for file in base_of(folder).glob("*.safetensors")))


@dataclass
class Runner:
    network: Network
    bf16: bool
    micro_batch: int
    pass_tokens: int | None = None  # in scoring, the most tokens of a micro-batch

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
        device = claim_device(threads, 0 if training else _gpu_bytes(folder))
        # Where the hardware or training rules out int8, the machine chooses.
        in_int8 = precision == "int8" and has_int8(device) and bool(form.prompt) and not training
        bf16 = not in_int8 and uses_bf16("auto" if precision == "int8" else precision, device)
        # By name, so that an edit to one kind of network leaves the code hash of the others alone.
        module, _, name = getattr(built_in("reader", form.kind), "network", "").partition(":")
        kind = getattr(import_module(module), name)
        network = kind(folder, form, *((device, bf16, training) if form.prompt else ()))
        if network.device != device:
            move(network, device, folder)
        if in_int8:
            network.use_int8()
        network.speed_up(hardware.gradient_checkpointing, hardware.compile and not in_int8)
        return cls.of(network, bf16, hardware, training)

    @classmethod
    def of(cls, network: Network, bf16: bool, hardware: Hardware, training: bool) -> "Runner":
        form = network.form
        if hardware.micro_batch:
            return cls(network, bf16, hardware.micro_batch)
        tokens = TOKENS[network.device.type]
        if training or not form.prompt:
            return cls(network, bf16, max(tokens // (4 * form.max_length), 1))
        if network.device.type == "cpu":
            tokens = cpu_pass_tokens(network.size)
        return cls(network, bf16, max(tokens // _SHORT_PROMPT, 1), tokens)

    def describe(self) -> dict[str, str]:
        device = self.network.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        return {"device": name, "precision": "bf16" if self.bf16 else "fp32"}

    def forward(
        self,
        examples: Sequence[Example],
        keys: np.ndarray | None = None,
        with_lm: bool = False,
        preamble: int = 0,
    ) -> tuple[Tensor, Tensor | None]:
        """Logits of questions by options, -inf where a question has fewer, and each one's LM loss."""
        network = self.network
        pad = network.tokenizer.pad_token_id or 0
        batch = collate(examples, pad, network.device, network.pads_left, keys, preamble)
        with torch.autocast(network.device.type, torch.bfloat16, enabled=self.bf16):
            logits, lm_losses = network(batch, with_lm)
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
            self.pass_tokens = self.pass_tokens and self.pass_tokens // 2
            torch.cuda.empty_cache()
            log.warning("Memory ran out. Going on with micro-batches of %d.", self.micro_batch)

    def score(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """The logits of each example's options."""
        scores = {index: row for finished in self.passes(examples) for index, row in finished.items()}
        return [scores[index] for index in range(len(examples))]

    def passes(
        self, examples: Sequence[Example], done: Container[int] = ()
    ) -> Iterator[dict[int, np.ndarray]]:
        """The logits that each pass gives, by the example's index.

        With the examples of the first passes as `done`, the other passes are just what they would have been.
        """
        self.network.eval()
        returned_at = time.monotonic()
        for preamble, indices in self._by_preamble(examples):
            widths = {
                index: self._width(examples[index]) - preamble for index in indices if index not in done
            }
            waiting = sorted(widths, key=widths.__getitem__)
            while waiting:
                rows = self.within_memory(
                    partial(self._pass, examples, waiting, widths[waiting[-1]], preamble)
                )
                yield {index: row[: len(examples[index].sequences)] for index, row in rows.items()}
                del waiting[-len(rows) :]
                if time.monotonic() - returned_at >= RETURN_MEMORY_AFTER:
                    return_freed_memory()
                    returned_at = time.monotonic()

    def _by_preamble(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[int]]]:
        """Groups of examples, each with the number of first tokens that are computed once for all."""
        groups = defaultdict(list)
        for index, example in enumerate(examples):
            shares = self.network.shares_text(example.length)
            groups[example.sequences[0].ids[: example.preamble].tobytes() if shares else None].append(index)
        for start, indices in groups.items():
            if start is None:
                yield 0, indices
            elif len(indices) == 1:  # its preamble may be kept from the call before
                yield examples[indices[0]].preamble, indices
            else:
                prompts = (examples[i].sequences[0].ids[: examples[i].shared - 1] for i in indices)
                yield common_length(*prompts), indices

    def tokens_of(self, example: Example) -> int:
        """Those that are computed for this example alone, as far as that can be told without the others."""
        shares = self.network.shares_text(example.length)
        return packed_length(example) - example.preamble if shares else example.tokens

    def _width(self, example: Example) -> int:
        return packed_length(example) if self.network.shares_text(example.length) else example.width

    @torch.no_grad()
    def _pass(
        self, examples: Sequence[Example], waiting: list[int], width: int, preamble: int
    ) -> dict[int, np.ndarray]:
        """Score as many as fit of the last, and widest, examples that are waiting."""
        size = self.micro_batch
        if self.pass_tokens is not None:
            size = min(size, max(self.pass_tokens // width, 1))
        chosen = waiting[-size:]
        logits, _ = self.forward([examples[index] for index in chosen], preamble=preamble)
        return dict(zip(chosen, logits.cpu().numpy(), strict=True))
