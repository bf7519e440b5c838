"""CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?$)[=+\-@\t\r]")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """A cell that would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    guarded = (
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    csv.writer(text).writerows(guarded)  # with its own line ends, it also quotes a lone carriage return
    return re.sub("\r\n?", "\n", text.getvalue())
