"""A language model as a reader: an option scores as the log-likelihood of its continuation of the prompt."""

import inspect
import json
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from anchorqa.models.loading import score_in_full_precision
from anchorqa.reader.base import Reader
from anchorqa.reader.batches import Batch
from anchorqa.reader.lora import adapt, base_of
from anchorqa.reader.packing import can_pack, log_likelihoods
from anchorqa.reader.prompts import PromptEncoder
from anchorqa.reader.settings import Format


class PromptedReader(Reader):
    """`frozen_dtype` is that of weights that will not be trained."""

    def __init__(self, folder: Path, form: Format, frozen_dtype: torch.dtype, training: bool):
        base = base_of(folder)
        self.has_encoder = _has_encoder(base)
        auto = transformers.AutoModelForSeq2SeqLM if self.has_encoder else transformers.AutoModelForCausalLM
        super().__init__(base, auto, form, torch.float32 if training and not form.lora else frozen_dtype)
        self.accepted = set(inspect.signature(self.model.forward).parameters)
        score_in_full_precision(self.model.get_output_embeddings())
        self.packs = can_pack(self.model.config, form.max_length)
        if base != folder or (form.lora and training):
            self.model = adapt(self.model, form.lora, folder)

    def encoder(self) -> PromptEncoder:
        return PromptEncoder(self.tokenizer, self.form)

    def forward(self, batch: Batch, with_lm: bool = False) -> tuple[Tensor, None]:
        if self.packs:
            # peft changes the layers in place, so the model inside its wrapper has the adapter.
            model = self.model.get_base_model() if hasattr(self.model, "peft_config") else self.model
            scores = log_likelihoods(model, batch)
            return scores / scores.new_tensor(batch.divisors), None
        prompts = _aligned(batch.ids, batch.mask > batch.segments, left=not self.has_encoder)
        endings = _aligned(batch.ids, batch.segments > 0, left=False)
        distinct, owner = torch.unique_consecutive(prompts, dim=0, return_inverse=True)
        if endings.shape[1] == 1:
            logits = self._run(distinct, endings[: len(distinct), :0]).logits[owner, -1:]
        elif self.training and self.has_encoder:
            logits = self._decode_each(distinct, owner, endings[:, :-1])
        elif self.training or "past_key_values" not in self.accepted:
            # Gradient checkpointing keeps no cache.
            logits = self._run(prompts, endings[:, :-1]).logits[:, -endings.shape[1] :]
        else:
            logits = self._continue(distinct, owner, endings[:, :-1])
        each = logits.float().log_softmax(-1).gather(2, endings.clamp(min=0)[..., None])[..., 0]
        return (each * (endings >= 0)).sum(1) / each.new_tensor(batch.divisors), None

    def _run(self, prompts: Tensor, endings: Tensor, cache: bool = False) -> Any:
        """The model's output, whose last logits predict each token of `endings` and one more."""
        if self.has_encoder:
            start = endings.new_full((len(endings), 1), self.model.config.decoder_start_token_id)
            decoded = torch.cat([start, endings.clamp(min=0)], dim=1)
            return self._call(
                input_ids=prompts.clamp(min=0),
                attention_mask=prompts >= 0,
                decoder_input_ids=decoded,
                use_cache=cache,
            )
        ids = torch.cat([prompts, endings], dim=1)
        return self._call(**_causal_inputs(ids), use_cache=cache, logits_to_keep=endings.shape[1] + 1)

    def _decode_each(self, prompts: Tensor, owner: Tensor, endings: Tensor) -> Tensor:
        """Encode each prompt once, and decode each of its options in full."""
        encoded = self.model.get_encoder()(input_ids=prompts.clamp(min=0), attention_mask=prompts >= 0)
        start = endings.new_full((len(endings), 1), self.model.config.decoder_start_token_id)
        return self._call(
            encoder_outputs=(encoded.last_hidden_state[owner],),
            attention_mask=prompts[owner] >= 0,
            decoder_input_ids=torch.cat([start, endings.clamp(min=0)], dim=1),
            use_cache=False,
        ).logits

    def _continue(self, prompts: Tensor, owner: Tensor, endings: Tensor) -> Tensor:
        """Compute each prompt once, and go on from its cache with each of its options."""
        first = self._run(prompts, endings[: len(prompts), :0], cache=True)
        first.past_key_values.reorder_cache(owner)
        if self.has_encoder:
            inputs: dict[str, Any] = {
                "encoder_outputs": (first.encoder_last_hidden_state[owner],),
                "attention_mask": prompts[owner] >= 0,
                "decoder_input_ids": endings.clamp(min=0),
            }
        else:
            inputs = _causal_inputs(torch.cat([prompts[owner], endings], dim=1))
            inputs |= {name: inputs[name][:, prompts.shape[1] :] for name in ("input_ids", "position_ids")}
        rest = self._call(**inputs, past_key_values=first.past_key_values, use_cache=True)
        return torch.cat([first.logits[owner, -1:], rest.logits], dim=1)

    def _call(self, **inputs: Any) -> Any:
        return self.model(**{name: value for name, value in inputs.items() if name in self.accepted})


def _has_encoder(folder: Path) -> bool:
    config = folder / "config.json"
    return config.is_file() and json.loads(config.read_bytes()).get("is_encoder_decoder", False)


def _aligned(ids: Tensor, wanted: Tensor, left: bool) -> Tensor:
    """The wanted tokens of each row, padded with -1 on one side."""
    counts = wanted.sum(1, keepdim=True)
    places = torch.arange(int(counts.max()), device=ids.device)
    filled = (places.flip(0) if left else places) < counts
    return ids.new_full(filled.shape, -1).masked_scatter(filled, ids[wanted])


def _causal_inputs(ids: Tensor) -> dict[str, Any]:
    mask = (ids >= 0).long()
    return {
        "input_ids": ids.clamp(min=0),
        "attention_mask": mask,
        "position_ids": (mask.cumsum(1) - 1).clamp(min=0),
    }
