"""Renders a page's wikitext as prose, with its links, anchors and properties.

The steps follow MediaWiki's order: opaque tags, templates, tables, headings, links. Each takes linear time.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TypedDict

from anchorqa.wikipedia import layout, links, tags
from anchorqa.wikipedia.marks import GAP, restore
from anchorqa.wikipedia.site import Site
from anchorqa.wikipedia.templates import Expansion

_LIST_TITLE = re.compile(r"Lists? of |Index of .* (?:articles|topics)$")
_REFERS_TO = re.compile(
    r"\b(?:may|can|might) (?:also )?(?:refer to|mean|stand for)[^.\n]{0,40}:$", re.MULTILINE
)
_ANY_LINK = re.compile(r"\[\[[^\[\]\n]++\]\][a-z]*+")
_FIELD_NUMBER = "0123456789 "


class Heading(TypedDict):
    start: int  # of its section, in the page's text
    text: str


@dataclass(frozen=True)
class Rendered:
    """`mentions` and `targets` list every anchor. Those in `text` come first, and have spans."""

    kind: str
    text: str
    abstract_end: int
    abstract: str
    headings: list[Heading]
    starts: list[int]
    ends: list[int]
    mentions: list[str]
    targets: list[str]
    categories: list[str]
    fields: list[str]
    values: list[str]


def render(title: str, wikitext: str, site: Site, counts: Counter[str]) -> Rendered:
    templates = Expansion(title)
    text = templates.expand(tags.resolve_opaque(wikitext, counts))
    text, categories, captions = links.remove_foreign(text, site)
    text, tables = layout.remove_tables(f"\n{text}\n")
    lead, sections, appendices = layout.sections(tags.strip_html(text))
    abstract, early = links.extract(_clean(layout.paragraphs(lead, is_lead=True)), site)
    body, headings, late = _body(sections, site, len(abstract) + bool(abstract))
    linked = [(name, value) for name, value in templates.fields if "[[" in value]
    others = _aside([*tables, *captions, appendices, *(value for _, value in linked)], site)
    pairs = [
        (_field(name), target)
        for name, value in linked
        for target in links.targets_in(tags.decode_entities(value), site)
    ]
    counts["dropped: tables"] += len(tables)
    counts["dropped: templates"] += templates.removed.total()
    return Rendered(
        kind=_kind(title, abstract, templates, wikitext),
        text="\n".join(filter(None, [abstract, body])),
        abstract_end=len(abstract),
        abstract=abstract,
        headings=headings,
        starts=early.starts + late.starts,
        ends=early.ends + late.ends,
        mentions=early.mentions + late.mentions + others.mentions,
        targets=early.targets + late.targets + others.targets,
        categories=[name for name in categories if name],
        fields=[name for name, _ in pairs],
        values=[target for _, target in pairs],
    )


def _body(sections: list[tuple[str, str]], site: Site, offset: int) -> tuple[str, list[Heading], links.Links]:
    """The sections' prose, which starts at `offset` of the page's text, with its headings and its links."""
    texts = []
    headings = []
    found = links.Links([], [], [], [])
    for heading, content in sections:
        text, in_section = links.extract(_clean(layout.paragraphs(content, is_lead=False)), site, offset)
        if text:
            texts.append(text)
            headings.append(Heading(start=offset, text=links.extract(_clean(heading), site)[0]))
            for column, values in zip(found, in_section, strict=True):
                column.extend(values)  # type: ignore[attr-defined]
            offset += len(text) + 1
    return "\n".join(texts), headings, found


def _clean(text: str) -> str:
    return layout.tidy(tags.decode_entities(layout.strip_emphasis(text)))


def _aside(parts: list[str], site: Site) -> links.Links:
    """The links outside the prose: in tables, captions, appendices and infoboxes."""
    text = "\n".join(_ANY_LINK.findall("\n".join(parts)))
    text = tags.strip_html(links.remove_foreign(text, site)[0]).replace(GAP, "")
    return links.extract(_clean(text), site)[1]


def _field(name: str) -> str:
    """One name for `Leader_name1` and `leader name2`."""
    name = " ".join(restore(name.replace(GAP, "")).replace("_", " ").lower().split())
    return name.rstrip(_FIELD_NUMBER) or name


def _kind(title: str, abstract: str, templates: Expansion, wikitext: str) -> str:
    marked = templates.marks_disambiguation or "__DISAMBIG__" in wikitext
    if marked or title.endswith("(disambiguation)") or _REFERS_TO.search(abstract.partition("\n")[0][:200]):
        return "disambiguation"
    return "list" if templates.marks_list or _LIST_TITLE.match(title) else "article"
