"""Removes what a document does not show as valid, since pandoc would keep it: hidden and struck text."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from lxml import etree

from anchorqa.documents.paragraphs import UnreadableError

MAX_MARKUP = 2**24  # bytes, unpacked
MAX_TAGS = 500_000
MAX_PARTS = 20_000
_MARKUP = ("", ".htm", ".html", ".ncx", ".opf", ".rels", ".xhtml", ".xml")
_UNSHOWN = (
    *("button", "iframe", "nav", "noscript", "script", "select", "style", "svg", "template"),
    *("del", "s", "strike"),
)
_UNSHOWN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "style": "urn:oasis:names:tc:opendocument:xmlns:style:1.0",
    "text": "urn:oasis:names:tc:opendocument:xmlns:text:1.0",
}
_WORD_UNSHOWN = (
    "w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false')]"
)
_UNSHOWN_STYLES = (
    f"//w:style[{_WORD_UNSHOWN}]/@w:styleId"
    " | //style:style[style:text-properties/@text:display='none']/@style:name"
)
_STYLES_BASED_ON = "//w:style[w:basedOn/@w:val=$style][not(w:rPr/w:vanish | w:rPr/w:strike)]/@w:styleId"
_UNSHOWN_RUNS = (
    f"//w:r[{_WORD_UNSHOWN}] | //a:r[a:rPr/@strike='sngStrike' or a:rPr/@strike='dblStrike']"
    " | /p:sld[@show='0' or @show='false']//a:r | //*[*/p:cNvPr[@hidden='1' or @hidden='true']]//a:r"
)
_STYLED_RUNS = (
    "//w:r[w:rPr/w:rStyle/@w:val=$style or ../w:pPr/w:pStyle/@w:val=$style] | //*[@text:style-name=$style]"
)
# They say nothing of the text, and take pandoc longer to read than a short document's text does.
_LOOKS = "w:latentStyles | w:style[@w:type='table']"
# Pandoc loses cells of a table whose first row continues a merged cell.
_MERGES_FROM_NOWHERE = "//w:tbl/descendant::w:tr[1]/w:tc/w:tcPr/w:vMerge"


def check_size(markup_bytes: int) -> None:
    if markup_bytes > MAX_MARKUP:
        raise UnreadableError(
            f"its text and markup unpack to over {MAX_MARKUP >> 20} MiB. Split it into smaller documents."
        )


def _check_tags(tags: int) -> None:
    if tags > MAX_TAGS:
        raise UnreadableError(f"its markup has over {MAX_TAGS:,} tags. Split it into smaller documents.")


def shown_html(markup: str) -> str:
    """Also without scripts and menus. Of style sheets, only the page's own count."""
    from bs4 import BeautifulSoup
    from soupsieve import SelectorSyntaxError

    _check_tags(markup.count("<"))
    page = BeautifulSoup(re.sub(r"\A\s*<\?xml[^>]*>", "", markup), "lxml")
    unshown = [*page(_UNSHOWN), *page.select("[hidden], dialog:not([open])"), *page(style=_UNSHOWN_STYLE)]
    for sheet in page("style", media=lambda media: media != "print"):
        for selector in _unshown_selectors(sheet.get_text()):
            with suppress(SelectorSyntaxError, NotImplementedError):  # a browser ignores such a rule too
                unshown += page.select(selector)
    for element in unshown:
        if element.name not in ("html", "body"):  # which a script shows once it has loaded
            element.extract()
    for section in page.select(r"[epub\:type~=titlepage]"):  # which pandoc would leave out
        del section["epub:type"]
    return str(page)


def _unshown_selectors(sheet: str) -> list[str]:
    """Of the rules that always hold, and not only within `@media print {...}` or the like."""
    selectors = []
    open_rules = []
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet)):
        if brace == "{":
            open_rules.append(text.rpartition(";")[2].strip())
        elif open_rules:
            selector = open_rules.pop()
            if not open_rules and _UNSHOWN_STYLE.search(text):
                selectors.append(selector)
    return selectors


def shown_package(content: bytes) -> bytes:
    """A DOCX, ODT, PPTX or EPUB file, which is a zip archive. Its pictures are never unpacked."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_PARTS:
                raise UnreadableError(f"it has over {MAX_PARTS:,} parts. Split it into smaller documents.")
            markup = [entry for entry in entries if _is_markup(entry.filename)]
            check_size(sum(entry.file_size for entry in markup))
            parts = {entry.filename: b"" for entry in entries}
            parts |= {entry.filename: _unpacked(archive, entry) for entry in markup}
        _check_tags(sum(part.count(b"<") for part in parts.values()))
        parts |= _shown_parts(parts)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, etree.LxmlError) as error:
        raise UnreadableError(
            f"it is damaged or locked ({error}). Save it again, without a password."
        ) from None
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def _is_markup(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _MARKUP and name != "word/stylesWithEffects.xml"


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the size that was checked, whatever the entry really holds."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{entry.filename} is packed in a way that the format forbids")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _shown_parts(parts: dict[str, bytes]) -> dict[str, bytes]:
    texts = re.compile(r"word/(document\d*|footnotes|endnotes|styles)\.xml|ppt/slides/\w+\.xml|content\.xml")
    parser = etree.XMLParser(resolve_entities=False)
    trees = {name: etree.fromstring(part, parser) for name, part in parts.items() if texts.fullmatch(name)}
    for name, tree in trees.items():
        for target in re.findall(rb"notesSlides/\w+\.xml", parts.get(_relations_of(name), b"")):
            _add_speakers_notes(
                tree, etree.fromstring(parts.get(f"ppt/{target.decode()}", b"<none/>"), parser)
            )
    if "word/styles.xml" in trees:
        sheet = trees["word/styles.xml"]
        for style in _found(sheet, _LOOKS):
            sheet.remove(style)
    styles = [style for tree in trees.values() for style in _found(tree, _UNSHOWN_STYLES)]
    for style in styles:
        heirs = (it for tree in trees.values() for it in _found(tree, _STYLES_BASED_ON, style=style))
        styles += [heir for heir in heirs if heir not in styles]
    for tree in trees.values():
        styled = [run for style in styles for run in _found(tree, _STYLED_RUNS, style=style)]
        for run in [*_found(tree, _UNSHOWN_RUNS), *styled]:
            run.clear(keep_tail=True)
        for merge in _found(tree, _MERGES_FROM_NOWHERE):
            merge.set(f"{{{_NAMESPACES['w']}}}val", "restart")
    pages = {name: part for name, part in parts.items() if name.endswith((".htm", ".html", ".xhtml"))}
    return {
        **{name: etree.tostring(tree, encoding="utf-8") for name, tree in trees.items()},
        **{name: shown_html(page.decode()).encode() for name, page in pages.items()},
    }


def _relations_of(name: str) -> str:
    return f"{PurePosixPath(name).parent}/_rels/{PurePosixPath(name).name}.rels"


def _add_speakers_notes(slide: Any, notes: Any) -> None:
    """Pandoc reads only what stands on the slide."""
    for shapes in _found(slide, "p:cSld/p:spTree"):
        shapes.extend(_found(notes, "//p:sp[p:nvSpPr/p:nvPr/p:ph/@type='body']"))


def _found(tree: Any, path: str, **variables: str) -> list[Any]:
    return tree.xpath(path, namespaces=_NAMESPACES, **variables)
