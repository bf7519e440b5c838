"""Prints users' text as text: neither rich's markup nor a terminal's control codes take effect."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Cell = str | Text


def visible(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: Cell, style: str = "") -> Text:
    return text if isinstance(text, Text) else Text(visible(text), style)


def say(text: Cell, style: str = "") -> None:
    Console().print(plain(text, style))


def heading(text: str) -> None:
    say(f"\n{text}", "bold")


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim", padding=(0, 1, 0, 0)
    )
    for name in header:
        grid.add_column(plain(name), overflow="fold")
    for row in rows:
        grid.add_row(*map(plain, row))
    Console().print(grid)


def shortened(text: str, limit: int = 240) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
