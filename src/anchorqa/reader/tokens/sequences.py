"""Turns questions and their evidence into one token sequence per option."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from typing import Any, NamedTuple, cast

import numpy as np

from anchorqa.contexts.schema import POOLED, Context, Passage
from anchorqa.models.special_tokens import SpecialTokenGuard
from anchorqa.questions.schema import key_index
from anchorqa.reader.predictions import ALIKE_OPTIONS
from anchorqa.reader.tokens.budget import fill, fit
from anchorqa.reader.tokens.layout import Layout
from anchorqa.reader.tokens.parts import best_first, parts_of
from anchorqa.reader.tokens.settings import Format
from anchorqa.runtime.tables import in_batches

OUTSIDE = 0
PLAIN = 1
HIGHLIGHTED = 2
_CHUNK = 256
_CACHED_TEXTS = 200_000
_NOTHING = np.empty(0, dtype=np.int32)


class Tokens(NamedTuple):
    ids: np.ndarray
    first_segment: int
    cut: int
    marks: np.ndarray | None = None  # OUTSIDE the document, or PLAIN or HIGHLIGHTED in it
    divisor: float = 1.0  # of a prompted model's log-likelihood


@dataclass(frozen=True)
class Example:
    id: str
    sequences: list[Tokens]
    answer: int | None
    shared: int = 0  # tokens at the start of every sequence, which are computed once
    preamble: int = 0  # those of them that other questions start with too

    @property
    def length(self) -> int:
        return max(len(sequence.ids) for sequence in self.sequences)

    @property
    def width(self) -> int:
        """What batches are sorted by. Options that share a prompt stand in one sequence."""
        return self.tokens if self.shared else self.length

    @property
    def tokens(self) -> int:
        return sum(len(sequence.ids) - self.shared for sequence in self.sequences) + self.shared


class ReadPassage(Passage):
    """A passage, and how much of it fits."""

    kept: int  # characters
    tokens: int
    tokens_kept: int


def as_read(passage: ReadPassage) -> ReadPassage:
    """The passage without the text that did not fit."""
    return {**passage, "text": passage["text"][: passage["kept"]]}


class Highlighted(Context):
    # For each option, for each passage of its document: start, end, start, end, … of the key words.
    highlights: list[list[list[int]]]


class Budget(NamedTuple):
    """The tokens that are read of the question, of the option, and of each kind of evidence."""

    asked: int
    offered: int
    groups: list[list[Passage]]
    kept: list[int]


def common_length(*sequences: Iterable[int]) -> int:
    """How many tokens all the sequences start with."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, columns))


def by_kind(passages: list[Passage]) -> list[list[Passage]]:
    return [list(group) for _, group in groupby(passages, key=lambda passage: passage["kind"])]


def document(row: Context, option: int) -> list[Passage]:
    """The passages of an option's document: the question's own passage, then its evidence."""
    passages = row["evidence"][option] if "evidence" in row else []  # a first stage reads bare questions
    if not row["passage"]:
        return passages
    share = None if passages and passages[0]["share"] is None else 1.0
    return [{"kind": "passage", "source": row["id"], "text": row["passage"], "share": share}, *passages]


def texts_of(row: Context) -> Iterator[str]:
    yield row["question"]
    for index, option in enumerate(row["options"]):
        yield option
        yield from (passage["text"] for passage in document(row, index))


class Encoder:
    """`counts` adds up the tokens that were read and cut, by kind."""

    # Whether a question's passage that does not fit is read by its best parts. If not, its end is cut.
    searches_passages = False

    def __init__(self, tokenizer: Any, form: Format):
        self.tokenizer = tokenizer
        self.guard = SpecialTokenGuard(tokenizer)
        self.form = form
        self._keeps_offsets = form.highlight or form.prompt is not None
        self.counts: Counter[str] = Counter()
        self._ids: dict[str, np.ndarray] = {}
        self._offsets: dict[str, np.ndarray] = {}

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.tokenizer, self.form.kind)

    @cached_property
    def room(self) -> int:
        return self.form.max_length - self.layout.overhead(self.form.order)

    def encode(self, rows: Iterable[Context]) -> Iterator[Example]:
        """An example for each question, to train on."""
        return (views[0] for views in self.views(rows))

    def views(self, rows: Iterable[Context]) -> Iterator[list[Example]]:
        """For each question, the examples whose scores are averaged. All list the options in one order."""
        for row in self._tokenized(rows):
            if self._confuses(row["options"]):
                self.counts[ALIKE_OPTIONS] += 1
            yield self._views(row, key_index(row))

    def readings(self, rows: Iterable[Context]) -> Iterator[list[list[ReadPassage]]]:
        """For each question and option, the passages of its document, with `kept` characters of each read."""
        if not self._keeps_offsets:
            self._keeps_offsets = True
            self._ids = {}  # so that each text is tokenised again
        for row in self._tokenized(rows):
            budgets = (self._budget(row, index) for index in range(len(row["options"])))
            yield [self._measured(budget.groups, budget.kept) for budget in budgets]

    def _confuses(self, options: list[str]) -> bool:
        """Whether different options have the same tokens, as α and β have for a tokenizer without Greek."""
        return len({self._ids[option].tobytes() for option in options}) < len(set(options))

    def _budget(self, row: Context, index: int) -> Budget:
        groups = by_kind(document(row, index))
        question = self._ids[row["question"]]
        option = self._ids[row["options"][index]]
        shares = [group[0]["share"] for group in groups]
        asked, offered, evidence_tokens = fit(
            self.room, len(question), len(option), self._needs(groups), shares
        )
        return self._in_whole_passages(row, Budget(asked, offered, groups, evidence_tokens))

    def _in_whole_passages(self, row: Context, budget: Budget) -> Budget:
        """Pooled passages, and the parts of a passage that is searched, are read whole or not at all."""
        groups = list(budget.groups)
        evidence_tokens = list(budget.kept)
        for number, (group, room) in enumerate(zip(budget.groups, budget.kept, strict=True)):
            kind = group[0]["kind"]
            if kind == POOLED or (kind == "passage" and self.searches_passages):
                passages, ranked = self._divided(row, group, room)
                chosen = self._fitting(ranked, room)
                # With no room for any whole passage, the start of the best is read.
                groups[number] = (
                    sorted(passages, key=lambda it: it["text"] not in chosen) if chosen else ranked
                )
                evidence_tokens[number] = sum(chosen.values()) if chosen else room
        return budget._replace(groups=groups, kept=evidence_tokens)

    def _divided(self, row: Context, group: list[Passage], room: int) -> tuple[list[Passage], list[Passage]]:
        """The passages in the order of reading, and best first. From one that can never fit on, in parts."""
        for number, passage in enumerate(group):
            if (
                len(self._ids[passage["text"]]) > room
                and not self.form.highlight
                and len(parts_of(passage)) > 1
            ):
                distinct = {part["text"]: part for later in group[number:] for part in parts_of(later)}
                for earlier in group[:number]:
                    distinct.pop(earlier["text"], None)
                self._tokenize(distinct)
                parts = list(distinct.values())
                return [*group[:number], *parts], [*group[:number], *best_first(parts, row)]
        return group, group

    def _fitting(self, ranked: list[Passage], room: int) -> dict[str, int]:
        """The tokens of each text that is read. One that does not fit gives its room to the next."""
        chosen = {}
        for passage in ranked:
            if (need := len(self._ids[passage["text"]])) <= room:
                chosen[passage["text"]] = need
                room -= need
            elif self.form.highlight:  # highlights follow the passages' order, so nothing moves up
                break
        return chosen

    def _needs(self, groups: list[list[Passage]]) -> list[int]:
        return [sum(len(self._ids[passage["text"]]) for passage in group) for group in groups]

    def _measured(self, groups: list[list[Passage]], evidence_tokens: list[int]) -> list[ReadPassage]:
        passages: list[ReadPassage] = []
        for group, room in zip(groups, evidence_tokens, strict=True):
            needs = [len(self._ids[passage["text"]]) for passage in group]
            for passage, need, count in zip(group, needs, fill(room, needs), strict=True):
                text = passage["text"]
                end = len(text)
                if count < need:
                    end = int(self._offsets[text][count - 1, 1]) if count else 0
                passages.append({**passage, "kept": end, "tokens": need, "tokens_kept": count})
        return passages

    def _views(self, row: Context, answer: int | None) -> list[Example]:
        sequences = [self._sequence(row, option) for option in range(len(row["options"]))]
        return [Example(row["id"], sequences, answer)]

    def _tokenized(self, rows: Iterable[Context]) -> Iterator[Context]:
        """Each row, once the tokens of its texts are at hand."""
        for chunk in in_batches(rows, _CHUNK):
            if len(self._ids) > _CACHED_TEXTS:
                self._ids = {}
                self._offsets = {}
            self._tokenize({text for row in chunk for text in texts_of(row)})
            yield from chunk

    def _tokenize(self, texts: Iterable[str]) -> None:
        """Tokenise each text once: the same sentence is retrieved for many options."""
        if not (new := [text for text in texts if text not in self._ids]):
            return
        # The space joins texts for byte-level vocabularies. A "[SEP]" in a text stays text.
        encoded = self.tokenizer(
            [f" {self.guard.as_text(text)}" for text in new],
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=self._keeps_offsets,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        for text, ids in zip(new, encoded["input_ids"], strict=True):
            self._ids[text] = np.array(ids, dtype=np.int32)
        for text, spans in zip(new, encoded.get("offset_mapping", ()), strict=False):
            self._offsets[text] = np.array(spans, dtype=np.int32).reshape(-1, 2) - 1

    def _sequence(self, row: Context, index: int) -> Tokens:
        asked, offered, groups, evidence_tokens = self._budget(row, index)
        evidence = [np.concatenate([self._ids[passage["text"]] for passage in group]) for group in groups]
        question = self._ids[row["question"]]
        option = self._ids[row["options"][index]]
        needs = [len(tokens) for tokens in evidence]
        parts = {
            "d": np.concatenate(
                [_NOTHING, *(tokens[:n] for tokens, n in zip(evidence, evidence_tokens, strict=True))]
            ),
            # A long question ends with what it asks.
            "q": question[len(question) - asked :],
            "o": option[:offered],
        }
        ids, first_segment, start = self.layout.arrange(self.form.order, parts)
        kinds = ["question", "option", *(group[0]["kind"] for group in groups)]
        cut = self._count(kinds, [len(question), len(option), *needs], [asked, offered, *evidence_tokens])
        if not self.form.highlight:
            return Tokens(ids, first_segment, cut)
        marks = np.full(len(ids), OUTSIDE, dtype=np.int8)
        passages = document(row, index)
        marks[start : start + sum(evidence_tokens)] = self._marks(
            passages, cast(Highlighted, row)["highlights"][index], needs, evidence_tokens
        )
        return Tokens(ids, first_segment, cut, marks)

    def _marks(
        self, passages: list[Passage], spans: list[list[int]], needs: list[int], evidence_tokens: list[int]
    ) -> np.ndarray:
        """A mark for each kept token. `spans` holds the start and end of each key word, by passage."""
        touched = [np.empty(0, dtype=bool)]
        for passage, bounds in zip(passages, spans, strict=True):
            starts, ends = self._offsets[passage["text"]].T[:, :, None]
            touched.append(((starts < np.array(bounds[1::2])) & (ends > np.array(bounds[::2]))).any(axis=1))
        is_kept = [np.arange(need) < count for need, count in zip(needs, evidence_tokens, strict=True)]
        return np.where(np.concatenate(touched), HIGHLIGHTED, PLAIN)[np.concatenate([touched[0], *is_kept])]

    def _count(self, kinds: list[str], needs: list[int], read: list[int]) -> int:
        for kind, need, count in zip(kinds, needs, read, strict=True):
            self.counts[f"{kind} tokens read"] += count
            self.counts[f"{kind} tokens cut"] += need - count
        return sum(needs) - sum(read)
