"""Makes a wiki of a corpus of documents: the same table of pages that a parsed dump gives.

Each document and each section is an article, and its names are redirects to it. The anchors are the author's
links and, in an article without any, its mentions of other articles' names.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from anchorqa.documents.formats import is_document
from anchorqa.linking.matching import Matcher, is_whole_name, match_key
from anchorqa.linking.phrases import dictionary_key
from anchorqa.retrieval.outline import NESTING, Outline
from anchorqa.retrieval.passages import anchor_places
from anchorqa.retrieval.schema import SENTENCES, Sentence
from anchorqa.retrieval.scope import plain_name
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows, write_rows
from anchorqa.wikipedia.shards import SHARD

MAX_MEANINGS = 10  # a heading that more sections have, such as "Summary", names none of them
ABSTRACT_SENTENCES = 5
GRAPH_LINKS = 10  # the first links of an article are its properties in the entity graph
MISSING = "links that reach no document"
AMBIGUOUS = "links that may mean several documents"


class Anchor(NamedTuple):
    mention: str
    target: str
    # Its place in the article's text. Without one, it counts only in the anchor dictionary.
    start: int | None
    end: int | None


class Names:
    """Which articles a name, or the target of a link, may mean."""

    def __init__(self, outline: Outline):
        self.outline = outline
        meanings: dict[str, dict[str, str]] = defaultdict(dict)
        for title, names in outline.names.items():
            for name in names:
                # "Mercury (planet)" is also a meaning of "Mercury", and "Paris, Texas" of "Paris".
                for form in (name, re.sub(r" \(.*|, [A-Z].*", "", name)):
                    meanings[match_key(form)].setdefault(title, name)
        self.meanings = {key: it for key, it in meanings.items() if key and len(it) <= MAX_MEANINGS}
        documents = [title for title in outline.rows if NESTING not in title]
        self._by_path = {form(it): it for form in (_without_suffix, _as_key) for it in documents}

    def redirects(self) -> Iterator[tuple[str, str]]:
        """A name that several articles have is numbered in brackets, as a wiki qualifies a title."""
        for key, by_title in self.meanings.items():
            exact = [title for title, name in by_title.items() if match_key(name) == key]
            for number, title in enumerate(by_title, 1):
                if key != dictionary_key(re.sub(r" \([^()]*\)$", "", title)):
                    yield (
                        key if exact == [title] and key not in self.outline.rows else f"{key} ({number})",
                        title,
                    )

    def targets(self, written: str, document: str) -> list[str]:
        """`written` is a path or a name, and may end in #heading. A missing heading means its document."""
        address, _, fragment = written.partition("#")
        page, headings = unquote(re.sub(r"\?\w+=.*", "", address)), unquote(fragment).split("#")
        paths = (posixpath.join(posixpath.dirname(document), page), page.lstrip("/")) if page else (document,)
        keys = (form(posixpath.normpath(path)) for path in paths for form in (_as_key, _without_suffix))
        by_path = map(self._by_path.get, keys)
        if not (pages := list(filter(None, by_path))[:1]):
            named = list(self.meanings.get(match_key(_without_suffix(posixpath.basename(page))), ()))
            pages = [title for title in named if NESTING not in title] or named
        sections = [
            title
            for title in self.meanings.get(match_key(headings[-1]), ())
            if title.partition(NESTING)[0] in pages
            and all(match_key(it) in match_key(title) for it in headings)
        ]
        return sections[:1] or pages


def _without_suffix(path: str) -> str:
    """A site's link to iron.html means the source iron.md."""
    return _as_key(posixpath.splitext(path)[0] if is_document(path) else path)


def _as_key(path: str) -> str:
    return plain_name(path).casefold()


class Articles:
    def __init__(self, names: Names, counts: Counter[str]):
        self.names = names
        self.counts = counts
        self._matcher = Matcher(names.meanings)

    def article(self, title: str, rows: Sequence[Sentence]) -> Row:
        quotes = [row["text"][row.get("quote_start") or 0 :] for row in rows]
        text, abstract = "\n".join(quotes), "\n".join(quotes[:ABSTRACT_SENTENCES])
        links = [anchor for anchor in self._links(rows, quotes) if anchor.target != title]
        anchors = links or list(self._mentions(text, title))
        linked = [anchor.target for anchor in anchors if anchor.start is not None]
        properties = list(dict.fromkeys([title, *linked]))[: GRAPH_LINKS + 1]
        return {
            "title": title,
            "source": 0,
            "kind": "article",
            "text": text,
            "abstract": abstract,
            "abstract_end": len(abstract),
            "headings": [],
            **{f"{field}s": [getattr(anchor, field) for anchor in anchors] for field in Anchor._fields},
            "fields": ["link"] * len(properties),
            "values": properties,
        }

    def _links(self, rows: Sequence[Sentence], quotes: Sequence[str]) -> Iterator[Anchor]:
        """An ambiguous link leads to each of its meanings."""
        offset = 0
        for row, quote in zip(rows, quotes, strict=True):
            links = row.get("links") or []
            for link, place in zip(
                links, anchor_places([it["mention"] for it in links], quote), strict=False
            ):
                targets = self.names.targets(link["target"], row.get("document") or "")
                self.counts[{0: MISSING, 1: "links"}.get(len(targets), AMBIGUOUS)] += 1
                span = (offset + place, offset + place + len(link["mention"]))
                yield from (Anchor(dictionary_key(link["mention"]), target, *span) for target in targets)
            offset += len(quote) + 1

    def _mentions(self, text: str, title: str) -> Iterator[Anchor]:
        """The first mention of each name. It counts as a link if it is capitalised and unambiguous."""
        seen = set()
        for span in self._matcher.spans(text):
            targets = self.names.meanings[span.forms[0]]
            if span.forms[0] not in seen and title not in targets:
                seen.add(span.forms[0])
                self.counts["mentions of names"] += 1
                is_link = len(targets) == 1 and is_whole_name(text, span.start, span.end)
                place = (span.start, span.end) if is_link else (None, None)
                yield from (Anchor(match_key(text[span.start : span.end]), it, *place) for it in targets)


def pages(sentences: Path, counts: Counter[str]) -> Iterator[Row]:
    outline = Outline(sentences)
    names = Names(outline)
    articles = Articles(names, counts)
    ends = {title: spans[-1].stop for title, spans in outline.rows.items() if outline.names.get(title)}
    ending = defaultdict(list)
    for title, end in ends.items():
        ending[end].append(title)
    progress = Progress("Finding links", "articles", len(ends))
    open_rows: dict[str, list[Sentence]] = defaultdict(list)
    rows = read_rows(sentences, SENTENCES, ["text", "quote_start", "document", "links"]) if ends else ()
    for number, row in enumerate(rows):
        if (title := outline.title_of(number)) in ends:
            open_rows[title].append(row)
        for title in ending.get(number + 1, ()):
            yield articles.article(title, open_rows.pop(title, []))
            progress.advance()
    counts["articles"] = len(ends)
    for name, title in names.redirects():
        yield {"title": name, "source": 0, "kind": "redirect", "redirect": title}


def main(sentences: Path, output: Path) -> None:
    counts: Counter[str] = Counter()
    write_rows(output, SHARD, pages(sentences, counts), counts, group_size=2000)


if __name__ == "__main__":
    run(main)
