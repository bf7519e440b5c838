"""A document as the lines that its reader sees, with the numbers and letters of its lists."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from string import ascii_uppercase
from typing import Any, NamedTuple

from anchorqa.documents.inlines import Node, nodes_in, plain_text
from anchorqa.runtime.tables import LEFT_OUT

PICTURES = f"{LEFT_OUT}pictures"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_FENCED = re.compile(r"(^[ \t]*(?:```|~~~).*\n(?s:.*?)^[ \t]*(?:```|~~~)[`~]*[ \t]*$)", re.MULTILINE)


class TextLine(NamedTuple):
    text: str
    place: str = ""  # such as "line 3" or "page 2", where the format has them
    continues: bool = False  # the paragraph of the line before it
    is_heading: bool = False
    is_code: bool = False
    indent: int = 0  # in plain text


def plain_lines(text: str) -> Iterator[TextLine]:
    lines = text.splitlines()
    for number, (before, line) in enumerate(zip(["", *lines], lines, strict=False), 1):
        if words := line.strip():
            is_heading = bool(re.match(r"#+ ", words))
            yield TextLine(
                words.lstrip("# ") if is_heading else words,
                place=f"line {number}",
                continues=bool(before.strip()),
                is_heading=is_heading,
                indent=len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()),
            )


def with_written_numbers(markdown: str) -> str:
    """Markdown counts a list's items anew, which would hide a gap. So its numbers are made plain text."""
    parts = _FENCED.split(markdown)
    parts[1::2] = map(textwrap.dedent, parts[1::2])
    for index in range(0, len(parts), 2):
        flush = re.sub(r"(?m)^[ \t]+", "", parts[index])
        parts[index] = re.sub(r"(?m)^((?:[-*+] +)?\d+)([.)])", r"\1\\\2", flush)
    return "".join(parts)


def tree_lines(tree: Node, faults: Counter[str]) -> list[TextLine]:
    """Of pandoc's tree."""
    faults.update([PICTURES] * len(nodes_in(tree["blocks"], "Image")))
    return [line for line in _lines(tree["blocks"]) if line.text]


def _lines(blocks: list[Node]) -> Iterator[TextLine]:
    for node in blocks:
        content: Any = node.get("c")
        match node["t"]:
            case "Para" | "Plain":
                yield from _broken(content)
            case "Header":
                yield TextLine(plain_text(content[2]), is_heading=True)
            case "CodeBlock":
                yield TextLine(content[1], is_code=True)
            case "LineBlock":
                yield from (TextLine(plain_text(line)) for line in content)
            case "BulletList":
                yield from (line for item in content for line in _marked("•", item))
            case "OrderedList":
                (start, style, _), items = content
                for number, item in enumerate(items, start):
                    yield from _marked(list_mark(number, style["t"]), item)
            case "DefinitionList":
                for term, definitions in content:
                    yield TextLine(plain_text(term))
                    yield from (line for blocks in definitions for line in _lines(blocks))
            case "Table":
                yield from _table_lines(content)
            case "Div" | "Figure":
                yield from _lines(content[-1])
            case "BlockQuote":
                yield from _lines(content)


def _broken(inlines: list[Node]) -> Iterator[TextLine]:
    runs = groupby(inlines, lambda node: node["t"] == "LineBreak")
    for number, run in enumerate(list(run) for is_break, run in runs if not is_break):
        yield TextLine(plain_text(run), continues=number > 0)


def list_mark(number: int, style: str) -> str:
    """The style has pandoc's name, such as UpperRoman."""
    if style.endswith("Roman"):
        return f"({'x' * (number // 10)}{_ROMAN_UNITS[number % 10]})"
    return f"{ascii_uppercase[(number - 1) % 26] if style.endswith('Alpha') else number}."


def _marked(mark: str, item: list[Node]) -> Iterator[TextLine]:
    lines = _lines(item)
    first = next(lines, TextLine(""))
    yield first._replace(text=f"{mark} {first.text}".strip())
    yield from lines


def _table_lines(content: list[Any]) -> Iterator[TextLine]:
    """A row is a line, unless its cells hold several."""
    *_, (_, head), bodies, (_, foot) = content
    for _, cells in [*head, *(row for _, _, subhead, rows in bodies for row in (*subhead, *rows)), *foot]:
        by_cell = [list(_lines(cell[-1])) for cell in cells]
        lines = [line for lines in by_cell for line in lines]
        is_flat = all(len(lines) < 2 for lines in by_cell)
        yield from [TextLine("\t".join(line.text for line in lines))] if is_flat else lines
