"""Lets a chat model write out its reasoning, always taking its likeliest token."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor
from transformers import GenerationConfig, StoppingCriteria

from anchorqa.reader.local.runner import Runner
from anchorqa.reader.local.saving import SavedWork
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.sequences import Example
from anchorqa.reader.tokens.tokenising import ConversationTokenizer
from anchorqa.reader.verdict import verdict_place
from anchorqa.runtime.progress import Progress

SAVE_SECONDS = 60
# The most tokens of prompts and replies in one batch. Their keys and values are all kept.
BATCH_TOKENS = {"cpu": 8192, "cuda": 131072}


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
        self, runner: Runner, prompts: Sequence[list[int]], limit: int, saved: SavedWork, label: str | None
    ):
        self.runner = runner
        self.model = runner.network.model
        self.tokenizer = runner.network.tokenizer
        self.prompts = prompts
        self.limit = limit
        self.saved = saved
        self.progress = Progress(label, "tokens")
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        # The model's own settings may sample, and the same question would get another answer each time.
        inner = self.model.get_base_model() if hasattr(self.model, "peft_config") else self.model
        inner.generation_config = GenerationConfig(eos_token_id=sorted(self.ends), pad_token_id=0)

    def replies(self) -> list[Reply]:
        everything = range(len(self.prompts))
        waiting = [index for index in everything if not self.is_finished(self._written(index))]
        waiting.sort(key=lambda index: len(self.prompts[index]))
        while waiting:
            count = self.runner.within_memory(lambda: self._write_longest(waiting))
            del waiting[-count:]
        return [self._reply(self._written(index)) for index in everything]

    def _write_longest(self, waiting: list[int]) -> int:
        """Finish as many as fit of the last replies that are waiting, and return their number."""
        device = self.runner.network.device
        fitting = BATCH_TOKENS[device.type] // (len(self.prompts[waiting[-1]]) + self.limit)
        batch = waiting[-max(min(fitting, self.runner.micro_batch), 1) :]
        starts = [self.prompts[index] + self._written(index) for index in batch]
        width = max(map(len, starts))
        ids = torch.tensor([[-1] * (width - len(start)) + start for start in starts], device=device)
        watch = _Watch(
            self, {index: list(self._written(index)) for index in batch}, f"{len(waiting)} replies to write"
        )
        self.runner.network.eval()
        with torch.autocast(device.type, torch.bfloat16, enabled=self.runner.bf16):
            self.model.generate(
                input_ids=ids.clamp(min=0),
                attention_mask=(ids >= 0).long(),
                max_new_tokens=self.limit - min(map(len, watch.written.values())),
                do_sample=False,
                use_cache=True,
                stopping_criteria=[watch],
            )
        self.saved.add(watch.written)
        return len(batch)

    def _written(self, index: int) -> list[int]:
        return self.saved.values.get(index, [])

    def is_finished(self, ids: list[int]) -> bool:
        return len(ids) >= self.limit or (bool(ids) and ids[-1] in self.ends)

    def _reply(self, ids: list[int]) -> Reply:
        is_whole = ids[-1] in self.ends
        # Special tokens stay, since some models mark their thoughts with them.
        text = self.tokenizer.decode(ids[:-1] if is_whole else ids, clean_up_tokenization_spaces=False)
        return Reply(text, is_whole)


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
