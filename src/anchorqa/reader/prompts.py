"""Writes a question as a language model's prompt, with one continuation for each option."""

from collections.abc import Sequence as Items
from itertools import chain, zip_longest
from string import ascii_uppercase

import numpy as np

from anchorqa.reader.budget import fit
from anchorqa.reader.encode import Budget, Encoder, Example, Sequence, by_kind, document
from anchorqa.reader.layout import Prompt
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import Row

_KINDS = ["passage", "sentence", "abstract"]


def shared_document(row: Row) -> list[Row]:
    """All options' evidence without repeats. Options take turns by their texts, not by their places."""
    turns = sorted(range(len(row["options"])), key=lambda index: row["options"][index])
    documents = [document(row, index) for index in turns]
    pieces: dict[str, Row] = {}
    for kind in _KINDS:
        own = ([piece for piece in found if piece["kind"] == kind] for found in documents)
        for piece in filter(None, chain.from_iterable(zip_longest(*own))):
            pieces.setdefault(piece["text"], piece)
    return list(pieces.values())


def listings(prompt: Prompt, options: Items[str]) -> list[list[int]]:
    """The order of the options in each view. A prompt that does not list them needs only one."""
    order = sorted(range(len(options)), key=options.__getitem__) if prompt.sort else list(range(len(options)))
    count = min(prompt.rotations, len(order)) if "{options}" in prompt.template else 1
    shifts = (view * len(order) // count for view in range(count))
    return [order[shift:] + order[:shift] for shift in shifts]


def render(prompt: Prompt, context: str, question: str, options: Items[str]) -> str:
    lines = (prompt.option.format(letter=ascii_uppercase[i], text=text) for i, text in enumerate(options))
    return prompt.template.format(context=context, question=question, options="\n".join(lines)).strip()


class PromptEncoder(Encoder):
    """Budgets by the tokens of each text alone, then tokenises the prompt whole, as the model knows it."""

    @property
    def prompt(self) -> Prompt:
        assert self.form.prompt
        return self.form.prompt

    def _views(self, row: Row, answer: int | None) -> list[Example]:
        options, views = row["options"], []
        asked, _, groups, kept = budget = self._budget(row, 0)
        kinds = ["question", *(group[0]["kind"] for group in groups)]
        cut = self._count(kinds, [len(self._ids[row["question"]]), *self._needs(groups)], [asked, *kept])
        context, question = self._texts(row["question"], budget)
        for order in listings(self.prompt, options):
            prompt = self._prompt_ids(context, question, [options[index] for index in order])
            sequences = []
            for index, option in enumerate(options):
                ending, divisor = self._ending(option, ascii_uppercase[order.index(index)])
                sequences.append(Sequence(np.concatenate([prompt, ending]), len(prompt), cut, None, divisor))
            views.append(Example(row["id"], sequences, answer, shared=len(prompt)))
        return views

    def _prompt_ids(self, context: str, question: str, options: Items[str]) -> np.ndarray:
        text = render(self.prompt, context, question, options)
        return np.array(self.tokenizer(text, split_special_tokens=True, verbose=False)["input_ids"], np.int32)

    def _ending(self, option: str, letter: str) -> tuple[np.ndarray, float]:
        text = letter if self.prompt.score == "letter" else option or "?"  # RACE has empty options
        if text not in self._ids:
            self._tokenize([{"question": text, "options": []}])
        ids = self._ids[text]
        return ids, {"none": 1, "tokens": len(ids), "characters": len(text)}[self.prompt.normalise]

    def _budget(self, row: Row, index: int) -> Budget:
        """The same for every option, since they share one prompt."""
        options, question = row["options"], row["question"]
        endings = max(len(self._ending(text, ascii_uppercase[i])[0]) for i, text in enumerate(options))
        limit = self.form.max_length - endings
        room = limit - len(self._prompt_ids("", "", sorted(options)))
        groups = by_kind(shared_document(row) if "{context}" in self.prompt.template else [])
        needs, shares = self._needs(groups), [group[0]["share"] for group in groups]
        turned = [[options[index] for index in order] for order in listings(self.prompt, options)]
        while room > 0:
            asked, _, kept = fit(room, len(self._ids[question]), 0, needs, shares)
            texts = self._texts(question, budget := Budget(asked, 0, groups, kept))
            excess = max(len(self._prompt_ids(*texts, listed)) for listed in turned) - limit
            if excess <= 0:
                return budget
            room = min(room, asked + sum(kept)) - excess
        raise UserError(
            f"question {row['id']}: its options leave no room in {self.form.max_length} tokens. "
            f"Raise the reader's max_length."
        )

    def _texts(self, question: str, budget: Budget) -> tuple[str, str]:
        """The context and the question as far as they fit. A long question ends with what it asks."""
        pieces, offsets = self._measured(budget.groups, budget.kept), self._offsets[question]
        context = " ".join(piece["text"][: piece["kept"]] for piece in pieces if piece["kept"])
        is_whole = budget.asked == len(offsets)
        return context, question if is_whole else question[max(offsets[-budget.asked, 0], 0) :]
