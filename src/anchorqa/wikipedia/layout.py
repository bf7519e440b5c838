"""Tables, sections, lists and paragraphs, and the punctuation that removed markup leaves behind."""

import re

from anchorqa.wikipedia.marks import GAP, literal, single_spaced

_WIKI_TABLE = re.compile(rf"\n[ \t:{GAP}]*+(?:(\{{\|)|\|\}})")
_HTML_TABLE = re.compile(r"<(?:(?i:(table))\b[^<>]*+|/(?i:table) *+)>")
_HEADING = re.compile(rf"\n{GAP}*+(={{1,6}}+)([^\n]*=(?=[ \t{GAP}]*+\n)|(?<===)[^\n=]++==++)")
_APPENDIX_NAMES = (
    "see also, references, reference, notes, footnotes, external links, external link, further reading, "
    "bibliography, sources, citations, notes and references, references and notes, works cited, "
    "other websites, related pages"
)
_APPENDICES = frozenset(_APPENDIX_NAMES.split(", "))
# Before hatnotes had templates they were typed as indented or italic lines.
_HATNOTE = re.compile(
    r"(?::[: ]*+''(?!')|:?[: ]*+'*+\(?(?:(?:This|The following) (?:article|page|entry)\b"
    r"(?! \w+s an? [\w ]{0,20}list\b| lists\b)"
    r"|See also\b|Main articles?\b"
    r"|For (?:other|alternat\w+) (?:uses|meanings)|Alternat\w+ (?:uses|meanings))"
    r"|(?::[: ]*+|''(?!'))(?:For|See|Note)\b|[^\n]{0,80} redirects here)"
)
_SECTION_HATNOTE = re.compile(
    r"[: ]*+'*+ ?\(?(?:Main articles?|See also|See main|For more\b|Further information)"
)
_NOT_PROSE = frozenset("*#:;|!-_{}=" + GAP + " \t")
_QUOTES = re.compile(r"'''*")
_SWITCH = re.compile(r"__[A-Z]{3,30}__")
_INVISIBLE = "\u00ad\u200b\u200e\u200f\ufeff\u2060"
_BLANKS = "\t\r\u00a0\u2009\u202f\u2028\u2029\x85"
_BRACKETED = re.compile(rf"\(([^()\n{GAP}]*+{GAP}[^()\n]*+)\)")
_ITEM_SEPARATOR = re.compile(r"([;,] )")
# What introduced a pronunciation or a foreign name that is gone.
_DANGLING = re.compile(
    rf"(?:[^{GAP}]{{0,60}}:|.{{0,30}}(?:IPA|[Pp]ronounced|[Pp]ron\.|[Pp]ronunciation)(?:\]\])?(?: as)?"
    r"|or|also|and)?"
    rf"[ /\[]*+{GAP}(?:[ /\]{GAP};,]|or\b|and\b)*+"
)
_GAPS = re.compile(rf"({GAP}[ {GAP}]*+)")


def remove_tables(text: str) -> tuple[str, list[str]]:
    """The text without its tables, and the tables."""
    tables = []
    for edges, sign in ((_WIKI_TABLE, "|"), (_HTML_TABLE, "<")):
        if sign not in text:
            continue
        parts = []
        depth = 0
        at = 0
        for edge in edges.finditer(text):
            if edge[1] and depth == 0:
                parts.append(text[at : edge.start()])
                at = edge.start()
            elif not edge[1] and depth == 1:
                tables.append(text[at : edge.end()])
                at = edge.end()
            depth = depth + 1 if edge[1] else max(depth - 1, 0)
        if depth:
            # A table that is never closed is taken to end at the next heading.
            heading = _HEADING.search(text, at)
            tables.append(text[at : heading.start() if heading else len(text)])
            at += len(tables[-1])
        text = "\n\n".join([*parts, text[at:]])
    return text, tables


def sections(text: str) -> tuple[str, list[tuple[str, str]], str]:
    """The lead, each section of the body with its heading, and the appendices such as "References"."""
    lead, *rest = _HEADING.split(text)
    body: list[tuple[str, str]] = []
    appendices: list[str] = []
    appendix_level = 0
    for marks, heading, content in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if not appendix_level or len(marks) <= appendix_level:
            appendix_level = len(marks) if heading.strip(f"=' {GAP}").lower() in _APPENDICES else 0
        if appendix_level:
            appendices.append(content)
        else:
            body.append((heading.rstrip("="), content))
    return lead, body, "\n".join(appendices)


def paragraphs(text: str, is_lead: bool) -> str:
    """A line for each paragraph or list item."""
    hatnote = _HATNOTE if is_lead else _SECTION_HATNOTE
    parts = []
    joins = False
    for line in (_SWITCH.sub("", text) if "_" in text else text).split("\n"):
        is_item = False
        if line[:1] in _NOT_PROSE:
            line = line.lstrip(f" \t{GAP}")
            is_item = line.startswith(("*", "#", ":", ";"))
            if line.startswith(("|", "!", "----", "{|", "}")):
                line = ""
        if not line or hatnote.match(line):
            joins = False
            continue
        if is_item:
            line = line.lstrip("*#:; ")
            if not line.strip(f" .,;:'{GAP}"):
                continue
        parts += [" " if joins and not is_item else "\n", line]
        joins = not is_item
    return "".join(parts)


def strip_emphasis(text: str) -> str:
    if "'''" in text:
        text = "\n".join(_with_apostrophe(line) if "'''" in line else line for line in text.split("\n"))
    # Of four quotes, as in '''Ohm''''s, one is an apostrophe.
    return _QUOTES.sub(lambda run: "'" if len(run[0]) == 4 else "", text)


def _with_apostrophe(line: str) -> str:
    """As in MediaWiki: where italics and bold are both left open, three quotes are an apostrophe and two."""
    runs = list(_QUOTES.finditer(line))
    italics = sum(len(run[0]) not in (3, 4) for run in runs)
    bolds = sum(len(run[0]) > 2 for run in runs)
    triples = [run for run in runs if len(run[0]) == 3]
    if not (italics % 2 and bolds % 2 and triples):
        return line
    run = next((run for run in triples if _is_inside_word(line, run)), triples[-1])
    return line[: run.start()] + literal("'") + line[run.end() :]


def _is_inside_word(line: str, run: re.Match[str]) -> bool:
    return bool(line[run.start() - 1 : run.start()].strip()) and line[run.end() : run.end() + 1].isalpha()


def tidy(text: str) -> str:
    """Close the gaps, with the brackets and separators that they leave empty, and even out spaces."""
    for character in _INVISIBLE:
        text = text.replace(character, "")
    for character in _BLANKS:
        text = text.replace(character, " ")
    text = single_spaced(text)
    if GAP in text:
        text = _close_gaps(_BRACKETED.sub(_tidy_brackets, text))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _tidy_brackets(match: re.Match[str]) -> str:
    parts = _ITEM_SEPARATOR.split(match[1])
    remaining = []
    for separator, item in zip(["", *parts[1::2]], parts[::2], strict=True):
        if item.strip() and not (GAP in item and _DANGLING.fullmatch(item.strip())):
            remaining += [separator, item]
    inside = "".join(remaining[1:]).strip(f" ;,{GAP}")
    return f"({inside})" if inside else GAP


def _close_gaps(text: str) -> str:
    first, *rest = _GAPS.split(text)
    parts = [first]
    for gap, following in zip(rest[::2], rest[1::2], strict=True):
        spaced = " " in gap or parts[-1].endswith(" ")
        parts[-1] = parts[-1].rstrip(" ")
        if following.startswith((",", ".", ";", ":", ")")):
            doubled = spaced and parts[-1].endswith((",", ";", ":"))
            parts[-1] = parts[-1][:-1] if doubled else parts[-1]
        elif spaced and not parts[-1].endswith("("):
            parts.append(" ")
        parts.append(following)
    return "".join(parts)
