"""Writes a question as a language model's prompt, with one continuation for each option."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from math import inf
from string import ascii_uppercase
from typing import Any

import numpy as np

from anchorqa.contexts.schema import POOLED, Context, Passage, quotation
from anchorqa.questions.schema import is_short
from anchorqa.reader.tokens.budget import fit
from anchorqa.reader.tokens.conversation import Conversation, Turn
from anchorqa.reader.tokens.listing import listings
from anchorqa.reader.tokens.sequences import (
    Budget,
    Encoder,
    Example,
    ReadPassage,
    by_kind,
    document,
    texts_of,
)
from anchorqa.reader.tokens.settings import SHORT_ANSWER_TEMPLATES, Format, Prompt
from anchorqa.reader.tokens.shots import ShotPool
from anchorqa.reader.tokens.tokenising import ConversationTokenizer
from anchorqa.runtime.errors import UserError

_FIRST_KINDS = ["passage", "sentence", POOLED, "abstract"]
_TEMPLATE_RESERVE = 64  # tokens, for a chat's template
_SENTENCE_ENDS = ("?", ".", ":", "!")


def shared_document(row: Context) -> list[Passage]:
    """All options' evidence without repeats: each option's best passage of a kind, then its second, etc.

    The options come in the order of their texts, so that their order in the file changes nothing.
    """
    by_text = sorted(range(len(row["options"])), key=lambda index: row["options"][index])
    documents = [document(row, index) for index in by_text]
    kinds = dict.fromkeys(
        [*_FIRST_KINDS, *(passage["kind"] for passages in documents for passage in passages)]
    )
    distinct: dict[str, Passage] = {}
    for kind in kinds:
        of_kind = ([passage for passage in passages if passage["kind"] == kind] for passages in documents)
        for passage in filter(None, chain.from_iterable(zip_longest(*of_kind))):
            distinct.setdefault(passage["text"], passage)
    return list(distinct.values())


def render(prompt: Prompt, context: str, question: str, options: Sequence[str]) -> str:
    lines = (prompt.option.format(letter=ascii_uppercase[i], text=text) for i, text in enumerate(options))
    is_unfinished = bool(question) and not question.endswith(_SENTENCE_ENDS)
    template = prompt.unfinished if is_unfinished and prompt.unfinished is not None else prompt.template
    if is_short(options):
        template = prompt.short_answer or SHORT_ANSWER_TEMPLATES[prompt.chat]
    return template.format(context=context, question=question, options="\n".join(lines)).strip()


def _as_sentence(passage: ReadPassage) -> str:
    """What is read of a passage. A fact or a list item gets a full stop, or it would run into the next."""
    text = passage["text"][: passage["kept"]]
    may_run_on = passage["kind"] == POOLED or (passage.get("quote_start") and not passage.get("is_part"))
    return f"{text}." if may_run_on and text[-1].isalnum() else text


def _as_text(passages: list[ReadPassage], best_last: bool) -> str:
    """Passages with the same headings share a line, which has the headings once.

    With `best_last` the order is reversed, but for that within a line, within a chain of links, and among the
    parts of a long text.
    """
    chains: dict[object, dict[object, list[str]]] = {}
    chain_of: dict[str, object] = {}  # by quotation
    for number, passage in enumerate(passages):
        text = _as_sentence(passage)
        headings = text[: passage.get("quote_start") or 0]
        line = (
            ("line", headings)
            if headings
            else ("parts", passage["kind"])
            if passage.get("is_part")
            else number
        )
        via = passage.get("via")
        chain_of[quotation(passage)] = chain_of.get(via["quote"], line) if via else line
        lines = chains.setdefault(chain_of[quotation(passage)], {})
        lines.setdefault(line, [f"\n{headings}"] if headings else [" "]).append(text[len(headings) :])
    ordered = reversed(chains.values()) if best_last else chains.values()
    return "".join(start + " ".join(texts) for lines in ordered for start, *texts in lines.values())[1:]


class PromptEncoder(Encoder):
    """Budgets by the tokens of each text alone, then tokenises the prompt whole, as the model knows it.

    The budget is that of one question. Each shot has one of its own, so shots displace no evidence.
    """

    searches_passages = True

    def __init__(self, tokenizer: Any, form: Format, shots: ShotPool | None = None, positions: float = inf):
        super().__init__(tokenizer, form)
        self.positions = positions  # the most tokens that the model reads
        self.shots = shots
        self._turns: dict[str, Turn] = {}

    @cached_property
    def conversation_tokenizer(self) -> ConversationTokenizer:
        return ConversationTokenizer(self.tokenizer, self.prompt)

    @property
    def prompt(self) -> Prompt:
        assert self.form.prompt
        return self.form.prompt

    def readings(self, rows: Iterable[Context]) -> Iterator[list[list[ReadPassage]]]:
        if not self.prompt.pieces:
            yield from super().readings(rows)
            return
        for row in rows:
            shown = [
                passage for by_option in super().readings(self._by_passage(row)) for passage in by_option[0]
            ]
            # The passage is in `shown` already, as each of those prompts had room for it.
            (whole,) = super().readings([{**row, "passage": None}])
            unread: list[ReadPassage] = [{**passage, "kept": 0, "tokens_kept": 0} for passage in whole[0]]
            distinct: dict[str, ReadPassage] = {}
            for passage in sorted([*shown, *unread], key=lambda passage: not passage["kept"]):
                distinct.setdefault(passage["text"], passage)
            yield [list(distinct.values())] * len(whole)

    def _by_passage(self, row: Context) -> list[Context]:
        """The question with each of its first passages alone. Its own passage stays with all of them."""
        passages = [passage for passage in shared_document(row) if passage["kind"] != "passage"][
            : self.prompt.pieces
        ]
        return [{**row, "evidence": [[passage]] * len(row["options"])} for passage in passages] or [row]

    def conversations(self, rows: Iterable[Context]) -> Iterator[list[Conversation]]:
        """For each question, the text of each view."""
        return map(self._conversations, self._tokenized(rows))

    def texts_read(self, row: Context) -> tuple[str, str]:
        """The evidence and the question, as far as they fit into its prompt."""
        (row,) = self._tokenized([row])
        context, question = self._texts(row["question"], self._budget(row, 0))
        return self.guard.as_text(context), self.guard.as_text(question)

    def _views(self, row: Context, answer: int | None) -> list[Example]:
        return [self.conversation_tokenizer.example(view, answer) for view in self._conversations(row)]

    def _conversations(self, row: Context) -> list[Conversation]:
        if is_short(row["options"]):  # the shots show how to choose
            return list(self._rotations(row, []))
        rows = self._by_passage(row) if self.prompt.pieces else [row]
        shots = [self._turn(shot) for shot in self.shots.for_question(row)] if self.shots else []
        views = [view for variant in rows for view in self._rotations(variant, shots)]
        return (
            [*views, views[0].alone(self.prompt.question_free)] if self.prompt.normalise == "pmi" else views
        )

    def _rotations(self, row: Context, shots: list[Turn]) -> Iterator[Conversation]:
        budget = self._budget(row, 0)
        asked, _, groups, evidence_tokens = budget
        kinds = ["question", *(group[0]["kind"] for group in groups)]
        cut = self._count(
            kinds, [self._question_tokens(row), *self._needs(groups)], [asked, *evidence_tokens]
        )
        for order in self._listings(row):
            text, replies = self._written(row, budget, order)
            yield Conversation(row["id"], shots, text, replies, cut)

    def _listings(self, row: Context) -> list[list[int]]:
        prompt = self.prompt
        if prompt.rotations_for_several and row.get("choose") is not None:
            prompt = prompt.model_copy(update={"rotations": prompt.rotations_for_several})
        return listings(prompt, row["options"])

    def _turn(self, shot: Context) -> Turn:
        if shot["id"] not in self._turns:
            self._tokenize(texts_of(shot))
            order = listings(self.prompt, shot["options"])[0]
            text, replies = self._written(shot, self._budget(shot, 0), order)
            reply = replies[shot["labels"].index(str(shot["answer"]))]
            start = self.prompt.reply_start
            self._turns[shot["id"]] = Turn(text, f"{start} {reply}" if start else reply)
        return self._turns[shot["id"]]

    def _written(self, row: Context, budget: Budget, order: list[int]) -> tuple[str, list[str]]:
        """The prompt with the options in this order, and the reply that stands for each option."""
        options = row["options"]
        text = self._render(*self._texts(row["question"], budget), [options[i] for i in order])
        replies = (self._reply(option, order.index(index)) for index, option in enumerate(options))
        return text, list(map(self.guard.as_text, replies))

    def _render(self, context: str, question: str, options: Sequence[str]) -> str:
        """A special token in the template itself is meant as one."""
        as_text = self.guard.as_text
        return render(self.prompt, as_text(context), as_text(question), list(map(as_text, options)))

    def _reply(self, option: str, place: int) -> str:
        return (
            ascii_uppercase[place] if self.prompt.score == "letter" else option or "?"
        )  # RACE has empty ones

    def _question_tokens(self, row: Context) -> int:
        return len(self._ids[row["question"]]) if self.prompt.question else 0

    def _prompt_ids(self, context: str, question: str, options: Sequence[str]) -> np.ndarray:
        text = self._render(context, question, options)
        return np.array(self.tokenizer(text, split_special_tokens=True, verbose=False)["input_ids"], np.int32)

    def growth(self, options: Sequence[str]) -> int:
        """The tokens by which long options lengthen a prompt: they count for at most half of max_length."""
        self._tokenize(options)
        lengths = [len(self._ids[option]) for option in options]
        listed = sum(lengths) if "{options}" in self.prompt.template else 0
        scored = 0 if self.prompt.score == "letter" else max(lengths)
        return max(listed + scored - self.form.max_length // 2, 0)

    def _max_length(self, row: Context, without_question: int) -> int:
        """Near the model's limit, the evidence gives way. The question and its options never do."""
        if not (growth := self.growth(row["options"])):
            return self.form.max_length
        grown = min(self.form.max_length + growth, self.positions - _TEMPLATE_RESERVE)
        return int(max(grown, self.form.max_length, without_question + self._question_tokens(row) + 4))

    def encode(self, rows: Iterable[Context]) -> Iterator[Example]:
        for example in super().encode(rows):
            if example.length > self.positions:
                raise UserError(f"question {example.id} is longer than the model reads. Shorten its options.")
            yield example

    def _budget(self, row: Context, index: int) -> Budget:
        """The same for every option, since they share one prompt."""
        options = row["options"]
        question = row["question"]
        replies = [self._reply(option, place) for place, option in enumerate(options)]
        self._tokenize(replies)
        reply_tokens = max(len(self._ids[reply]) for reply in replies)
        bare = len(self._prompt_ids("", "", sorted(options)))
        limit = self._max_length(row, bare + reply_tokens) - reply_tokens
        room = limit - bare
        groups = by_kind(shared_document(row) if "{context}" in self.prompt.template else [])
        needs = self._needs(groups)
        shares = [group[0]["share"] for group in groups]
        rotated = [[options[index] for index in order] for order in self._listings(row)]
        while room > 0:
            asked, _, evidence_tokens = fit(room, self._question_tokens(row), 0, needs, shares)
            budget = self._in_whole_passages(row, Budget(asked, 0, groups, evidence_tokens))
            texts = self._texts(question, budget)
            excess = max(len(self._prompt_ids(*texts, listed)) for listed in rotated) - limit
            if excess <= 0:
                return budget
            room = min(room, asked + sum(evidence_tokens)) - excess
        raise UserError(
            f"question {row['id']}: the template leaves no room in {self.form.max_length} tokens. "
            f"Raise the reader's max_length."
        )

    def _texts(self, question: str, budget: Budget) -> tuple[str, str]:
        """The context and the question as far as they fit. A long question ends with what it asks."""
        passages = self._measured(budget.groups, budget.kept)
        offsets = self._offsets[question]
        read = [passage for passage in passages if passage["kept"]]
        context = _as_text(read, self.prompt.best_last)
        if not self.prompt.question:
            return context, ""
        is_whole = budget.asked == len(offsets)
        return context, question if is_whole else question[max(offsets[-budget.asked, 0], 0) :]
