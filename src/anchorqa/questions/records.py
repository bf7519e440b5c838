"""Questions from records: JSON, Parquet, or the rows of a sheet."""

import ast
import io
import json
import math
import random
import re
import tokenize
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, Self

from anchorqa.questions.fields import NAMES, Fields, find_fields, plain
from anchorqa.questions.headers import check_header
from anchorqa.questions.question import Draft
from anchorqa.questions.schema import OwnColumns
from anchorqa.questions.settings import Columns
from anchorqa.runtime.errors import UserError
from anchorqa.sources.opening import leave_out

LONG_TEXT = 8  # words
_QUOTES = ("'", '"')
_NOT_BLANK = re.compile(r"\S")
_EXAMPLE = '{"id": …, "question": {"stem": …, "choices": [{"label": …, "text": …}, …]}, "answerKey": …}'


class _Written(float):
    """A number that remembers its spelling, since the option 1.50 is not the option 1.5."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


def json_records(text: str, name: str, counts: Counter[str]) -> Iterator[tuple[str, Any]]:
    """Each record with its place. They may stand one to a line, spread over lines, or in an array."""
    decoder = json.JSONDecoder(parse_float=_Written, object_pairs_hook=_with_distinct_keys)
    position = 0
    counted = 0
    line = 1
    while start := _NOT_BLANK.search(text, position):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, position = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise UserError(
                f"{name}, line {line}: this is not valid JSON ({error.msg}, at line {error.lineno}, "
                f"column {error.colno}). Mend the record, or name the file .csv or .tsv if it is a table."
            ) from None
        except UserError as error:
            raise UserError(f"{name}, line {line}: {error}") from None
        except ValueError:
            raise UserError(f"{name}, line {line}: a number has too many digits. Put it in quotes.") from None
        except RecursionError:
            raise UserError(
                f"{name}, line {line}: the JSON is nested too deeply. Write {_EXAMPLE}."
            ) from None
        if isinstance(value := _unwrapped(value, f"{name}, line {line}", counts), list):
            yield from ((f"{name}, record {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value


def _with_distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise UserError(f"'{key}' and '{key}' mean the same. Rename or remove one.")
    return record


def _unwrapped(value: Any, place: str, counts: Counter[str]) -> Any:
    """The list in {"questions": [{…}, …]}. RACE has texts under that key, and not records."""
    entries = value.items() if isinstance(value, dict) else ()
    lists = [
        key for key, inner in entries if isinstance(inner, list) and inner and isinstance(inner[0], dict)
    ]
    chosen = next((key for key in lists if plain(key) in ("questions", "data", "items", "results")), None)
    if chosen is None:
        return value
    for key in lists:
        if key != chosen:
            leave_out(f"{place}, the list '{key}'", "lists beside the one that is read", counts)
    roles = (*NAMES["passage"], *NAMES["group"], *NAMES["document"])
    shared = {name: text for name, text in entries if plain(name) in roles}
    return [shared | record if isinstance(record, dict) else record for record in value[chosen]]


def drafts(place: str, record: Any, columns: Columns) -> Iterator[Draft]:
    """The questions in one record. Keys that have no role, such as the gold `fact1`, are left behind."""
    by_name = _fields(record, place)
    if "questions" in by_name and not columns.named:
        yield from _race(place, by_name)
        return
    if isinstance(by_name.get("question"), dict):  # as in ARC
        record = {key: value for key, value in record.items() if plain(key) != "question"} | by_name[
            "question"
        ]
    # A record may lack what a question may lack.
    optional = (columns.answer, columns.id, columns.passage, columns.group, columns.document)
    record = record | {
        name: None for name in optional if isinstance(name, str) and plain(name) not in by_name
    }
    try:
        fields = find_fields(list(record), columns)
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None
    check_header(list(record), fields, place, columns)
    draft = draft_of(place, list(record.values()), fields, columns.seed)
    yield replace(draft, group=draft.group or _level(by_name.get("exampleid")))


def draft_of(place: str, values: Sequence[Any], fields: Fields, seed: int) -> Draft:
    """`values` are a record's or a row's, in the order of its names."""
    parts = {role: None if _is_nan(values[index]) else values[index] for role, index in fields.single.items()}
    passages = [parts.get("passage"), *(values[index] for index in fields.more_passages)]
    if fields.more_passages and not any(isinstance(text, list | dict) for text in passages):
        parts["passage"] = "\n\n".join(str(text) for text in passages if not is_empty(text))
    named = enumerate(zip(fields.names, values, strict=False))
    own = {name: value for index, (name, value) in named if index not in fields.read and not is_empty(value)}
    draft = Draft(
        place,
        parts.get("id"),
        parts.get("question"),
        None,
        None,
        _answers(parts, fields, place),
        parts.get("passage"),
        parts.get("group"),
        parts.get("document"),
        has_answer_after_options=fields.single.get("answer", 0)
        > max(fields.options.values(), default=math.inf),
        unread=tuple(name for name, value in own.items() if _is_long(value)),
        own=own,
        is_meant_short="answers" in parts,
    )
    if fields.wrong:
        wrong = [values[index] for index in fields.wrong]
        return _shuffled(draft, wrong if len(wrong) > 1 else [_as_list(wrong[0])], seed)
    if fields.options:
        options = [
            math.nan if is_empty(values[index]) else values[index] for index in fields.options.values()
        ]
        labels = list(fields.options)
        # Kahoot's keys are its options' numbers, also where those options are numbers themselves.
        draft = replace(draft, has_own_labels="correctanswers" in map(plain, fields.names))
    else:
        options, labels = _choices(_as_list(parts.get("options")), place)
        draft = replace(draft, has_own_labels=labels is not None)
    if fields.usually and str(draft.answer) == "-1":  # how Hugging Face hides the answers of a test set
        draft = replace(draft, answer=None)
    return _without_gaps(replace(draft, options=options, labels=labels, usually=fields.usually))


def _answers(parts: dict[str, Any], fields: Fields, place: str) -> Any:
    """The short answers under `answers` come after that under `answer`."""
    key, others = parts.get("answer"), _as_list(parts.get("answers"))
    if is_empty(others) or (fields.has_options and not is_empty(key)):
        return key
    others = others.get("text", others) if isinstance(others, dict) else others  # as in SQuAD
    others = others if isinstance(others, list) else [others]
    has_other_key = any("correct" in plain(name) for name in fields.names) or isinstance(key, int)
    if not fields.has_options and (has_other_key or isinstance(others[0] if others else "", dict)):
        raise UserError(f"{place}: 'answers' may be the options. If so, name it 'options'.")
    return others if is_empty(key) else [key, *others]


def _without_gaps(draft: Draft) -> Draft:
    """An empty cell is no option. pandas writes one as NaN. The other options keep their labels."""
    if not isinstance(draft.options, list) or not any(map(_is_nan, draft.options)):
        return draft
    if not isinstance(draft.labels, list) and len(draft.options) > len(ascii_uppercase):
        return draft  # to be refused
    slots = draft.labels if isinstance(draft.labels, list) else list(ascii_uppercase[: len(draft.options)])
    present = {label: text for label, text in zip(slots, draft.options, strict=False) if not _is_nan(text)}
    return replace(draft, options=list(present.values()), labels=list(present), slots=list(map(str, slots)))


def _shuffled(draft: Draft, wrong: list[Any], seed: int) -> Draft:
    """The right answer among the wrong ones. The order depends on the question, and not on its place."""
    if draft.answer in (None, ""):
        raise UserError(f"{draft.place}: the right answer is missing beside the wrong ones. Add it.")
    listed = (item for value in wrong for item in (value if isinstance(value, list) else [value]))
    options = [draft.answer, *(item for item in listed if not is_empty(item))]
    order = list(range(len(options)))
    random.Random(f"{seed} {str(draft.question).split()}").shuffle(order)
    key = chr(ord("A") + order.index(0))
    return replace(draft, options=[options[index] for index in order], answer=key, has_own_labels=True)


def is_empty(value: Any) -> bool:
    return value is None or _is_nan(value) or (isinstance(value, str) and not value.strip())


def is_empty_row(record: Any) -> bool:
    return isinstance(record, dict) and bool(record) and all(map(is_empty, record.values()))


def own_columns(draft: Draft) -> OwnColumns:
    """Those that fit into a cell."""
    cells = {name: str(it) for name, it in draft.own.items() if name and not isinstance(it, list | dict)}
    names, texts = ([it.encode(errors="replace").decode() for it in part] for part in (cells, cells.values()))
    return {"names": names, "cells": texts}


def _is_long(value: Any) -> bool:
    return isinstance(value, str | list | dict) and len(str(value).split(maxsplit=LONG_TEXT)) >= LONG_TEXT


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _fields(record: Any, place: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise UserError(f"{place}: this is no question. Write {_EXAMPLE}.")
    return {plain(key): value for key, value in record.items()}


def _choices(choices: Any, place: str) -> tuple[Any, Any]:
    if isinstance(choices, dict):
        columns = _fields(choices, place)
        if "text" in columns:
            return columns["text"], columns.get("label")
        return list(choices.values()), list(choices)
    if isinstance(choices, list) and any(isinstance(choice, dict) for choice in choices):
        rows = [_fields(choice, place) for choice in choices]
        return [row.get("text") for row in rows], [row.get("label") for row in rows]
    return choices, None


def _race(place: str, fields: dict[str, Any]) -> Iterator[Draft]:
    questions = fields["questions"]
    options = fields.get("options")
    name = fields.get("id")
    answers = fields.get("answers", [None] * len(questions) if isinstance(questions, list) else None)
    columns: tuple[Any, ...] = (questions, options, answers)
    if not all(isinstance(column, list) for column in columns) or len(set(map(len, columns))) > 1:
        raise UserError(
            f"{place}: 'questions', 'options' and 'answers' must be lists of one length. Mend them."
        )
    for number, (question, choices, answer) in enumerate(zip(*columns, strict=True), 1):
        key = None if name is None else f"{name}-{number}"
        passage = fields.get("article")
        yield Draft(
            f"{place}, question {number}",
            key,
            question,
            choices,
            None,
            answer,
            passage,
            _level(name),
            fields.get("document"),
            has_own_labels=True,
        )


def _level(name: Any) -> str | None:
    """RACE's school level, with which its ids begin."""
    return next((level for level in ("middle", "high") if str(name).startswith(level)), None)


def _as_list(cell: Any) -> Any:
    """A cell that holds all the options, as pandas or JSON writes a list."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError, TypeError, tokenize.TokenError):
        if isinstance(cell, str) and cell.startswith(("[", "{")):
            # NumPy writes no commas, and Python would join neighbouring strings.
            tokens = tokenize.generate_tokens(io.StringIO(cell).readline)
            words = [token.string for token in tokens if token.string.strip()]
            pairs = zip(["", *words], words, strict=False)
            return ast.literal_eval(
                "".join("," * (a[-1:] in _QUOTES and b[0] in _QUOTES) + b for a, b in pairs)
            )
    return cell
