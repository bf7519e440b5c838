"""Opens a file that is neither a sheet nor records: an exam in a document, or an export of Moodle."""

import mimetypes
import re
from collections import Counter
from pathlib import Path

from anchorqa.documents.formats import FORMATS, PANDOC
from anchorqa.documents.lines import TextLine, plain_lines
from anchorqa.documents.pandoc import Pandoc
from anchorqa.documents.paragraphs import UnreadableError
from anchorqa.questions.exams import moodle
from anchorqa.questions.exams.marks import key_of, option_of, with_plain_marks
from anchorqa.questions.exams.parse import exam_drafts, is_exam
from anchorqa.questions.question import Draft
from anchorqa.runtime.errors import UserError
from anchorqa.sources.opening import decoded, plain_suffix

FORMS = (
    "Questions are read from sheets (CSV, TSV, XLSX), records (JSON, Parquet), Moodle XML, GIFT, and exams "
    "with numbered questions in Markdown, DOCX, PDF, HTML or plain text."
)
# What a file is, by how it starts.
_SIGNATURES = {
    b"%PDF": "a PDF. Name it .pdf",
    b"PK\x03\x04": "an archive or an Office file. Give it its own suffix, such as .docx or .xlsx",
    b"\xd0\xcf\x11\xe0": "in an old format of Office. Save it as .docx or .xlsx",
    b"PAR1": "Parquet. Name it .parquet",
}


def document_drafts(content: bytes, name: str, counts: Counter[str]) -> list[Draft]:
    if form := FORMATS.get(plain_suffix(name)):
        lines = _converted(content, name, form, counts)
    else:
        text = _text(content, name)
        if re.match(r"\s*<[?!a-z]", text):
            if not re.search(r"<quiz[\s>]", text):
                raise _seems(name, "XML or HTML, but no export of Moodle. If it is a page, name it .html")
            return list(moodle.drafts_of(moodle.xml_questions(content, name), counts))
        lines = list(plain_lines(text))
        has_marks = any(option_of(line) or key_of(line) for line in lines)
        if plain_suffix(name) == ".gift" or (moodle.is_gift(text) and not has_marks):
            return list(moodle.drafts_of(moodle.gift_questions(text, name), counts))
    if not is_exam(marked := with_plain_marks(lines)):
        raise _seems(name, _what_lines_are(lines))
    return exam_drafts(marked, name, counts)


def _converted(content: bytes, name: str, form: str, counts: Counter[str]) -> list[TextLine]:
    try:
        if form == "pdf":
            from anchorqa.questions.exams.pdf import pdf_lines  # which is slow to import

            return list(pdf_lines(content, counts))
        if not Path(PANDOC).exists():
            raise UserError(f"{name} is a document in an archive. Unpack it, or name it as the 'member'.")
        return Pandoc(Path(PANDOC)).lines(content, form, counts)
    except UnreadableError as error:
        raise UserError(f"{name} cannot be read: {error}") from None


def _text(content: bytes, name: str) -> str:
    for start, what in _SIGNATURES.items():
        if content.startswith(start):
            raise _seems(name, what)
    if "\0" in (text := decoded(content)):
        raise _seems(name, f"binary data, and its suffix says {mimetypes.guess_type(name)[0] or 'nothing'}")
    return text


def _what_lines_are(lines: list[TextLine]) -> str:
    if not lines:
        return "empty, or a scan. If it is a scan, give it a text layer by OCR"
    if any(all(line.text.count(mark) > 1 for line in lines[:5]) for mark in ",;\t") and len(lines) > 1:
        return "a table. Save it as .csv, .tsv or .xlsx"
    return "notes, which go after --from. If it is an exam, begin its questions as '1.' and options as 'A.'"


def _seems(name: str, what: str) -> UserError:
    return UserError(f"{name} seems to be {what}. {FORMS}")
