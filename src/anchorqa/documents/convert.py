"""Converts each document once: the result is kept under a digest of the file's content."""

import hashlib
import json
import os
from collections import Counter
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import IO

from anchorqa.documents.pandoc import Pandoc
from anchorqa.documents.paragraphs import Document, Paragraph, UnreadableError, unpacking
from anchorqa.runtime.code import code_hash
from anchorqa.runtime.files import write_text

CONVERTED = Path("results/.converted")
MAX_BYTES = 2**28
_VERSION = 1


class Converter:
    def __init__(self, pandoc: Path, cache: Path = CONVERTED):
        self.pandoc = Pandoc(pandoc)
        self.cache = cache

    def document(self, stream: IO[bytes], form: str) -> Document:
        """`form` is a value of `formats.FORMATS`."""
        with unpacking():
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UnreadableError("it is larger than 256 MiB. Split it into smaller documents.")
        if not content:
            return Document("", [], Counter())
        library = self._pdfminer if form == "pdf" else self.pandoc.program.version
        digest = hashlib.sha256(f"{_VERSION} {form} {library} {code_hash(__name__)}".encode())
        digest.update(content)
        path = self.cache / f"{digest.hexdigest()[:32]}.json"
        with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged entry is made again
            return _load(path)
        document = self._convert(content, form)
        _save(path, document)
        return document

    def _convert(self, content: bytes, form: str) -> Document:
        if form != "pdf":
            return self.pandoc.document(content, form)
        from anchorqa.documents.pdf import pdf_document  # which is slow to import

        return pdf_document(content)

    @cached_property
    def _pdfminer(self) -> str:
        return version("pdfminer.six")


def _load(path: Path) -> Document:
    stored = json.loads(path.read_bytes())
    paragraphs = [
        Paragraph(text, tuple(lead_ins), tuple(headings), page, is_whole, tuple(map(tuple, links)))
        for text, lead_ins, headings, page, is_whole, links in stored["paragraphs"]
    ]
    return Document(stored["title"], paragraphs, Counter(stored["faults"]), tuple(stored["aliases"]))


def _save(path: Path, document: Document) -> None:
    # The jobs of two corpora may convert one document at the same time.
    draft = path.with_suffix(f".{os.getpid()}")
    write_text(draft, json.dumps({"format_version": _VERSION, **document._asdict()}))
    draft.replace(path)
