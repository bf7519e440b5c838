"""Scores all of a question's sequences in one row, in which the text that they start with stands once.

The row is a tree of tokens, written out branch by branch. A mask lets a token see only those before it on its
own branch, and it takes the position that it has there. Unlike a cache, this works in training too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import DynamicCache

from anchorqa.models.loading import cache_argument
from anchorqa.reader.local.batches import Batch
from anchorqa.reader.tokens.sequences import Example, common_length

# Models that take a mask of any shape, and mix tokens in no other way than by attention. Each is tested.
MODEL_TYPES = (
    *("gemma", "gemma3_text", "gpt2", "gpt_neox", "llama", "mistral"),
    *("olmo2", "phi3", "qwen2", "qwen3", "smollm3"),
)
# Views are joined if they share this many tokens, into rows of at most this many. Attention costs by the row.
MIN_SHARED = 8
MAX_JOINED = 2048
MAX_MASKED = 8192  # tokens of a sequence. The mask grows with their square


class Packed(NamedTuple):
    """The first three have a row for each question, and the rest an item for each token to score."""

    ids: Tensor
    positions: Tensor
    last_attending: Tensor  # the last position that attends to this token, or -1 for padding
    questions: Tensor
    places: Tensor  # of the token that predicts it
    targets: Tensor
    options: Tensor

    @property
    def mask(self) -> Tensor:
        """For each question, whether the token of a row may see the token of a column."""
        places = torch.arange(self.ids.shape[1], device=self.ids.device)
        query = places[:, None]
        return (places == query) | ((places < query) & (query <= self.last_attending[:, None, :]))


def can_pack(config: Any, max_length: int) -> bool:
    """A mask of our own would replace that of a sliding window.

    Phi-3 encodes positions in another way past its original length, and a cap on the logits is applied
    outside the output layer.
    """
    limits = (getattr(config, key, None) for key in ("sliding_window", "original_max_position_embeddings"))
    fits = all(limit is None or limit >= max_length for limit in (*limits, MAX_MASKED))
    return config.model_type in MODEL_TYPES and fits and not getattr(config, "final_logit_softcapping", None)


class Preamble:
    """The keys and values of the tokens that questions start with. Those of the latest tokens are kept."""

    def __init__(self) -> None:
        self._ids: list[int] = []
        self._layers: list[tuple[Tensor, Tensor]] = []

    def cache(self, model: Any, ids: Tensor, questions: int) -> DynamicCache:
        if ids.tolist() != self._ids:
            computed = DynamicCache()
            model.base_model(input_ids=ids[None], use_cache=True, **{str(cache_argument(model)): computed})
            self._layers = [(layer.keys, layer.values) for layer in computed.layers]
            self._ids = ids.tolist()
        return _ReadOnlyCache(self._layers, questions)


class _ReadOnlyCache(DynamicCache):
    """Keeps nothing of a pass, which for a large model would take gigabytes."""

    def __init__(self, stored: list[tuple[Tensor, Tensor]], questions: int):
        super().__init__()
        self._stored = [[states.expand(questions, -1, -1, -1) for states in layer] for layer in stored]

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        stored_keys, stored_values = self._stored[layer]
        return torch.cat([stored_keys, keys], dim=2), torch.cat([stored_values, values], dim=2)


def packed_length(example: Example) -> int:
    """The tokens of its row, with its preamble. A sequence's last token predicts nothing, and is left out."""
    branches = sorted(sequence.ids[:-1].tolist() for sequence in example.sequences)
    return sum(map(len, branches)) - sum(starmap(common_length, pairwise(branches)))


def join_views(views: Sequence[Example]) -> list[Example]:
    """Join the views of a question that start alike, as rotations of its options do, keeping their order."""
    joined = [views[0]]
    for view in views[1:]:
        last = joined[-1]
        shared = min(common_length(last.sequences[0].ids, view.sequences[0].ids), last.shared, view.shared)
        both = replace(last, sequences=last.sequences + view.sequences, shared=shared)
        if shared >= max(last.preamble, view.preamble) + MIN_SHARED and packed_length(both) <= MAX_JOINED:
            joined[-1] = both
        else:
            joined.append(view)
    return joined


def pack(batch: Batch) -> Packed:
    """`batch` has a row for each option, with the prompt as its first segment. Its preamble is left out."""
    rows: list[list[list[int]]] = [[] for _ in range(batch.shape[0])]  # id, position, last attending position
    branches: list[list[int]] = [[] for _ in rows]  # the places of the latest sequence's tokens
    scored = []
    skipped = batch.preamble
    lengths = batch.mask.sum(1).tolist()
    prompt_lengths = ((batch.mask > batch.segments).sum(1) - skipped).tolist()
    sequences = [ids[skipped:length] for ids, length in zip(batch.ids.tolist(), lengths, strict=True)]
    questions = (batch.slots // batch.shape[1]).tolist()
    # In this order, a sequence shares most with the one before it.
    for option in sorted(range(len(sequences)), key=lambda option: sequences[option][:-1]):
        ids, question = sequences[option], questions[option]
        row, branch = rows[question], branches[question]
        del branch[common_length((row[place][0] for place in branch), ids[:-1]) :]
        for depth in range(len(branch), len(ids) - 1):
            branch.append(len(row))
            row.append([ids[depth], skipped + depth, 0])
        for place in branch:
            row[place][2] = len(row) - 1
        scored += [(question, branch[i - 1], ids[i], option) for i in range(prompt_lengths[option], len(ids))]
    width = max(map(len, rows))
    padded = [row + [[0, 0, -1]] * (width - len(row)) for row in rows]
    device = batch.ids.device
    return Packed(
        *torch.tensor(padded, device=device).unbind(2), *torch.tensor(scored, device=device).unbind(1)
    )


def log_likelihoods(model: Any, batch: Batch, preamble: Preamble) -> Tensor:
    """Of each option of `batch`, after its prompt. `model` is transformers' own class."""
    packed = pack(batch)
    cache = preamble.cache(model, batch.ids[0, : batch.preamble], batch.shape[0]) if batch.preamble else None
    may_see = torch.nn.functional.pad(packed.mask, (batch.preamble, 0), value=True)
    # As numbers to add, which is the one form that every implementation of attention takes.
    mask = torch.where(may_see, 0.0, torch.finfo(model.dtype).min).to(model.dtype)[:, None]
    # The vocabulary is large, so only the places that predict a token reach it, and each just once.
    places, of_token = (packed.questions * packed.ids.shape[1] + packed.places).unique(return_inverse=True)
    with _skipping_idle_places(model, (packed.last_attending >= 0).flatten().nonzero()[:, 0], places):
        output = model.base_model(
            input_ids=packed.ids,
            position_ids=packed.positions,
            attention_mask=mask,
            use_cache=False,
            **{str(cache_argument(model)): cache},
        )
    logits = model.get_output_embeddings()(output.last_hidden_state.flatten(0, 1)[places]).float()
    each = logits[of_token, packed.targets] - logits.logsumexp(1)[of_token]
    return each.new_zeros(len(batch.ids)).index_add(0, packed.options, each)


@contextmanager
def _skipping_idle_places(model: Any, tokens: Tensor, predicting: Tensor) -> Iterator[None]:
    """Most of the work is in the feed-forward blocks. They skip padding.

    In the last layer, only the keys and values are needed of the places that are not `predicting`.
    Not in training, where gradient checkpointing runs the blocks again, nor in a compiled model.
    """
    applies = not torch.is_grad_enabled() and not model.base_model._compiled_call_impl
    modules = dict(model.named_modules()) if applies else {}
    layers = [name.removesuffix(".mlp") for name in modules if name.endswith(".mlp")]
    wanted = {f"{layer}.mlp": tokens for layer in layers}
    for part in ("mlp", "self_attn.q_proj", "self_attn.o_proj") if layers else ():
        wanted[f"{layers[-1]}.{part}"] = predicting
    blocks = {modules[name]: places for name, places in wanted.items() if name in modules}
    for block, places in blocks.items():
        block.forward = partial(_only_at, places, block)
    try:
        yield
    finally:
        for block in blocks:
            del block.forward


def _only_at(places: Tensor, block: nn.Module, hidden: Tensor) -> Tensor:
    rows = hidden.flatten(0, 1)
    computed = type(block).forward(block, rows[places])
    whole = computed.new_zeros(len(rows), computed.shape[1]).index_copy_(0, places, computed)
    return whole.view(*hidden.shape[:-1], -1)
