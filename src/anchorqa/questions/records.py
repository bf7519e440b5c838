"""Questions from records: the JSON of ARC, OpenBookQA, QASC and RACE, and their Hugging Face forms."""

import json
import re
from collections.abc import Iterator
from typing import Any

from anchorqa.questions.question import Draft
from anchorqa.runtime.errors import UserError

_NOT_BLANK = re.compile(r"\S")
_EXAMPLE = '{"id": …, "question": {"stem": …, "choices": [{"label": …, "text": …}, …]}, "answerKey": …}'


def json_records(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """Each record with its place. They may stand one to a line, spread over lines, or in an array."""
    decoder = json.JSONDecoder()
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
        except RecursionError:
            raise UserError(
                f"{name}, line {line}: the JSON is nested too deeply. Write {_EXAMPLE}."
            ) from None
        if isinstance(value, list):
            yield from ((f"{name}, record {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value


def drafts(place: str, record: Any) -> Iterator[Draft]:
    """The questions in one record. Keys not named here, such as the gold `fact1`, are left behind."""
    fields = _fields(record, place)
    if "questions" in fields:
        yield from _race(place, fields)
        return
    question = fields.get("question", fields.get("questionstem"))
    choices = fields.get("choices", fields.get("options"))
    if isinstance(question, dict):
        inner = _fields(question, place)
        question = inner.get("stem")
        choices = inner.get("choices", choices)
    options, labels = _choices(choices, place)
    answer = fields.get("answerkey", fields.get("answer"))
    passage = fields.get("passage", fields.get("article"))
    yield Draft(
        place, fields.get("id"), question, options, labels, answer, passage, _level(fields.get("exampleid"))
    )


def _fields(record: Any, place: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise UserError(f"{place}: this is no question. Write {_EXAMPLE}.")
    return {re.sub(r"[\s_]", "", key).lower(): value for key, value in record.items()}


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
            f"{place}, question {number}", key, question, choices, None, answer, passage, _level(name)
        )


def _level(name: Any) -> str | None:
    """RACE's school level, with which its ids begin."""
    return next((level for level in ("middle", "high") if str(name).startswith(level)), None)
