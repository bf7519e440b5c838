"""Turns the <page> elements of a MediaWiki XML export into rows of a shard."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import pyarrow as pa

from anchorqa.runtime.errors import UserError
from anchorqa.wikipedia.chunks import Dump
from anchorqa.wikipedia.shards import SHARD
from anchorqa.wikipedia.site import MAIN, Site, read_site
from anchorqa.wikipedia.wikitext import render

# MediaWiki escapes every < in text, so these bytes always start a page.
PAGE = b"<page>"
# Wikimedia's wikis refuse to save a page of over 2 MiB.
MAX_PAGE_CHARACTERS = 1 << 24

_REDIRECT = re.compile(r"\s*+#(?i:redirect)\w*+[\s:]*+\[\[:?([^\[\]|\n]++)")
_LOCAL_REDIRECT = re.compile(r"\s*+#\w++[\s:]*+\[\[:?([^\[\]|\n]++)")
_BETWEEN_PARTS = re.compile(rb"</mediawiki>\s*(?:<\?xml[^>]*>\s*)?<mediawiki\b[^>]*>")  # of a joined export
_TITLE = re.compile(rb"<title>([^<]*)")


@dataclass(frozen=True)
class Export:
    """One XML document."""

    name: str
    source: int
    site: Site


@dataclass(frozen=True)
class Parsed:
    """A chunk's whole pages, and the XML on either side. `tail` is None if no page starts in it."""

    head: bytes
    rows: pa.RecordBatch
    counts: Counter[str]
    tail: bytes | None


def open_export(name: str, source: int, beginning: bytes) -> Export:
    header = beginning.partition(PAGE)[0]
    if b"<mediawiki" not in header[:4096]:
        raise UserError(f"{name} is no MediaWiki XML export. Give a pages-articles dump: .xml or .xml.bz2.")
    try:
        return Export(name, source, read_site(header))
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{name} has a malformed <siteinfo>: {error}. Download or export it again.") from None


def parse_chunk(export: Export, chunk: bytes | tuple[Dump, int]) -> Parsed:
    xml = chunk if isinstance(chunk, bytes) else chunk[0].read(chunk[1])
    first = xml.find(PAGE)
    last = xml.rfind(PAGE)
    if first < 0:
        return Parsed(xml, *parse_pages(export, b""), None)
    return Parsed(xml[:first], *parse_pages(export, xml[first:last]), xml[last:])


def parse_pages(export: Export, xml: bytes) -> tuple[pa.RecordBatch, Counter[str]]:
    counts: Counter[str] = Counter()
    rows = [row for page in _elements(export, xml) if (row := _row(export, page, counts))]
    return pa.RecordBatch.from_pylist(rows, SHARD), counts


def _elements(export: Export, xml: bytes) -> list[ElementTree.Element]:
    try:
        return ElementTree.fromstring(b"<pages>%b</pages>" % _BETWEEN_PARTS.sub(b"", xml)).findall("page")
    except ElementTree.ParseError as error:
        titles = _TITLE.findall(b"\n".join(xml.split(b"\n")[: error.position[0]]))
        place = f" at or after the page '{titles[-1].decode(errors='replace')}'" if titles else ""
        raise UserError(
            f"{export.name} has malformed XML{place}: {ErrorString(error.code)}. Download or export it again."
        ) from None


def _row(export: Export, page: ElementTree.Element, counts: Counter[str]) -> dict[str, Any] | None:
    title = page.findtext("title", "").strip()
    revisions = page.findall("revision")
    text = revisions[-1].findtext("text", "") if revisions else ""
    counts["pages"] += 1
    if not _is_main(page, title, export.site):
        counts["dropped: pages of other namespaces"] += 1
        return None
    row = {"title": title, "source": export.source}
    if (target := _redirect(page, text)) is not None:
        return row | {"kind": "redirect", "redirect": export.site.title(target)}
    if not title or not text.strip() or revisions[-1].findtext("model", "wikitext") != "wikitext":
        counts["dropped: pages without wikitext"] += 1
        return None
    if len(text) > MAX_PAGE_CHARACTERS:
        raise UserError(
            f"{export.name}: the page '{title}' has over {MAX_PAGE_CHARACTERS:,} characters. Remove it."
        )
    return row | vars(render(title, text, export.site, counts))


def _is_main(page: ElementTree.Element, title: str, site: Site) -> bool:
    if (number := page.findtext("ns")) is not None:
        return number.strip() == str(MAIN)
    # Old schemas have no <ns>.
    prefix, colon, _ = title.partition(":")
    return not colon or site.namespace(prefix) == MAIN


def _redirect(page: ElementTree.Element, text: str) -> str | None:
    element = page.find("redirect")
    if element is not None and (title := element.get("title")):
        return title
    # Old schemas leave the target to the text.
    written = (_REDIRECT if element is None else _LOCAL_REDIRECT).match(text)
    return written[1] if written else None if element is None else ""
