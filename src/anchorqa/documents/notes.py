"""The text of a note as an editor saved it: its encoding, and the front matter that is no part of it."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable

import yaml

NOT_UTF8 = "bytes that are not UTF-8, read as Windows-1252"
_FRONT_MATTER = re.compile(
    r"""\A\s*(?:---[ \t]*\n(?:[ \t]*(?:\#.*)?\n)*[\w"'][\w "'.-]*:(?s:.*?)\n(?:---|\.\.\.)
    |\+\+\+[ \t]*\n(?s:.*?)\n\+\+\+)[ \t]*(?:\n|\Z)""",
    re.VERBOSE,
)
_STRAY = re.compile("[\udc80-\udcff]")


def encoding_of(start: bytes) -> str:
    """Notepad's "Unicode" is UTF-16, which starts with a byte-order mark."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def mended(text: str, faults: Counter[str]) -> str:
    """Reads the bytes that `errors="surrogateescape"` has kept as Windows-1252."""
    text, strays = _STRAY.subn(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
    if strays:
        faults[NOT_UTF8] += strays
    return text


def without_front_matter(text: str) -> str:
    """Front matter is YAML between two lines of ---, or TOML between two of +++, at a note's start."""
    return _FRONT_MATTER.sub("", text)


def names_in_front_matter(text: str) -> tuple[str, ...]:
    """Its title and its aliases. Front matter that is not valid YAML has none."""
    front_matter = _FRONT_MATTER.match(text)
    try:
        fields = next(yaml.safe_load_all(front_matter[0])) if front_matter else {}
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return ()
    return names_among(fields.get(key) for key in ("title", "aliases", "alias") if isinstance(fields, dict))


def names_among(values: Iterable[object]) -> tuple[str, ...]:
    """Each value may be a name, or a list of names."""
    names = (name for value in values for name in (value if isinstance(value, list) else [value]))
    return tuple(name.encode(errors="ignore").decode() for name in names if name and isinstance(name, str))
