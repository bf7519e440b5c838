"""Questions from a DataFrame or from records, and answers as a DataFrame."""

import json
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from anchorqa.questions.records import is_empty_row
from anchorqa.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas as pd


def as_json_lines(questions: Any) -> str:
    """A line for each row. A key may come twice, as a heading may, and is then refused as one."""
    try:
        rows = [
            [f"{_as_json(str(name))}: {_as_json(value)}" for name, value in row] for row in _rows(questions)
        ]
    except (TypeError, ValueError) as error:
        raise UserError(
            f"the questions cannot be read: {error}. Give a DataFrame, a list of dicts, or a file's path."
        ) from None
    return "".join("{" + ", ".join(row) + "}\n" for row in rows)


def answers_frame(rows: list[dict[str, object]], questions: Any) -> "pd.DataFrame":
    """With the index of `questions`, if that is a DataFrame."""
    import pandas as pd

    frame = pd.DataFrame(rows).astype({"confidence": float})
    for column, true in (("right", "yes"), ("covered", "true"), ("doubtful_key", "true")):
        values = frame[column].eq(true)
        frame[column] = (
            values.astype("boolean").mask(frame[column].isna()) if frame[column].hasnans else values
        )
    if isinstance(questions, pd.DataFrame):
        is_filled = [not is_empty_row(json.loads(line)) for line in as_json_lines(questions).splitlines()]
        if len(frame) <= sum(is_filled):  # RACE has several questions in a row
            frame.index = questions.index[is_filled][: len(frame)]
    return frame


def _rows(questions: Any) -> list[list[tuple[Any, Any]]]:
    import pandas as pd

    if not isinstance(questions, pd.DataFrame):
        return [list({**record}.items()) for record in questions]
    frame = questions.reset_index(drop=questions.index.name in (None, *questions))
    # pandas reads a repeated heading as A.1, and turns whole numbers beside an empty cell into floats.
    names = [first if (first := re.sub(r"\.\d+$", "", str(name))) in frame else name for name in frame]
    columns = [column.convert_dtypes() if column.hasnans else column for _, column in frame.items()]
    return [list(zip(names, row, strict=True)) for row in zip(*(it.array for it in columns), strict=True)]


def _as_json(value: Any) -> str:
    return json.dumps(value, default=_plain_value)


def _plain_value(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, np.ndarray):
        return list(value)
    if isinstance(value, np.floating):
        return float(str(value))  # with the digits that its own precision has
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    return None if pd.isna(value) else str(value).removesuffix(" 00:00:00")
