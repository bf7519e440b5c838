"""The headings and paragraphs in pandoc's tree. An item gets its list's lead-in, and a row its header."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from anchorqa.documents.inlines import Node, links_in, nodes_in, plain_text
from anchorqa.documents.paragraphs import Heading, Paragraph

LONGEST_ROW = 600  # characters. The cells of a longer row are read one by one
LONGEST_LEAD_IN = 300

Cell = list[Node]
LeadIns = tuple[str, ...]
Blocks = Iterator[Paragraph | Heading]


def title_of(tree: Node) -> str:
    return _meta_text(tree, "title")


def blocks_of(tree: Node, form: str) -> Blocks:
    if form == "docx":  # pandoc moves the paragraphs of these styles out of the text
        yield from (Paragraph(_meta_text(tree, key)) for key in ("subtitle", "author", "date", "abstract"))
    yield from _blocks(tree["blocks"], ())


def _meta_text(tree: Node, key: str) -> str:
    lines = nodes_in(tree["meta"].get(key), "MetaInlines", "Para", "Plain")
    return " ".join(plain_text(line["c"]) for line in lines)


def _blocks(nodes: list[Node], lead_ins: LeadIns) -> Blocks:
    before = ""  # the paragraph right above
    for node in _unboxed(nodes):
        introduced = (*lead_ins, before[-LONGEST_LEAD_IN:]) if before else lead_ins
        content: Any = node.get("c")
        before = ""
        match node["t"]:
            case "Para" | "Plain":
                before = plain_text(content)
                yield Paragraph(before, lead_ins, links=links_in(content))
            case "Header":
                yield Heading(plain_text(content[2]).removesuffix(" #").rstrip("¶ "), content[0])
            case "CodeBlock":
                yield from (
                    Paragraph(part.strip("\n"), introduced, is_whole=True)
                    for part in content[1].split("\n\n")
                )
            case "LineBlock":
                yield from (Paragraph(plain_text(line), lead_ins) for line in content)
            case "BulletList" | "OrderedList":
                for item in content if node["t"] == "BulletList" else content[1]:
                    yield from _blocks(item, introduced)
            case "DefinitionList":
                yield from _definitions(content, introduced)
            case "Table":
                yield from _table(content, introduced)
        if node["t"] in ("Para", "Plain", "Header", "LineBlock"):
            for footnote in nodes_in(content, "Note"):
                yield from _blocks(footnote["c"], ())


def _unboxed(nodes: list[Node]) -> Iterator[Node]:
    """Without the boxes that only lay text out, so that a lead-in reaches a list in one."""
    for node in nodes:
        match node["t"]:
            case "Div":
                yield from _unboxed(node["c"][1])
            case "BlockQuote":
                yield from _unboxed(node["c"])
            case "Figure":
                _, (_, caption), body = node["c"]
                yield from _unboxed([*body, *caption])
            case _:
                yield node


def _definitions(entries: list[Any], lead_ins: LeadIns) -> Blocks:
    for term, definitions in entries:
        text = plain_text(term)
        blocks = list(_blocks([node for nodes in definitions for node in nodes], (*lead_ins, text)))
        yield from blocks if any(block.text for block in blocks) else [Paragraph(text, lead_ins)]


def _table(content: list[Any], lead_ins: LeadIns) -> Blocks:
    _, (_, caption), columns, (_, head), bodies, (_, foot) = content
    if title := _cell_text(caption):
        yield Paragraph(title, lead_ins)
        lead_ins = (title[:LONGEST_LEAD_IN],)
    body = [row for _, _, subhead, rows in bodies for row in (*subhead, *rows)]
    grid = list(_grid([*head, *body, *foot], len(columns)))
    header_rows, rows = grid[: len(head)], grid[len(head) :]
    headers = [
        " ".join(dict.fromkeys(map(_cell_text, cells))).strip() for cells in zip(*header_rows, strict=True)
    ]
    if not rows or len(columns) == 1 or any(map(_is_long, header_rows)):  # the table only lays text out
        headers, rows = [], grid
    filled = {number for row in rows for number, cell in enumerate(row) if _cell_text(cell)}
    yield Paragraph("; ".join(text for number, text in enumerate(headers) if text and number not in filled))
    for number, row in enumerate(rows):
        yield from _row(row, headers, lead_ins)
        if number == 0 and not any(headers) and len(columns) > 1 and not _is_long(row):
            lead_ins = (*lead_ins, _row_text(row, []))  # it may be a header that is not marked as one


def _grid(rows: list[Any], width: int) -> Iterator[list[Cell]]:
    """A cell for each column of each row. A merged cell stands in every place that it covers."""
    last_rows = [-1] * width  # down to which each column is taken
    places: list[Cell] = [[] for _ in range(width)]
    for number, (_, cells) in enumerate(rows):
        free = [column for column in range(width) if last_rows[column] < number]
        places = [cell if last_rows[column] >= number else [] for column, cell in enumerate(places)]
        for _, _, row_span, column_span, cell in cells:
            for column in free[:column_span]:
                places[column] = cell
                last_rows[column] = number + row_span - 1
            free = free[column_span:]
        yield places


def _row(row: list[Cell], headers: list[str], lead_ins: LeadIns) -> Blocks:
    if not _is_long(row):
        yield Paragraph(_row_text(row, headers), lead_ins, is_whole=True, links=links_in(row))
        return
    label = _cell_text(row[0]) if len(_cell_text(row[0])) < LONGEST_LEAD_IN else ""
    for header, cell in _headed(row, headers):
        yield from _blocks(cell, (*lead_ins, "" if cell is row[0] else label, header))


def _is_long(row: list[Cell]) -> bool:
    return len(_row_text(row, [])) > LONGEST_ROW or bool(nodes_in(row, "Header", "Table"))


def _row_text(row: list[Cell], headers: list[str]) -> str:
    texts = ((header, _cell_text(cell)) for header, cell in _headed(row, headers))
    return "; ".join(f"{header.rstrip(':')}: {text}" if header else text for header, text in texts if text)


def _headed(row: list[Cell], headers: list[str]) -> list[tuple[str, Cell]]:
    """Each cell once, with the headers of the columns that it covers."""
    cells: dict[int, tuple[Cell, list[str]]] = {}
    for cell, header in zip_longest(row, headers):
        cells.setdefault(id(cell), (cell, []))[1].append(header)
    return [(", ".join(dict.fromkeys(filter(None, above))), cell) for cell, above in cells.values()]


def _cell_text(cell: Cell) -> str:
    """In one line. A table within it is read by `_row`, and only its words count here."""
    lines = nodes_in(cell, "Para", "Plain", "Header", "CodeBlock", "LineBlock", "DefinitionList")
    return " ".join(word for block in _blocks(lines, ()) for word in block.text.split())
