"""A wiki's namespaces and its rules for titles."""

import re
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree import ElementTree

from anchorqa.wikipedia.marks import single_spaced

MAIN = 0
MEDIA = -2
FILE = 6
TEMPLATE = 10
CATEGORY = 14

# MediaWiki knows these names on every wiki, beside the local ones of `siteinfo`.
_SUBJECTS = {"user": 2, "project": 4, "file": FILE, "image": FILE, "mediawiki": 8, "template": TEMPLATE}
_SUBJECTS |= {"help": 12, "category": CATEGORY}
CANONICAL = {"media": MEDIA, "special": -1, "talk": 1, **_SUBJECTS}
CANONICAL |= {f"{name} talk": key + 1 for name, key in _SUBJECTS.items()}
# For an export without `siteinfo`.
WIKIPEDIA = {"wikipedia": 4, "wikipedia talk": 5, "portal": 100, "draft": 118, "module": 828}

_FRAGMENT = re.compile(r"#.*")
_SITEINFO = re.compile(rb"<siteinfo>.*?</siteinfo>", re.DOTALL)


@dataclass(frozen=True)
class Site:
    namespaces: dict[str, int]
    capitalised: bool

    def namespace(self, prefix: str) -> int:
        """The namespace that the text before a title's colon names."""
        return self.namespaces.get(prefix.replace("_", " ").strip().lower(), MAIN)

    def title(self, target: str) -> str:
        """The title of the page that a link's target names; empty for a section of the same page."""
        return self.titles(target.replace("\n", " "))[0]

    def titles(self, lines: str) -> list[str]:
        """`title` for a target on each line, since a call for each link would double the links' cost."""
        if "%" in lines:
            lines = "\n".join(unquote(line).replace("\n", " ") for line in lines.split("\n"))
        lines = single_spaced(_FRAGMENT.sub("", lines).replace("_", " "))
        titles = map(str.strip, lines.split("\n"))
        if not self.capitalised:
            return list(titles)
        return [title if title < "a" else _capitalise(title) for title in titles]


def _capitalise(title: str) -> str:
    # ß stays, since its capital is two letters.
    first = title[0].upper()
    return first + title[1:] if len(first) == 1 else title


DEFAULT_SITE = Site(CANONICAL | WIKIPEDIA, capitalised=True)


def read_site(header: bytes) -> Site:
    """The site that the XML before the first page describes."""
    start = header.find(b"<siteinfo>")
    siteinfo = _SITEINFO.match(header, start) if start >= 0 else None
    if not siteinfo:
        return DEFAULT_SITE
    info = ElementTree.fromstring(siteinfo[0])
    case = info.findtext("case", "first-letter")
    names = {}
    for namespace in info.iter("namespace"):
        key = int(namespace.get("key", MAIN))
        if key == MAIN:
            case = namespace.get("case", case)
        elif namespace.text:
            names[namespace.text.lower()] = key
    return Site(CANONICAL | names, capitalised=case == "first-letter")
