"""Wikimedia's monthly content exports. Each is named by its SHA256SUMS, which lists its parts."""

import re
from datetime import date
from pathlib import Path

LISTING = "/xml/bzip2/SHA256SUMS"
_MONTHS = 4  # that `latest` looks back. An export has no listing until it is whole


def is_export(url: str) -> bool:
    return url.endswith(LISTING)


def dated_addresses(url: str, today: date) -> list[str]:
    """Those that `url` may mean, newest first. `latest` may stand for its date."""
    months = (12 * today.year + today.month - 1 - back for back in range(_MONTHS))
    days = (f"/{month // 12}-{month % 12 + 1:02}-01{LISTING}" for month in months)
    return list(dict.fromkeys(url.replace(f"/latest{LISTING}", day) for day in days))


def parts_in(listing: str) -> list[tuple[str, str]]:
    """Each part's name and checksum, in the order of their pages."""
    parts = re.findall(r"^([0-9a-f]{64}) [ *](?:\S*/)?([\w.-]+\.xml\.bz2)\s*$", listing, re.MULTILINE)
    return sorted(
        ((name, sha256) for sha256, name in parts), key=lambda it: [*map(int, re.findall(r"\d+", it[0]))]
    )


def origin_file(download: Path) -> Path:
    """It holds the dated address that a download was made from."""
    return download.with_name(f"{download.name}.origin")
