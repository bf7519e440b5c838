"""Rewrites the dialects of Markdown that editors and site generators use as one that pandoc reads."""

import re
import textwrap
from collections.abc import Callable

STAR = "\U000f002a"  # a private character

_CODE = r"^[ \t>]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)|`[^`\n]+`"

# The code that R Markdown and Quarto leave out of the page.
_HIDDEN_CODE = re.compile(r"```+ *\{.*(?:\n#\|.*)*?\b(?:include|echo) *[=:] *F(?:ALSE)?\b", re.IGNORECASE)


def _admonition(match: re.Match[str]) -> str:
    return f"\n{match['title'] or ''}\n\n{textwrap.dedent(match['body'])}\n"


# Each pattern with what takes its place, in this order.
_REWRITES: dict[str, str | Callable[[re.Match[str]], str]] = {
    # Obsidian's comments, which may run to the note's end. R's "7 %% 2" and Jupyter's "%%time" are none.
    r"(?P<sum>\w %% \d)|%%.*?%%|%%(?s:.*?)%%(?!\w)|^%%(?!\w)(?s:.*)": lambda match: match["sum"] or "",
    # The comments of MDX, of CriticMarkup and of Jekyll, and Quarto's hidden blocks.
    r"\{/\*(?s:.*?)\*/\}|\{>>(?s:.*?)<<\}|\{--(?s:.*?)--\}": "",
    r"^(?P<colons>:{3,}) *\{?\.?(?:content-)?hidden\b(?s:.*?)(?:^(?P=colons) *$|\Z)": "",
    r"\{%-? *comment\b(?s:.*?)\bendcomment *-?%\}": "",
    # The tags of Hugo's and Jekyll's templates, and the files that Obsidian embeds.
    r"\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}|!\[\[[^\[\]\n]*\]\]": "",
    # The boxes of MkDocs, of Docusaurus and Quarto, and of Obsidian. Their titles and their text stay.
    r'^(?:!!!|\?\?\?\+?) +[\w -]*(?:"(?P<title>.*)")? *\n(?P<body>(?:(?: {4}|\t).*\n?|\n)*)': _admonition,
    r"^ *:{3,} *(?:\{.*\}|\w*)(?:\[(?=.*\] *$))?(?P<title>.*?)\]? *$": lambda match: f"\n{match['title']}\n",
    r"(?<=>) *\[!\w+\][+-]?(?P<title>.*)": lambda match: f"{match['title']}\n>",
    # Such as {.right}, {#intro}, or {width=50%} after a picture. Pandoc's own rule would take {x=1} too.
    r"\{:? ?[.#][A-Za-z][^{}\n]*\}(?=[ \t]*$)|(?<=\))\{(?:[.#][A-Za-z]|[a-z-]{3,}=)[^{}\n]*\}": "",
    # GitHub lets a table follow a paragraph without a blank line, and pandoc does not.
    r"^(?=[ \t]*+\|.*\n[ \t]*+\|[ :]*+-[-:| ]*+$)": "\n",
    # Markdown would take the stars of 2*3*4 for emphasis.
    r"(?<=\d)\*(?=\d)": STAR,
}


def standard_markdown(text: str) -> str:
    """Code stays as it is."""
    for pattern, new in _REWRITES.items():

        def rewritten(match: re.Match[str], new: str | Callable[[re.Match[str]], str] = new) -> str:
            if match["code"] and _HIDDEN_CODE.match(match["code"]):
                return ""
            return match["code"] or (new if isinstance(new, str) else new(match))

        text = re.sub(f"(?P<code>{_CODE})|{pattern}", rewritten, text, flags=re.MULTILINE)
    return text
