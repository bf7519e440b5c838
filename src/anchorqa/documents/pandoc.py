"""The paragraphs of a document that pandoc reads."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anchorqa.documents.blocks import blocks_of, title_of
from anchorqa.documents.formulas import linear_formulas
from anchorqa.documents.inlines import Node, nodes_in
from anchorqa.documents.lines import TextLine, tree_lines, with_written_numbers
from anchorqa.documents.markdown import STAR, standard_markdown
from anchorqa.documents.notes import encoding_of, mended, names_in_front_matter, without_front_matter
from anchorqa.documents.paragraphs import Document, UnreadableError, under_headings
from anchorqa.documents.program import Program
from anchorqa.documents.shown import check_size, shown_html, shown_package

MAX_MARKDOWN = 2**22  # characters
_MARKDOWN = "gfm+definition_lists+wikilinks_title_after_pipe-emoji-yaml_metadata_block"
_CHEMISTRY = r"\newcommand{\ce}[1]{#1}" + "\n"  # pandoc drops a command that it does not know
_FORMATTING = re.compile(
    r"</?(?:a|b|br|code|del|em|font|i|img|ins|kbd|mark|s|small|span|strike|strong|sub|sup|u)"
    r"(?:\s[^>]*=[^>]*|\s+hidden)?\s*/?>|<!--.*",
    re.IGNORECASE | re.DOTALL,
)


class Pandoc:
    def __init__(self, folder: Path):
        self.program = Program(folder / "pandoc")

    def document(self, content: bytes, form: str) -> Document:
        faults: Counter[str] = Counter()
        with _within_depth():
            tree = self._tree(content, form, faults)
            self._write_out_formulas(tree)
            paragraphs = list(under_headings(blocks_of(tree, form)))
        return Document(title_of(tree), paragraphs, faults, tree.get("aliases", ()))

    def lines(self, content: bytes, form: str, faults: Counter[str]) -> list[TextLine]:
        with _within_depth():
            if form == "markdown":
                text = with_written_numbers(without_front_matter(_markdown_text(content, faults)))
                tree = self._markdown_tree(text, "+hard_line_breaks")
            else:
                tree = self._tree(content, form, faults)
            self._write_out_formulas(tree)
            return tree_lines(tree, faults)

    def _tree(self, content: bytes, form: str, faults: Counter[str]) -> Node:
        if form == "markdown":
            text = _markdown_text(content, faults)
            return self._markdown_tree(text) | {"aliases": names_in_front_matter(text)}
        if form == "html":
            from bs4.dammit import EncodingDetector

            declared = EncodingDetector.find_declared_encoding(content, is_html=True)
            is_legacy = declared and not declared.startswith("utf")
            return self._html_tree(
                _text(content, str(declared) if is_legacy else encoding_of(content), faults)
            )
        if form in ("latex", "org", "rst"):
            macros = _CHEMISTRY * (form == "latex")
            return self._read((macros + _text(content, encoding_of(content), faults)).encode(), form)
        if form == "rtf":  # pandoc drops a lone CR, and so would join a command to the next word
            return self._read(re.sub(rb"\r(?!\n)", b"\n", content), form)
        return self._read(shown_package(content), form)

    def _html_tree(self, markup: str) -> Node:
        return self._read(shown_html(markup).encode(), "html")

    def _markdown_tree(self, text: str, extensions: str = "") -> Node:
        if len(text) > MAX_MARKDOWN:
            raise UnreadableError(f"it is larger than {MAX_MARKDOWN >> 20} MiB. Split it, or name it .txt.")
        text = standard_markdown(without_front_matter(text))
        tree = self._read(f"{text}\n".encode(), _MARKDOWN + extensions)
        for node in nodes_in(tree, "RawInline"):
            # Any other tag in a sentence is its subject, as in "the <script> tag", or is none: a<b and c>d.
            if not _FORMATTING.fullmatch(node["c"][1]):
                node.update(t="Str", c=node["c"][1])
        if not nodes_in(tree, "RawInline", "RawBlock"):
            return tree
        # Pandoc leaves the HTML in Markdown unread, so the whole is read again as a page.
        self._write_out_formulas(tree)
        return self._html_tree(self._as_html(tree))

    def _write_out_formulas(self, tree: Node) -> None:
        """Pandoc gives a formula as TeX. Replace each by a line of plain text."""
        if formulas := nodes_in(tree, "Math"):
            blocks = [{"t": "Para", "c": [formula]} for formula in formulas]
            lines = linear_formulas(self._as_html({**tree, "blocks": blocks}))
            for formula, line in zip(formulas, lines, strict=True):
                formula.update(t="Str", c=line)

    def _read(self, content: bytes, source: str) -> Node:
        return json.loads(self.program.convert(content, source, "json").replace(STAR, "*"))

    def _as_html(self, tree: Node) -> str:
        return self.program.convert(json.dumps(tree).encode(), "json", "html")


@contextmanager
def _within_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UnreadableError("its parts are nested hundreds deep. Save it in a simpler form.") from None


def _markdown_text(content: bytes, faults: Counter[str]) -> str:
    return re.sub(r"\r\n?", "\n", _text(content, encoding_of(content), faults))


def _text(content: bytes, encoding: str, faults: Counter[str]) -> str:
    check_size(len(content))
    try:
        text = mended(content.decode(encoding, "surrogateescape"), faults)
    except (LookupError, UnicodeError) as error:
        raise UnreadableError(f"{error}. Save it as UTF-8.") from None
    if "\0" in text:
        raise UnreadableError("it holds a NUL byte, as no text does. Save it again, as UTF-8.")
    return text
