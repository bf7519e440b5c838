"""Lets a model write its reasoning or a short answer, always taking its likeliest token."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig, StoppingCriteria

from anchorqa.models.device import uses_bf16
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.local.saving import SavedWork
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.sequences import Example
from anchorqa.reader.tokens.tokenising import ConversationTokenizer
from anchorqa.reader.verdict import verdict_place
from anchorqa.runtime.hardware import return_freed_memory
from anchorqa.runtime.progress import Progress

SAVE_SECONDS = 60
# The most tokens of prompts and replies in one batch. Their keys and values are all kept.
BATCH_TOKENS = {"cpu": 8192, "cuda": 131072}
PASS_TOKENS = 1024


@dataclass(frozen=True)
class Reply:
    text: str
    is_whole: bool  # the model ended it before the limit did


def at_verdicts(
    tokenizer: ConversationTokenizer, views: Sequence[Conversation], replies: Sequence[Reply]
) -> list[Example]:
    """For each view whose reply is whole and names an option, all the letters in the place of that one."""
    examples = []
    for view, reply in zip(views, replies, strict=True):
        if reply.is_whole and (place := verdict_place(reply.text, view.replies)) is not None:
            if reply.text[place].islower():
                view = replace(view, replies=[letter.lower() for letter in view.replies])
            examples.append(tokenizer.example(view, written=reply.text[:place]))
    return examples


class Writer:
    """`saved` holds the tokens of each reply so far, so that a stopped job goes on in the middle of one."""

    def __init__(
        self,
        runner: Runner,
        prompts: Sequence[list[int]],
        limit: int,
        saved: SavedWork,
        label: str | None,
        stops: str = "",
    ):
        self.runner = runner
        self.model = runner.network.model
        self.tokenizer = runner.network.tokenizer
        self.prompts = prompts
        self.limit = limit
        self.saved = saved
        self.stops = stops  # characters at which a reply ends
        self.progress = Progress(label, "tokens")
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        # The model's own settings may sample, and the same question would get another answer each time.
        inner = self.model.get_base_model() if hasattr(self.model, "peft_config") else self.model
        start = getattr(inner.config, "decoder_start_token_id", None) or self.tokenizer.pad_token_id
        inner.generation_config = GenerationConfig(
            eos_token_id=sorted(self.ends), pad_token_id=0, decoder_start_token_id=start
        )

    def replies(self) -> list[Reply]:
        everything = range(len(self.prompts))
        waiting = [index for index in everything if not self.is_finished(self._written(index))]
        waiting.sort(key=lambda index: len(self.prompts[index]))
        while waiting:
            count = self.runner.within_memory(lambda: self._write_longest(waiting))
            del waiting[-count:]
            gc.collect()  # or the keys and values of several batches pile up
            return_freed_memory()
        return [self._reply(self._written(index)) for index in everything]

    def _write_longest(self, waiting: list[int]) -> int:
        """Finish as many as fit of the last replies that are waiting, and return their number."""
        device = self.runner.network.device
        fitting = BATCH_TOKENS[device.type] // (len(self.prompts[waiting[-1]]) + self.limit)
        batch = waiting[-max(min(fitting, self.runner.micro_batch), 1) :]
        if self.model.config.is_encoder_decoder:  # its reply is no part of its input, so it starts again
            self.saved.values.update({index: [] for index in batch})
        starts = [self.prompts[index] + self._written(index) for index in batch]
        width = max(map(len, starts))
        ids = torch.tensor([[-1] * (width - len(start)) + start for start in starts], device=device)
        watch = _Watch(
            self, {index: list(self._written(index)) for index in batch}, f"{len(waiting)} replies to write"
        )
        self.runner.network.eval()
        # Keys and values are then not copied at each token, and a batch's prompts are read in small passes.
        lean = {"cache_implementation": "static", "prefill_chunk_size": max(PASS_TOKENS // len(batch), 1)}
        is_lean = device.type == "cpu" and self.runner.network.shares_text(width + self.limit)
        with (
            torch.autocast(device.type, torch.bfloat16, enabled=self.runner.bf16),
            _quick_head(self.model, device),
        ):
            self.model.generate(
                input_ids=ids.clamp(min=0),
                attention_mask=(ids >= 0).long(),
                max_new_tokens=self.limit - min(map(len, watch.written.values())),
                do_sample=False,
                use_cache=True,
                stopping_criteria=[watch],
                **(lean if is_lean else {}),
            )
        vars(self.model).pop("_cache", None)  # which transformers would keep for the next call
        self.saved.add(watch.written)
        return len(batch)

    def _written(self, index: int) -> list[int]:
        return self.saved.values.get(index, [])

    def is_finished(self, ids: list[int]) -> bool:
        has_stopped = bool(self.stops) and not set(self.stops).isdisjoint(self.tokenizer.decode(ids).lstrip())
        return has_stopped or len(ids) >= self.limit or (bool(ids) and ids[-1] in self.ends)

    def _reply(self, ids: list[int]) -> Reply:
        is_whole = ids[-1] in self.ends
        # Special tokens stay, since some models mark their thoughts with them.
        options = {"skip_special_tokens": bool(self.stops), "clean_up_tokenization_spaces": False}
        text = self.tokenizer.decode(ids[:-1] if is_whole else ids, **options)
        return Reply(text, is_whole)


@contextmanager
def _quick_head(model: Any, device: torch.device) -> Iterator[None]:
    """Widening the output layer to fp32 for each token would take a third of the time. Here bf16 will do."""
    head = model.get_output_embeddings()
    stored, exact = getattr(head.weight, "stored", None), head.forward
    if (
        stored is not None
        and stored.dtype == torch.bfloat16
        and head.bias is None
        and uses_bf16("auto", device)
    ):
        head.forward = lambda hidden: torch.nn.functional.linear(hidden.bfloat16(), stored).float()
    try:
        yield
    finally:
        head.forward = exact


@dataclass
class _Watch(StoppingCriteria):
    """transformers calls it with each new token. It notes the token, and tells which replies are finished."""

    writer: Writer
    written: dict[int, list[int]]
    note: str  # for the log
    saved_at: float = field(default_factory=time.monotonic)

    def __call__(self, ids: Tensor, scores: object, **_: object) -> Tensor:
        for reply, token in zip(self.written.values(), ids[:, -1].tolist(), strict=True):
            if not self.writer.is_finished(reply):
                reply.append(token)
                self.writer.progress.advance(note=self.note)
        if time.monotonic() - self.saved_at >= SAVE_SECONDS:
            self.writer.saved.add({index: list(reply) for index, reply in self.written.items()})
            self.saved_at = time.monotonic()
        return torch.tensor(list(map(self.writer.is_finished, self.written.values())), device=ids.device)
