"""The one error that reaches users without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A fault that the user can mend. The message gives the file, the place and what to do."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence of advice for someone who wrote `name` where one of `known` belongs."""
    names = sorted(known)
    if close := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
