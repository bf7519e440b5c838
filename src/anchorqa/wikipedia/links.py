"""[[Links]]: to articles, categories, files, other wikis and the web."""

import re
from itertools import accumulate
from typing import NamedTuple

from anchorqa.wikipedia.marks import GAP, restore, single_spaced
from anchorqa.wikipedia.site import CATEGORY, FILE, MAIN, Site

# Dumps do not hold the interwiki table, so these are Wikimedia's usual prefixes.
_PREFIXES = (
    "w wp wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c "
    "commons m meta mw d wikidata species wikispecies wikimedia wikitravel foundation wikia doi arxiv "
    "mos imdbtitle imdbname oeis iso639-3 rfc hdl google"
)
_OTHER_WIKIS = frozenset(_PREFIXES.split())
_LANGUAGE = r"(?:[a-z]{2,3}(?:-[a-z]{1,10}){0,2}|simple|tokipona|minnan)"
_IS_LANGUAGE = re.compile(_LANGUAGE)
_OTHER_LANGUAGES = re.compile(rf"\[\[(?!(?:doi|mw|wp|voy|rfc|hdl):){_LANGUAGE}:[^\[\]|\n]*+\]\]")
_PREFIXED = re.compile(r"\[\[ *+(:?)([^\[\]|:\n]{0,40}+):")
_BRACKETS = re.compile(r"\[\[|\]\](?!\](?!\]))|\n\n")
_EXTERNAL = re.compile(
    r"\[(?:https?:|ftp:|mailto:|news:|irc:|//)[^\s\[\]]*+ *+((?:[^\[\]\n]++|\[\[[^\[\]\n]*+\]\])*+)\]"
)
# English wikis draw the lower-case letters after a link into it.
_LINK = re.compile(r"\[\[:?([^\[\]|\n]{1,255}+)(?:\|((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+))?\]\]([a-z]*+)")


class Links(NamedTuple):
    """Parallel lists, since a list of objects would take most of the parsing time."""

    starts: list[int]
    ends: list[int]
    mentions: list[str]
    targets: list[str]


def remove_foreign(text: str, site: Site) -> tuple[str, list[str], list[str]]:
    """Leave only links to articles. Also give the page's categories and its files' captions."""
    text = _EXTERNAL.sub(lambda link: link[1] or GAP, _OTHER_LANGUAGES.sub("", text))
    parts = []
    categories = []
    captions = []
    at = 0
    for link in _PREFIXED.finditer(text):
        shown, prefix = link.groups()
        namespace = site.namespace(prefix)
        if link.start() < at or (namespace == MAIN and not _is_other_wiki(prefix)):
            continue
        parts.append(text[at : link.start()])
        stop, at = _closing(text, link.end())
        name, _, label = text[link.end() : stop].partition("|")
        if namespace == CATEGORY and not shown:
            categories.append(site.title(restore(name.replace(GAP, ""))))
        elif namespace == FILE and not shown:
            captions.append(label)
            parts.append(GAP)
        else:
            parts.append(label or name)
    return "".join([*parts, text[at:]]), categories, captions


def _is_other_wiki(prefix: str) -> bool:
    return prefix.strip().lower() in _OTHER_WIKIS or bool(_IS_LANGUAGE.fullmatch(prefix))


def _closing(text: str, start: int) -> tuple[int, int]:
    """The span of the brackets that close a link. One that is left open ends with its paragraph."""
    depth = 1
    for brackets in _BRACKETS.finditer(text, start):
        if brackets[0] == "\n\n":
            return brackets.start(), brackets.start()
        depth += 1 if brackets[0] == "[[" else -1
        if depth == 0:
            return brackets.span()
    return len(text), len(text)


def extract(text: str, site: Site, offset: int = 0) -> tuple[str, Links]:
    """Replace each link by the words it shows. Spans count from `offset`."""
    parts = _LINK.split(text)
    if len(parts) == 1:
        return restore(_mend(parts)[0]), Links([], [], [], [])
    targets = parts[1::4]
    labels = [
        (label or target) + trail
        for target, label, trail in zip(targets, parts[2::4], parts[3::4], strict=True)
    ]
    shown = [""] * (2 * len(labels) + 1)
    shown[::2] = parts[::4]
    shown[1::2] = labels
    plain = "".join(shown)
    mentions = "\n".join(["", *labels, ""])
    padded = "\n " in mentions or " \n" in mentions
    if padded or ("[" in plain and "[[" in plain) or ("]" in plain and "]]" in plain):
        shown = _mend(shown)
        plain = "".join(shown)
        mentions = "\n".join(["", *shown[1::2], ""])
    offsets = list(accumulate(map(len, shown), initial=offset))
    titles = site.titles(restore("\n".join(targets)))
    extracted = Links(offsets[1:-1:2], offsets[2::2], restore(mentions).lower().split("\n")[1:-1], titles)
    return restore(plain), _trimmed(
        extracted
    ) if padded or "" in titles or "" in extracted.mentions else extracted


def _trimmed(extracted: Links) -> Links:
    """The links that name a page and show something, without spaces at their ends."""
    trimmed = Links([], [], [], [])
    for start, end, mention, target in zip(*extracted, strict=True):
        if target and mention.strip():
            trimmed.starts.append(start + len(mention) - len(mention.lstrip()))
            trimmed.ends.append(end - len(mention) + len(mention.rstrip()))
            trimmed.mentions.append(mention.strip())
            trimmed.targets.append(target)
    return trimmed


def _mend(parts: list[str]) -> list[str]:
    """Remove the brackets of broken links, and the spaces that a link's label doubles."""
    mended = []
    spaced = True
    for part in parts:
        if "[[" in part or "]]" in part:
            part = single_spaced(part.replace("[[", "").replace("]]", ""))
        mended.append(part := part.lstrip(" ") if spaced else part)
        spaced = part[-1] in " \n" if part else spaced
    return mended


def targets_in(text: str, site: Site) -> list[str]:
    """The articles that a chunk of wikitext links to."""
    if "[[" not in text:
        return []
    return extract(remove_foreign(text, site)[0].replace(GAP, ""), site)[1].targets
