"""A language model as a reader: an option scores as the log-likelihood of its continuation of the prompt."""

import inspect
import logging
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
)

from anchorqa.models.device import move
from anchorqa.models.loading import (
    cache_argument,
    positions,
    quantisation,
    read_config,
    score_in_full_precision,
    stored_dtype,
)
from anchorqa.models.weights import compute_in_fp32, widen_for_good
from anchorqa.reader.local.batches import Batch
from anchorqa.reader.local.lora import adapt, base_of
from anchorqa.reader.local.network import Network
from anchorqa.reader.local.packing import MODEL_TYPES, Preamble, can_pack, log_likelihoods
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.settings import Format
from anchorqa.reader.tokens.shots import pool_for
from anchorqa.runtime.errors import UserError

log = logging.getLogger(__name__)


class PromptedNetwork(Network):
    """Weights that will not be trained stay in 16 bits. With `bf16`, the arithmetic is in 16 bits too."""

    def __init__(self, folder: Path, form: Format, device: torch.device, bf16: bool, training: bool):
        base = base_of(folder)
        config = read_config(base)
        self.has_encoder = config.get("is_encoder_decoder", False)
        if (training or self.has_encoder) and form.prompt and form.prompt.reasoning_tokens:
            raise UserError("prompt.reasoning_tokens needs a decoder-only model and 'epochs: 0'. Remove it.")
        frozen_dtype = torch.bfloat16 if bf16 else stored_dtype(base)
        is_frozen = not training or form.lora is not None
        super().__init__(base, _auto_class(config), form, frozen_dtype if is_frozen else torch.float32)
        move(self.model, device, base)
        if not bf16:
            compute_in_fp32(self.model)
        self.accepted = set(inspect.signature(self.model.forward).parameters)
        self.cache_name = cache_argument(self.model) or ""
        score_in_full_precision(self.model.get_output_embeddings())
        self.packs = can_pack(self.model.config, form.max_length)
        self.preamble = Preamble()
        if not self.has_encoder and not self.packs:
            self._refuse_if_it_looks_ahead(folder)
        if base != folder or (form.lora and training):
            self.model = adapt(self.model, form.lora, folder)

    def take_form(self, form: Format) -> None:
        super().take_form(form)
        self.packs = can_pack(self.model.config, form.max_length)

    def train(self, mode: bool = True) -> Self:
        if mode:  # the weights will change, and with them the preamble's keys and values
            self.preamble = Preamble()
        return super().train(mode)

    def encoder(self, shots: Path | None = None) -> PromptEncoder:
        return PromptEncoder(self.tokenizer, self.form, pool_for(self.form, shots), positions(self.model))

    def speed_up(self, checkpointing: bool, compiled: bool) -> None:
        if compiled:
            widen_for_good(self.model)
        super().speed_up(checkpointing, compiled)

    def use_int8(self) -> None:
        from anchorqa.models.int8 import compute_in_int8  # other precisions need not wait for numba

        config = self.model.config
        if (
            config.model_type not in MODEL_TYPES
            or hasattr(self.model, "peft_config")
            or quantisation(self.folder)
        ):
            raise UserError(
                f"'precision: int8' takes a model that has no adapter and is not quantised, of the types "
                f"{', '.join(MODEL_TYPES)}. Set 'precision: auto' for this '{config.model_type}' model."
            )
        compute_in_int8(self.model)

    def shares_text(self, length: int) -> bool:
        return self.packs and can_pack(self.model.config, length)

    def forward(self, batch: Batch, with_lm: bool = False) -> tuple[Tensor, None]:
        # Shots and a chat's template make a sequence longer than max_length.
        if self.shares_text(batch.ids.shape[1]):
            # peft changes the layers in place, so the model inside its wrapper has the adapter.
            model = self.model.get_base_model() if hasattr(self.model, "peft_config") else self.model
            scores = log_likelihoods(model, batch, self.preamble)
            return scores / scores.new_tensor(batch.divisors), None
        prompts = _aligned(batch.ids, batch.mask > batch.segments, left=not self.has_encoder)
        endings = _aligned(batch.ids, batch.segments > 0, left=False)
        # Gradient checkpointing keeps no cache.
        way = self._with_cache if not self.training and self.can_cache else self._without_cache
        each = (
            way(prompts, endings).float().log_softmax(-1).gather(2, endings.clamp(min=0)[..., None])[..., 0]
        )
        return (each * (endings >= 0)).sum(1) / each.new_tensor(batch.divisors), None

    @cached_property
    def can_cache(self) -> bool:
        """Whether going on from a padded prompt's cache gives the right scores, as it may not."""
        if not self.cache_name:
            return False
        ids = self._some_ids(24).expand(4, -1)
        lengths = ids.new_tensor([[24], [24], [2], [2]])
        prompts = _aligned(ids, torch.arange(24, device=self.device) < lengths, left=not self.has_encoder)
        endings = self._some_ids(12).view(4, 3)
        expected = self._without_cache(prompts, endings).float().log_softmax(-1)
        try:
            gap = (self._with_cache(prompts, endings).float().log_softmax(-1) - expected).abs().mean()
        except (AttributeError, LookupError, NotImplementedError, RuntimeError, TypeError, ValueError):
            gap = torch.tensor(torch.inf)
        if agrees := bool(gap < (1e-3 if self.model.dtype == torch.float32 else 0.1)):
            return agrees
        log.info("This model's cache cannot be shared, so the prompt is computed for each option.")
        return False

    @torch.no_grad()
    def _refuse_if_it_looks_ahead(self, folder: Path) -> None:
        """transformers opens an encoder such as BERT as a language model too."""
        ids = self._some_ids(4)
        first, second = (self.model(input_ids=ids[None, order]).logits[0, 0] for order in ([0, 1], [0, 3]))
        if not torch.allclose(first.float(), second.float(), atol=1e-3, rtol=1e-2):
            raise UserError(
                f"{folder} is a '{self.model.config.model_type}' model, which sees the tokens that it is to "
                f"predict. So 'kind: prompted' cannot score it. Use 'kind: encoder', or a language model."
            )

    def _some_ids(self, count: int) -> Tensor:
        """Tokens to try the model on, from the middle of the vocabulary, where no special ones stand."""
        size = len(self.tokenizer)
        return torch.linspace(size // 4, 3 * size // 4, count, device=self.device).long()

    def _with_cache(self, prompts: Tensor, endings: Tensor) -> Tensor:
        """The logits that predict each token of `endings`. Both are padded with -1."""
        distinct, owner = torch.unique_consecutive(prompts, dim=0, return_inverse=True)
        if endings.shape[1] == 1:
            return self._run(distinct, endings[: len(distinct), :0]).logits[owner, -1:]
        return self._continue(distinct, owner, endings[:, :-1])

    def _without_cache(self, prompts: Tensor, endings: Tensor) -> Tensor:
        """The same, in a way that suits every model: no padding comes before a token that is scored."""
        if self.has_encoder:
            distinct, owner = torch.unique_consecutive(prompts, dim=0, return_inverse=True)
            return self._decode_each(distinct, owner, endings[:, :-1])
        padded = torch.cat([prompts, endings[:, :-1]], dim=1)
        # Options of one token, such as letters, leave equal rows.
        ids, owner = torch.unique_consecutive(
            _aligned(padded, padded >= 0, left=False), dim=0, return_inverse=True
        )
        starts = (prompts >= 0).sum(1, keepdim=True) - 1
        places = (starts + torch.arange(endings.shape[1], device=ids.device)).clamp(max=ids.shape[1] - 1)
        wanted = ids.shape[1] - int(starts.min())
        logits = self._call(**_causal_inputs(ids), use_cache=False, logits_to_keep=wanted).logits
        return logits[owner[:, None], places - ids.shape[1]]

    def _after_start(self, endings: Tensor) -> Tensor:
        """A decoder's input. Not every model names its first token in the same place."""
        start = getattr(self.model.config, "decoder_start_token_id", None)
        if start is None:
            start = int(self.model.prepare_decoder_input_ids_from_labels(endings.new_zeros((1, 2)))[0, 0])
        return torch.cat([endings.new_full((len(endings), 1), start), endings.clamp(min=0)], dim=1)

    def _run(self, prompts: Tensor, endings: Tensor, cache: bool = False) -> Any:
        """The model's output, whose last logits predict each token of `endings` and one more."""
        if self.has_encoder:
            return self._call(
                input_ids=prompts.clamp(min=0),
                attention_mask=prompts >= 0,
                decoder_input_ids=self._after_start(endings),
                use_cache=cache,
            )
        ids = torch.cat([prompts, endings], dim=1)
        return self._call(**_causal_inputs(ids), use_cache=cache, logits_to_keep=endings.shape[1] + 1)

    def _decode_each(self, prompts: Tensor, owner: Tensor, endings: Tensor) -> Tensor:
        """Encode each prompt once, and decode each of its options in full."""
        encoded = self.model.get_encoder()(input_ids=prompts.clamp(min=0), attention_mask=prompts >= 0)
        return self._call(
            encoder_outputs=BaseModelOutput(encoded.last_hidden_state[owner]),
            attention_mask=prompts[owner] >= 0,
            decoder_input_ids=self._after_start(endings),
            use_cache=False,
        ).logits

    def _continue(self, prompts: Tensor, owner: Tensor, endings: Tensor) -> Tensor:
        """Compute each prompt once, and go on from its cache with each of its options."""
        first = self._run(prompts, endings[: len(prompts), :0], cache=True)
        cache = first[self.cache_name]
        cache.reorder_cache(owner)
        if self.has_encoder:
            inputs: dict[str, Any] = {
                "encoder_outputs": BaseModelOutput(first.encoder_last_hidden_state[owner]),
                "attention_mask": prompts[owner] >= 0,
                "decoder_input_ids": endings.clamp(min=0),
            }
        else:
            inputs = _causal_inputs(torch.cat([prompts[owner], endings], dim=1))
            inputs |= {name: inputs[name][:, prompts.shape[1] :] for name in ("input_ids", "position_ids")}
        rest = self._call(**inputs, **{self.cache_name: cache}, use_cache=True)
        return torch.cat([first.logits[owner, -1:], rest.logits], dim=1)

    def _call(self, **inputs: Any) -> Any:
        return self.model(**{name: value for name, value in inputs.items() if name in self.accepted})


def _auto_class(config: dict[str, Any]) -> Any:
    if config.get("is_encoder_decoder"):
        return transformers.AutoModelForSeq2SeqLM
    # Some models that also take images are offered only whole. Given no image, they are language models.
    family = config.get("model_type")
    if (
        family in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
        and family not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    ):
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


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
