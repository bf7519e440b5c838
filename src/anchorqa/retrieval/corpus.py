"""Streams a corpus's files into one table of sentences or passages, each with its document and section."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from anchorqa.documents.convert import Converter
from anchorqa.documents.formats import FORMATS, PANDOC, RECORDS, is_document
from anchorqa.documents.language import NOT_ENGLISH, SAMPLE, is_foreign
from anchorqa.documents.paragraphs import Paragraph, UnreadableError, under_headings
from anchorqa.retrieval import text_files
from anchorqa.retrieval.passages import Excerpt, heading_line, paragraph_excerpts, passages
from anchorqa.retrieval.schema import SENTENCE_GROUP, SENTENCES, SKIPPED_FILE, Sentence
from anchorqa.retrieval.splitting import LONGEST_SENTENCE
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import LEFT_OUT, write_rows
from anchorqa.sources.opening import is_collection, plain_suffix, source_files

log = logging.getLogger(__name__)

WITHOUT_TEXT = f"{LEFT_OUT}files without text"
OTHER_FORMAT = f"{LEFT_OUT}files of another format"
UNREADABLE = f"{LEFT_OUT}files that are damaged, locked or too large"
NAMED_FILES = 20  # of those that are left out for one reason
EMPTY_RECORDS = f"{LEFT_OUT}records without text"


@dataclass(frozen=True)
class Settings:
    members: list[str | None]
    prose: bool | None = None
    passage_words: int | None = None


class File(NamedTuple):
    name: str  # for messages
    document: str  # its path within its folder or archive
    is_named: bool  # by the config itself, and not found in a folder or an archive
    stream: IO[bytes]
    faults: Counter[str]


class CorpusReader:
    """`counts` says how many excerpts were read, and what was left out."""

    def __init__(self, converter: Converter, prose: bool | None = None, passage_words: int | None = None):
        self.converter = converter
        self.prose = prose
        self.passage_words = passage_words
        self.unit = "passages" if passage_words else "sentences"
        self.counts: Counter[str] = Counter()

    def rows(self, source: Path, member: str | None = None) -> Iterator[Sentence]:
        for name, stream in source_files(source, member, self.counts):
            document = (name.removeprefix(str(source))[1:] or source.name).encode(errors="replace").decode()
            is_named = not is_collection(source) or PurePosixPath(document) == PurePosixPath(member or "")
            yield from self._counted_rows(File(name, document, is_named, stream, Counter()))

    def _counted_rows(self, file: File) -> Iterator[Sentence]:
        if not file.is_named and not is_document(file.name):
            self._leave_out(file, OTHER_FORMAT, "is in no format of documents. Save notes as .txt or .pdf.")
            return
        count = 0
        sample = ""
        try:
            for row in self._file_rows(file):
                count += 1
                if len(sample) < SAMPLE:
                    sample += f" {row['text']}"
                yield row
        except UnreadableError as error:
            # A corpus must hold no part of a file as if it were the whole.
            if file.is_named or count:
                raise UserError(f"{file.name} cannot be read: {error}") from None
            self._leave_out(file, UNREADABLE, f"cannot be read: {error}")
            return
        if not count:
            self._leave_out(file, WITHOUT_TEXT, "has no text. If it is a scan, give it a text layer by OCR.")
        if is_foreign(sample):
            log.warning("%s does not seem to be in English, so it may be searched and read badly.", file.name)
            self.counts[NOT_ENGLISH] += 1
        for fault, times in file.faults.items():
            log.warning("%s: %s: %s.", file.name, fault, f"{times:,}")
        self.counts.update({self.unit: count, **file.faults})

    def _leave_out(self, file: File, reason: str, message: str) -> None:
        log.warning("%s %s It is left out.", file.name, message)
        self.counts[reason] += 1
        if self.counts[reason] <= NAMED_FILES:
            self.counts[SKIPPED_FILE + file.document] += 1

    def _file_rows(self, file: File) -> Iterator[Sentence]:
        suffix = plain_suffix(file.name)
        # A note without a title or a heading, such as Iron.txt, has only its name to say what it is about.
        name = PurePosixPath(file.document).stem.removesuffix(suffix)
        stem = "" if file.is_named else name
        if suffix in RECORDS:
            for record in text_files.json_records(file.stream, file.faults):
                yield from _named(self._record_rows(record, file), record.title, *record.aliases)
        elif suffix in FORMATS:
            title, paragraphs, faults, aliases = self.converter.document(file.stream, FORMATS[suffix])
            file.faults.update(faults)
            yield from _named(self._excerpts(paragraphs, file.document, title, stem), title, name, *aliases)
        else:
            yield from _named(self._text_rows(file, stem), name if self.prose else stem)

    def _text_rows(self, file: File, stem: str) -> Iterator[Sentence]:
        if self.prose or (self.prose is None and not file.is_named):
            blocks = text_files.prose_blocks(text_files.prose_lines(file.stream, file.faults))
            yield from self._excerpts(under_headings(blocks), file.document, "", stem)
        elif self.passage_words:
            blocks = text_files.line_blocks(text_files.sentence_lines(file.stream, file.faults))
            yield from self._excerpts(under_headings(blocks), file.document, "", stem)
        else:
            for line in text_files.sentence_lines(file.stream, file.faults):
                for text in _as_it_is(line):
                    yield {"text": text, "document": file.document}

    def _record_rows(self, record: text_files.Record, file: File) -> Iterator[Sentence]:
        document = record.title or record.id or file.document
        if not record.contents:
            file.faults[EMPTY_RECORDS] += 1
        elif self.prose or self.passage_words:
            above = (record.heading,) if record.heading else ()
            paragraphs = (it._replace(headings=above + it.headings) for it in _prose(record.contents))
            yield from self._excerpts(paragraphs, document, record.title)
        else:
            for text in _as_it_is(record.contents):
                yield {"text": text, "document": document, "section": record.heading or None}

    def _excerpts(
        self, paragraphs: Iterable[Paragraph], document: str, title: str, stem: str = ""
    ) -> Iterator[Sentence]:
        for (headings, page), group in groupby(paragraphs, lambda it: (it.headings, it.page)):
            start = heading_line(title, headings) or heading_line(stem, [])
            section = f"page {page}" if page else (headings[-1] if headings else None)
            excerpts: Iterable[Excerpt] = (
                excerpt for paragraph in group for excerpt in paragraph_excerpts(paragraph)
            )
            if self.passage_words:
                excerpts = passages(excerpts, self.passage_words)
            for lead_in, quote, links in excerpts:
                yield {
                    "text": start + lead_in + quote,
                    "document": document,
                    "section": section,
                    "quote_start": len(start + lead_in),
                    "headings": list(headings) or None,
                    "links": [{"mention": text, "target": target} for text, target in links] or None,
                }


def _named(rows: Iterator[Sentence], *names: str) -> Iterator[Sentence]:
    """A document's rows, with its names in the first."""
    if first := next(rows, None):
        yield {**first, "names": list(dict.fromkeys(filter(None, names))) or None}
    yield from rows


def _prose(text: str) -> Iterator[Paragraph]:
    return under_headings(text_files.prose_blocks(map(str.strip, text.splitlines())))


def _as_it_is(text: str) -> list[str]:
    """The text, unless it is blank, or too long for a sentence: every hit would hold a copy of it."""
    if len(text) <= LONGEST_SENTENCE:
        return [text] if text else []
    return [excerpt.quote for paragraph in _prose(text) for excerpt in paragraph_excerpts(paragraph)]


def main(settings: Settings, files: list[Path], output: Path) -> None:
    reader = CorpusReader(Converter(Path(PANDOC)), settings.prose, settings.passage_words)

    def rows() -> Iterator[Sentence]:
        for file, member in zip(files, settings.members, strict=True):
            before = reader.counts[reader.unit]
            progress = Progress(f"Reading {file}", reader.unit)
            for row in reader.rows(file, member):
                progress.advance()
                yield row
            if reader.counts[reader.unit] == before:
                raise UserError(f"{file} holds no sentences. Add some, or remove it from the corpus.")

    write_rows(output, SENTENCES, rows(), reader.counts, group_size=SENTENCE_GROUP)


if __name__ == "__main__":
    run(main)
