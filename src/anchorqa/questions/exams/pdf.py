"""The lines of an exam in a PDF. Layout analysis parts a list's marks from its text, so they are rejoined."""

import re
from collections import Counter
from collections.abc import Iterator

from anchorqa.documents.lines import TextLine
from anchorqa.documents.pdf import SAME_HEIGHT, heading_size, without_running_lines
from anchorqa.documents.pdf_lines import Line, page_boxes
from anchorqa.questions.exams.marks import POINTS, is_marked, number_of

_MARKS = re.compile(rf"{POINTS.pattern}|\(\d+\)")  # at the margin
COLUMN_WIDTH = 180  # points, at least
FULL_LINE = 0.6  # of the longest line. Only after a longer one can the text have been wrapped


def pdf_lines(content: bytes, faults: Counter[str]) -> Iterator[TextLine]:
    pages = [boxes or [] for boxes in page_boxes(content, faults)]
    large = heading_size(pages)
    kept = without_running_lines(pages, large, faults, lambda line: is_marked(TextLine(line.text)))
    by_page = [list(_in_reading_order([line for box in boxes for line in box])) for boxes in kept]
    full = FULL_LINE * max((len(line.text) for lines in by_page for line in lines), default=0)
    before = ""
    for number, lines in enumerate(by_page, 1):
        for line in lines:
            continues = len(before) >= full or line.text[0].islower()
            yield TextLine(line.text, f"page {number}", continues, line.size >= large)
            before = line.text


def _in_reading_order(lines: list[Line]) -> Iterator[Line]:
    """Column by column, with all that stands at one height as a line. A column starts where numbers do."""
    edges = [min((line.left for line in lines), default=0)]
    for left in sorted(line.left for line in lines if number_of(TextLine(line.text))):
        if left > edges[-1] + COLUMN_WIDTH:
            edges.append(left - 10)
    for left, right in zip(edges, [*edges[1:], float("inf")], strict=True):
        rows: list[list[Line]] = []
        for line in sorted((it for it in lines if left <= it.left < right), key=lambda it: -it.height):
            if not rows or rows[-1][0].height - line.height > SAME_HEIGHT:
                rows.append([])
            rows[-1].append(line)
        for row in rows:
            first, *others = sorted(row, key=lambda line: line.left)
            parts = [first, *(line for line in others if not _MARKS.fullmatch(line.text))]
            yield first._replace(text="\t".join(line.text for line in parts))
