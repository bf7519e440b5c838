"""Scores all of a question's options in one sequence, in which the prompt stands once.

The prompt comes first and each option follows in turn. A mask keeps the options from seeing one another, and
each takes the positions right after the prompt. Unlike a cache, this works in training too.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from anchorqa.reader.batches import Batch

# Models that take a mask of any shape, and mix tokens in no other way than by attention. Each is tested.
MODEL_TYPES = ("gpt2", "gpt_neox", "llama", "mistral", "qwen2", "qwen3")
_PROMPT, _PADDING = -1, -2


class Packed(NamedTuple):
    """The first three have a row for each question, and the rest an item for each token to score."""

    ids: Tensor
    positions: Tensor
    owners: Tensor  # the option that each token belongs to, as its row in the batch; or _PROMPT or _PADDING
    questions: Tensor
    places: Tensor  # of the token that predicts it
    targets: Tensor
    options: Tensor

    @property
    def mask(self) -> Tensor:
        """For each question, whether the token of a row may see the token of a column."""
        seen = self.owners[:, None, :]
        is_earlier = torch.ones(
            self.ids.shape[1], self.ids.shape[1], dtype=torch.bool, device=self.ids.device
        ).tril()
        return is_earlier & ((seen == _PROMPT) | (seen == self.owners[:, :, None]))


def can_pack(config: Any, max_length: int) -> bool:
    """A mask of our own would replace that of a sliding window."""
    window = getattr(config, "sliding_window", None)
    return config.model_type in MODEL_TYPES and (window is None or window >= max_length)


def pack(batch: Batch) -> Packed:
    """`batch` has a row for each option, with the prompt as its first segment."""
    tokens: list[list[tuple[int, int, int]]] = [[] for _ in range(batch.shape[0])]  # id, position, owner
    scored = []
    lengths = batch.mask.sum(1).tolist()
    prompt_lengths = (batch.mask > batch.segments).sum(1).tolist()
    for option, (ids, slot) in enumerate(zip(batch.ids.tolist(), batch.slots.tolist(), strict=True)):
        question = slot // batch.shape[1]
        row = tokens[question]
        start = prompt_lengths[option]
        if not row:
            row += [(ids[position], position, _PROMPT) for position in range(start)]
        place = start - 1
        for position in range(start, lengths[option]):
            scored.append((question, place, ids[position], option))
            if position < lengths[option] - 1:  # an option's last token predicts nothing
                place = len(row)
                row.append((ids[position], position, option))
    width = max(map(len, tokens))
    padded = [row + [(0, 0, _PADDING)] * (width - len(row)) for row in tokens]
    device = batch.ids.device
    return Packed(
        *torch.tensor(padded, device=device).unbind(2), *torch.tensor(scored, device=device).unbind(1)
    )


def log_likelihoods(model: Any, batch: Batch) -> Tensor:
    """Of each option of `batch`, after its prompt. `model` is transformers' own class."""
    packed = pack(batch)
    # As numbers to add, which is the one form that every implementation of attention takes.
    mask = torch.where(packed.mask, 0.0, torch.finfo(model.dtype).min).to(model.dtype)[:, None]
    output = model.base_model(
        input_ids=packed.ids, position_ids=packed.positions, attention_mask=mask, use_cache=False
    )
    # The vocabulary is large, so only the places that predict a token reach it, and each just once.
    hidden = output.last_hidden_state.flatten(0, 1)
    places, of_token = (packed.questions * packed.ids.shape[1] + packed.places).unique(return_inverse=True)
    logits = model.get_output_embeddings()(hidden[places]).float()
    each = logits[of_token, packed.targets] - logits.logsumexp(1)[of_token]
    return each.new_zeros(len(batch.ids)).index_add(0, packed.options, each)
