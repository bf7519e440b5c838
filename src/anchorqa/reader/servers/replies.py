"""Reads the options' scores out of a server's reply."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from anchorqa.reader.predictions import (
    BY_GENERATED_LETTER,
    BY_LISTED_LETTERS,
    CUT_SHORT,
    FILTERED,
    MISSING_LETTERS,
    NO_LETTER,
    NO_VERDICT,
    as_scores,
)
from anchorqa.reader.verdict import has_thoughts, letters_named, verdict_place

Choice = dict[str, Any]
Listed = list[tuple[str, float]]

# Values of `finish_reason`: OpenAI's, and then those of Mistral, vLLM and DeepSeek.
_CUT = ("length", "model_length", "abort", "insufficient_system_resource")
# With less of the probability than this, the letters are no answer that the model considered.
LEAST_SHARE = 0.1
NOT_LISTED = -9999  # OpenAI gives this in place of the log-probability of a token that is not among the top


class Position(NamedTuple):
    """One generated token, with the most probable tokens in its place and their log-probabilities."""

    token: str
    listed: Listed


class Reading(NamedTuple):
    """What the reply to one prompt says. The fields mean what they do in a `Prediction`."""

    scores: list[float]
    unanswered: str | None = None
    is_bare: bool = False


def is_filtered(choice: Choice) -> bool:
    return choice.get("finish_reason") == "content_filter" or bool(
        (choice.get("message") or {}).get("refusal")
    )


def why_no_answer(choice: Choice) -> str | None:
    """Plain text always goes on until it is cut."""
    if is_filtered(choice):
        return FILTERED
    return CUT_SHORT if choice.get("finish_reason") in _CUT and "message" in choice else None


def read_letters(choice: Choice, letters: Sequence[str], counts: Counter[str]) -> Reading:
    """Of a question with several right options."""
    reason = why_no_answer(choice)
    if reason or not (named := letters_named(whole_text(choice), letters)):
        return Reading([0.0] * len(letters), reason or NO_VERDICT)
    counts[BY_GENERATED_LETTER] += 1
    return Reading(as_scores(letter in named for letter in letters), is_bare=True)


def read_letter(choice: Choice, letters: Sequence[str], counts: Counter[str]) -> Reading:
    """Each letter's log-probability at the reply's verdict, or else the verdict alone."""
    ties = [0.0] * len(letters)
    if reason := why_no_answer(choice):
        return Reading(ties, reason)
    thoughts, text = _thoughts_and_text(choice)
    is_cut = choice.get("finish_reason") in _CUT
    # Plain text goes on until it is cut, and its answer ends with its first line.
    finished = "".join(re.findall(r"\A\s*.+\n", text)) if is_cut else text
    place = verdict_place(finished, letters)
    positions = positions_of(choice)
    if place is not None:
        listed = _listed_at(place, text, positions) if text[place].isupper() else []
    elif positions and not thoughts and not has_thoughts(text):
        listed = _listed_at_start(positions[0], letters, is_cut)
    else:
        listed = []
    counts[NO_LETTER] += place is None and not is_cut
    if len(listed) > 1 and any(_bare(token) in list(letters) for token, _ in listed):
        counts[BY_LISTED_LETTERS] += 1
        return Reading(_from_list(listed, letters, counts))
    if place is None:
        return Reading(ties, CUT_SHORT if is_cut else NO_VERDICT)
    counts[BY_GENERATED_LETTER] += 1
    return Reading(as_scores(letter == text[place].upper() for letter in letters), is_bare=True)


def whole_text(choice: Choice) -> str:
    """What the model wrote, with its thoughts."""
    thoughts, text = _thoughts_and_text(choice)
    return f"<think>{thoughts}</think>\n{text}" if thoughts else text


def _thoughts_and_text(choice: Choice) -> tuple[str, str]:
    """The thoughts are those that the server has set apart."""
    message = choice.get("message") or {}
    content = choice.get("text") or message.get("content") or ""
    if isinstance(content, list):  # Mistral's layout
        thoughts = [inner for part in content for inner in part.get("thinking") or []]
        return _joined(thoughts), _joined(content)
    return message.get("reasoning_content") or message.get("reasoning") or "", content


def _joined(parts: list[Any]) -> str:
    return "".join(part if isinstance(part, str) else part.get("text") or "" for part in parts)


def _listed_at(place: int, text: str, positions: list[Position]) -> Listed:
    """The tokens may begin with thoughts that `text` lacks, so the letter's uses are counted from the end."""
    alone = re.compile(f"(?<![A-Za-z]){text[place]}(?![A-Za-z])")
    from_the_end = len(alone.findall(text[place:]))
    uses = [match.start() for match in alone.finditer("".join(position.token for position in positions))]
    if len(uses) < from_the_end:
        return []
    by_character = [position for position in positions for _ in position.token]
    position = by_character[uses[-from_the_end]]
    is_listed = any(_bare(token) == text[place] for token, _ in position.listed)
    return position.listed if _bare(position.token) == text[place] and is_listed else []


def _listed_at_start(first: Position, letters: Sequence[str], is_cut: bool) -> Listed:
    """For a reply with no verdict that might well have begun with one, as "Iron" might have been "B"."""
    if _bare(first.token) in list(letters) and not is_cut:  # it is a word, as in "A magnet"
        return []
    share = sum(math.exp(value) for token, value in first.listed if _bare(token) in list(letters))
    return first.listed if share >= LEAST_SHARE else []


def _bare(token: str) -> str:
    return re.sub(r"[\W_]", "", token)


def positions_of(choice: Choice) -> list[Position]:
    logprobs = choice.get("logprobs") or {}
    if logprobs.get("content"):  # the layout of a chat, which llama.cpp gives for plain text too
        return [
            Position(
                entry["token"],
                _finite((top["token"], top["logprob"]) for top in entry.get("top_logprobs") or []),
            )
            for entry in logprobs["content"]
        ]
    pairs = zip(logprobs.get("tokens") or [], logprobs.get("top_logprobs") or [], strict=False)
    return [Position(token, _finite((listed or {}).items())) for token, listed in pairs]


def with_fewer_lists(choice: Choice) -> Choice:
    """Keeps the lists of the first token and of single letters. Those of long thoughts would fill a disk."""
    content = []
    for number, (token, listed) in enumerate(positions_of(choice)):
        is_needed = number == 0 or re.fullmatch("[A-Z]", _bare(token))
        tops = [{"token": rival, "logprob": value} for rival, value in listed if is_needed]
        content.append({"token": token, "top_logprobs": tops})
    return choice | {"logprobs": {"content": content}}


def _finite(listed: Any) -> Listed:
    return [(token, value) for token, value in listed if value is not None and NOT_LISTED < value < math.inf]


def _from_list(listed: Listed, letters: Sequence[str], counts: Counter[str]) -> list[float]:
    """A letter that is not listed is less probable than all that are, and gets half of the least."""
    floor = min(value for _, value in listed) - math.log(2)
    scores = []
    for letter in letters:
        spellings = [value for token, value in listed if _bare(token) == letter]
        counts[MISSING_LETTERS] += not spellings
        scores.append(float(np.logaddexp.reduce(spellings)) if spellings else floor)
    return scores


def ending_log_probabilities(choice: Choice, ending: str) -> list[float] | None:
    """Of the tokens of `ending`, with which an echoed prompt ends. None if the server echoed none.

    The last token is the one that was generated. Offsets are counted back from it, since servers differ on
    whether a start token counts.
    """
    logprobs = choice.get("logprobs") or {}
    offsets = logprobs.get("text_offset") or []
    values = logprobs.get("token_logprobs") or []
    if len(offsets) < 3 or len(offsets) != len(values):
        return None
    start = offsets[-1] - len(ending)
    of_ending = [value for value, end in zip(values, offsets[1:], strict=False) if end > start]
    return of_ending if of_ending and {None, NOT_LISTED}.isdisjoint(of_ending) else None
