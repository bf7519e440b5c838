"""A table of mentions and their candidates, for `anchorqa link` and `anchorqa explain`."""

from collections.abc import Mapping, Sequence
from typing import Any

from anchorqa.commands.terminal import Cell, plain, say, table

SIGNALS = ("commonness", "salience", "similarity", "coherence")


def show_candidates(candidates: Sequence[Mapping[str, Any]]) -> None:
    if not candidates:
        return say("No phrase has a candidate in this wiki.")
    rows: list[list[Cell]] = []
    last = None
    for row in candidates:
        place = (row.get("option"), row["start"])
        mention = "" if place == last else row["mention"]
        last = place
        where = f"{row['option']}: " if mention and row.get("option") else ""
        title = plain(f"✓ {row['title']}", "bold") if row["linked"] else f"  {row['title']}"
        figures = ("" if row[key] is None else f"{row[key]:.3f}" for key in (*SIGNALS, "score"))
        rows.append([where + mention, title, *figures])
    table(["Mention", "Candidate (✓ linked)", "Common", "Salient", "Similar", "Coherent", "Score"], rows)
