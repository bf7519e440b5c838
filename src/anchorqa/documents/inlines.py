"""The plain text of a line in pandoc's tree, whose nodes have a type `t` and a content `c`.

The types are those of Text.Pandoc.Definition, in the package pandoc-types.
"""

import re
from typing import Any

from anchorqa.documents.paragraphs import Link, raised

Node = dict[str, Any]


def nodes_in(tree: Any, *types: str) -> list[Node]:
    """The nodes of these types, at any depth and in their order."""
    found = []
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict):
            if isinstance(node.get("t"), str) and node["t"] in types:
                found.append(node)
            elif node.get("t") not in ("Str", "Space"):
                waiting += reversed(node.values())
    return found


def plain_text(inlines: list[Node]) -> str:
    return " ".join(_joined(inlines).replace("\xad", "").replace("\u200b", "").split())


def links_in(tree: Any) -> tuple[Link, ...]:
    """Without those to the web, which lead to no document."""
    shown = (node for node in nodes_in(tree, "Link", "Strikeout", "Note", "Image") if node["t"] == "Link")
    links = ((plain_text([node]), node["c"][2][0]) for node in shown)
    return tuple((text, target) for text, target in links if text and not re.match(r"\w+://|mailto:", target))


def _joined(inlines: list[Node]) -> str:
    return "".join(map(_text, inlines))


def _text(node: Node) -> str:
    content = node.get("c", [])
    match node["t"]:
        case "Str":
            return content
        case "Space" | "SoftBreak" | "LineBreak":
            return " "
        case "Emph" | "Strong" | "Underline" | "SmallCaps" | "Subscript":
            return _joined(content)
        case "Superscript":
            return raised(_joined(content))
        case "Link" if "footnote-ref" in content[0][1] or "footnote-back" in content[0][1]:
            return ""
        case "Span" | "Link" | "Cite":
            return _joined(content[1])
        case "Quoted":
            opening, closing = "‘’" if content[0]["t"] == "SingleQuote" else "“”"
            return opening + _joined(content[1]) + closing
        case "Code":
            return content[1]
    return ""  # struck text, pictures, raw markup, and footnotes, which become paragraphs of their own
