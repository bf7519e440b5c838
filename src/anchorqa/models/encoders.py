"""Sentence encoders and cross-encoders, which sentence-transformers runs over many short texts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from anchorqa.models.device import claim_device, uses_bf16
from anchorqa.models.loading import positions, score_heads_in_full_precision
from anchorqa.models.modules import open_model
from anchorqa.models.special_tokens import SpecialTokenGuard
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.hardware import TOKENS

Role = Literal["query", "document"]
# The names under which a model may keep its prompt for each role.
PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


class SentenceEncoder:
    """`pooling` applies to a folder with no modules of its own, and "cls" applies to any."""

    def __init__(self, folder: Path, *, pooling: str | None, max_length: int, precision: str, threads: int):
        self._runner = _Runner(folder, False, pooling, max_length, precision, threads)

    def encode(
        self, texts: Sequence[str], *, role: Role, prefix: str = "", keep_end: bool = False
    ) -> np.ndarray:
        """A unit vector for each text. A long one loses its end or, with `keep_end`, its start.

        A `prefix` replaces the model's own prompt for the role. Neither is ever cut.
        """
        runner = self._runner
        prompt = prefix or runner.own_prompt(role)
        if prompt and runner.length(prompt) >= runner.max_length:
            raise _no_room(prompt, runner.max_length)
        if prompt and keep_end:
            texts = [runner.end_after(prompt, text, runner.max_length) for text in texts]
        tokens = runner.tokenize([prompt + text for text in texts], keep_end=keep_end)
        vectors = runner.run(tokens, "sentence_embedding", prompt)[:, : runner.model.truncate_dim]
        return torch.nn.functional.normalize(vectors).numpy()

    def by_text(self, texts: Iterable[str], role: Role) -> dict[str, np.ndarray]:
        """The vector of each distinct text."""
        distinct = sorted(set(texts))
        return dict(zip(distinct, self.encode(distinct, role=role), strict=True)) if distinct else {}

    def confuses(self, texts: Sequence[str]) -> bool:
        """Whether different texts get the same tokens."""
        tokens = self._runner.tokenize(texts)["input_ids"]
        return len(set(map(tuple, tokens))) < len(set(texts))


class PairScorer:
    def __init__(self, model: Path, *, max_length: int, precision: str, threads: int):
        self._runner = _Runner(model, True, None, max_length, precision, threads)
        if (labels := self._runner.model.num_labels) != 1:
            raise UserError(
                f"{model} gives {labels} scores for a pair. Set rerank.model to one that gives 1."
            )
        score_heads_in_full_precision(self._runner.model, 1)

    def score(self, queries: Sequence[str], sentences: Sequence[str]) -> np.ndarray:
        """The logit of each pair. Of a pair that is too long, the longer text loses its start."""
        runner = self._runner
        if prompt := runner.own_prompt(None):
            # The tokenizer cuts no query that fits, or that takes only half of the tokens.
            half = runner.max_length // 2
            if runner.length(prompt) >= half:
                raise _no_room(prompt, runner.max_length)
            queries = [
                prompt + runner.end_after(prompt, query, max(half, runner.max_length - runner.length(text)))
                for query, text in zip(queries, sentences, strict=True)
            ]
        return (
            runner.run(runner.tokenize(queries, sentences, keep_end=True), "scores", prompt).numpy().ravel()
        )


class NliScorer:
    def __init__(self, model: Path, *, max_length: int, precision: str, threads: int):
        self._runner = _Runner(model, True, None, max_length, precision, threads)
        names = self._runner.transformer.model.config.id2label
        places = {name.lower()[:6]: int(place) for place, name in names.items()}
        if places.keys() != {"entail", "neutra", "contra"}:
            raise UserError(
                f"{model} has the labels {', '.join(names.values())}. "
                f"Set verifier.nli.model to a model with entailment, neutral and contradiction."
            )
        self._places = [places["entail"], places["contra"]]
        score_heads_in_full_precision(self._runner.model, len(names))

    def log_odds(self, premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        """For each pair, those of entailment and of contradiction."""
        logits = self._runner.run(self._runner.tokenize(premises, hypotheses), "scores", "")
        return torch.logit(logits.double().softmax(1)[:, self._places], eps=1e-9).numpy()


class _Runner:
    """Feeds a model's modules. The library's own batches are slower, since it sorts texts by characters."""

    def __init__(
        self, folder: Path, is_for_pairs: bool, pooling: str | None, length: int, precision: str, threads: int
    ):
        self.device = claim_device(threads)
        dtype = torch.bfloat16 if uses_bf16(precision, self.device) else torch.float32
        self.model = open_model(folder, is_for_pairs, pooling, dtype).to(self.device).eval()
        self.transformer, *self.head = self.model
        self.tokenizer = self.transformer.tokenizer
        self.guard = SpecialTokenGuard(self.tokenizer)
        self.max_length = int(min(length, positions(self.transformer.model)))
        for module in self.head:
            module.float()
        prompts = " ".join(self.model.prompts.values())
        has_special_prompt = any(token in prompts for token in self.tokenizer.all_special_tokens)
        if has_special_prompt or "message" in self.transformer.modality_config:
            raise UserError(
                f"{folder} puts special tokens around each text, by a prompt or a chat template, and "
                f"that is not supported. Name another model."
            )

    def own_prompt(self, role: Role | None) -> str:
        """A model that has no prompt for either role gives every text its default one, if it has that."""
        prompts = self.model.prompts
        by_role = {
            each: next(filter(None, map(prompts.get, names)), "") for each, names in PROMPT_NAMES.items()
        }
        if role and any(by_role.values()):
            return by_role[role]
        return prompts.get(self.model.default_prompt_name, "")

    def tokenize(
        self, texts: Sequence[str], pairs: Sequence[str] | None = None, keep_end: bool = False
    ) -> dict[str, list[list[int]]]:
        self.tokenizer.truncation_side = "left" if keep_end else "right"
        options = self.transformer.processing_kwargs.get("text", {}) | {
            "padding": False,
            "truncation": True,
            "max_length": self.max_length,
            "split_special_tokens": True,
            "return_attention_mask": True,
        }
        as_text = self.guard.as_text
        return self.tokenizer(list(map(as_text, texts)), pairs and list(map(as_text, pairs)), **options)

    def length(self, text: str) -> int:
        tokens = self.tokenizer(self.guard.as_text(text), split_special_tokens=True, verbose=False)
        return len(tokens["input_ids"])

    def end_after(self, prompt: str, text: str, limit: int) -> str:
        """As much of the text's end as fits after `prompt` in `limit` tokens."""
        while text and (excess := self.length(prompt + text) - limit) > 0:
            tokens = self.tokenizer(
                self.guard.as_text(text),
                add_special_tokens=False,
                split_special_tokens=True,
                return_offsets_mapping=True,
                verbose=False,
            )
            starts = [start for start, _ in tokens["offset_mapping"]]
            text = text[max(starts[excess], 1) :] if excess < len(starts) else ""
        return text

    @torch.inference_mode()
    def run(self, tokens: dict[str, list[list[int]]], output: str, prompt: str) -> Tensor:
        """The modules' `output` for each text. Those after the transformer work in full precision."""
        # Some models leave their prompt out of the pooling.
        shared = {"prompt_length": self.model.preprocess(["a"], prompt)["prompt_length"]} if prompt else {}
        lengths = np.array([len(ids) for ids in tokens["input_ids"]])
        order = np.argsort(-lengths, kind="stable")
        states = self.transformer.module_output_name
        rows = []
        for batch in _batches(order, lengths, TOKENS[self.device.type]):
            features = self.transformer(self._padded(tokens, batch) | shared)
            features[states] = features[states].float()
            for module in self.head:
                features = module(features)
            rows.append(features[output])
        return torch.cat(rows).cpu()[np.argsort(order)]

    def _padded(self, tokens: dict[str, list[list[int]]], batch: np.ndarray) -> dict[str, Any]:
        width = len(tokens["input_ids"][batch[0]])
        features = {}
        for name, column in tokens.items():
            padding = (self.tokenizer.pad_token_id or 0) if name == "input_ids" else 0
            matrix = np.full((len(batch), width), padding, dtype=np.int64)
            for row, index in zip(matrix, batch, strict=True):
                row[: len(column[index])] = column[index]
            features[name] = torch.from_numpy(matrix).to(self.device)
        return features


def _batches(order: np.ndarray, lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Runs of `order`, which has the longest text first, of at most `tokens` tokens with their padding."""
    while len(order):
        size = max(tokens // max(lengths[order[0]], 1), 1)
        yield order[:size]
        order = order[size:]


def _no_room(prompt: str, max_length: int) -> UserError:
    return UserError(f"the prefix {prompt!r} leaves no room in {max_length} tokens. Raise max_length.")
