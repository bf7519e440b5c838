"""Small PDF and Word files, and a corpus as it is read."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from anchorqa.documents.convert import Converter
from anchorqa.documents.formats import PANDOC
from anchorqa.retrieval.corpus import CorpusReader


@cache
def pandoc():
    from conftest import fetched

    return fetched(PANDOC)


def read(source, member=None, **settings):
    """The rows of a corpus, and its counts."""
    with TemporaryDirectory() as converted:
        reader = CorpusReader(Converter(pandoc(), Path(converted)), **settings)
        return list(reader.rows(source, member)), reader.counts


def texts(source, **settings):
    return [row["text"] for row in read(source, **settings)[0]]


def quotes(source, **settings):
    return [row["text"][row.get("quote_start") :] for row in read(source, **settings)[0]]


def write_pdf(path, *pages):
    """Each page is a list of lines, or of (x, y, text, size). One without any is like a scan."""
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(path) as pdf:
        for lines in pages:
            figure = Figure((8, 11))
            for number, line in enumerate(lines):
                x, y, text, size = (0.1, 0.8 - 0.02 * number, line, 10) if isinstance(line, str) else line
                figure.text(x, y, text, size=size)
            pdf.savefig(figure)


def write_docx(path, heading, *bullets):
    document = docx.Document()
    document.add_heading(heading)
    for text in bullets:
        document.add_paragraph(text, style="List Bullet")
    document.save(path)
