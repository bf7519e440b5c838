"""The paragraphs of a PDF. It marks none, so they are told by how its lines stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from statistics import quantiles

from anchorqa.documents.paragraphs import Document, Heading, Paragraph, under_headings
from anchorqa.documents.pdf_lines import Box, Line, page_boxes
from anchorqa.documents.wrapping import interrupts, starts_item, unwrapped
from anchorqa.runtime.tables import LEFT_OUT

BLANK_PAGES = f"{LEFT_OUT}pages without text"
RUNNING_LINES = f"{LEFT_OUT}running headers and page numbers"
MARGIN = 0.12  # of a page's height, at its head and at its foot
SAME_HEIGHT = 0.004  # likewise
HEADING_SIZE = 1.15  # times the size of most text
CELL_WORDS = 4
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*\d{1,3}[-– ]*(?:(?:of|/) ?\d+)?", re.IGNORECASE)
_STOP = re.compile(r"""[.!?]["'”’)]*(?:\s|$)""")


def pdf_document(content: bytes) -> Document:
    faults: Counter[str] = Counter()
    read = page_boxes(content, faults)
    if 0 < read.count([]) < len(read):
        faults[BLANK_PAGES] = read.count([])
    pages = [boxes or [] for boxes in read]
    large = heading_size(pages)
    blocks: list[Paragraph | Heading] = []
    for number, boxes in enumerate(without_running_lines(pages, large, faults), 1):
        _append_page(blocks, list(_page_blocks(boxes, number, large)))
    return Document("", list(under_headings(blocks)), faults)


def heading_size(pages: list[list[Box]]) -> float:
    """The least size of type that marks a heading."""
    sizes = Counter[float]()
    for line in (line for boxes in pages for box in boxes for line in box):
        sizes[line.size] += len(line.text)
    return HEADING_SIZE * max(sizes, key=sizes.__getitem__, default=0) or float("inf")


def without_running_lines(
    pages: list[list[Box]],
    large: float,
    faults: Counter[str],
    is_text: Callable[[Line], bool] = lambda _: False,
) -> list[list[Box]]:
    """A running line is a page number, or stands outermost on several pages with only its numbers changed."""

    def pattern(box: Box) -> tuple[str, bool]:
        return re.sub(r"\d+", "0", " ".join(line.text for line in box)), box[0].height > 0.5

    outermost = [
        [box for box in _outermost(boxes) if box[0].size < large and not any(map(is_text, box))]
        for boxes in pages
    ]
    repeats = Counter(found for boxes in outermost for found in set(map(pattern, boxes)))
    kept = []
    for boxes, outer in zip(pages, outermost, strict=True):
        running = [box for box in outer if repeats[pattern(box)] > 1 or _PAGE_NUMBER.fullmatch(box[0].text)]
        if len(running) == len(boxes):  # then they are the page's text
            running = []
        faults.update([RUNNING_LINES] * len(running))
        kept.append([box for box in boxes if box not in running])
    return kept


def _outermost(boxes: list[Box]) -> Iterator[Box]:
    heights = [line.height for box in boxes for line in box]
    for box in boxes:
        is_at_head = box[-1].height > 1 - MARGIN and box[0].height > max(heights) - SAME_HEIGHT
        is_at_foot = box[0].height < MARGIN and box[-1].height < min(heights) + SAME_HEIGHT
        if len(box) <= 2 and (is_at_head or is_at_foot):
            yield box


def _page_blocks(boxes: list[Box], page: int, large: float) -> Iterator[Paragraph | Heading]:
    rows = _rows(boxes, large)
    lengths = [len(line.text) for box in boxes for line in box]
    full = quantiles(lengths, n=5, method="inclusive")[-1] if len(lengths) > 1 else 0
    # A row stands where its first cell does.
    lines = [line for box in boxes for line in box if line not in rows or rows[line][0] == line]
    for (is_table, size), run in groupby(
        lines, lambda line: (line in rows, line.size * (line.size >= large))
    ):
        if is_table:
            header, *body = ("; ".join(cell.text for cell in rows[line]) for line in run)
            yield Paragraph(header, page=page, is_whole=True)
            yield from (Paragraph(row, (header,), page=page, is_whole=True) for row in body)
        elif size:
            yield Heading(unwrapped(line.text for line in run), -size, page)
        else:
            yield from _paragraphs([line.text for line in run], page, full)


def _rows(boxes: list[Box], large: float) -> dict[Line, list[Line]]:
    """The row of each table cell. Layout analysis reads a table by columns, as it does the page."""
    narrow = [box for box in boxes if all(len(line.text.split()) <= CELL_WORDS for line in box)]
    cells = sorted(
        (line for box in narrow for line in box if line.size < large), key=lambda line: line.height
    )
    by_height = defaultdict(list)
    height = -1.0
    for cell in cells:
        height = cell.height if cell.height - height > SAME_HEIGHT else height
        by_height[height].append(cell)
    rows = (sorted(row, key=lambda cell: cell.left) for row in by_height.values() if len(row) > 1)
    return {cell: row for row in rows for cell in row}


def _paragraphs(lines: list[str], page: int, full: float) -> Iterator[Paragraph]:
    """A paragraph ends with a line that is well short of `full` characters, or before a list's item."""
    paragraphs: list[list[str]] = []
    for line in lines:
        last = paragraphs[-1][-1] if paragraphs else ""
        has_ended = len(last) < 0.7 * full and not last.endswith(("-", ",")) and not line[0].islower()
        if not paragraphs or has_ended or interrupts(paragraphs[-1], line):
            paragraphs.append([])
        paragraphs[-1].append(line)
    lead_ins: tuple[str, ...] = ()
    for paragraph in paragraphs:
        text = unwrapped(paragraph)
        is_item = starts_item(paragraph[0])
        yield Paragraph(text, lead_ins if is_item else (), page=page)
        lead_ins = lead_ins if is_item else (text,)


def _append_page(blocks: list[Paragraph | Heading], page: list[Paragraph | Heading]) -> None:
    """A sentence that runs over a page's end stays whole, on the page where it starts."""
    match blocks[-1:], page[:1]:
        case [Paragraph(is_whole=False) as last], [Paragraph(is_whole=False) as first]:
            if first.text[:1].islower() and not _STOP.search(last.text[-3:]):
                end = stop.end() if (stop := _STOP.search(first.text)) else len(first.text)
                blocks[-1] = last._replace(text=unwrapped([last.text, first.text[:end]]))
                page[0] = first._replace(text=first.text[end:])
    blocks += page
