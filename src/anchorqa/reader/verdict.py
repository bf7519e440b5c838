"""Reads which option a model's reply chooses. docs/servers.md states the rule."""

import re
from collections.abc import Sequence

# Tags such as <think>, [THINK] and <|begin_of_thought|>, and the channels of gpt-oss and of Gemma 4.
_THINKING = r"(?:think(?:ing)?|thoughts?|reasoning|scratchpad|analysis)\|?[>\]▷]"
_THOUGHT_OPENS = re.compile(
    rf"[<\[◁]\|?(?:\w+:|begin_of_|start_)?{_THINKING}|<\|channel\|>analysis|<\|channel>|\Athought\n",
    re.IGNORECASE,
)
_THOUGHT_CLOSES = re.compile(
    rf"[<\[◁]\|?(?:/(?:\w+:)?|end_(?:of_)?){_THINKING}|<\|channel\|>final<\|message\|>|assistantfinal|<channel\|>",
    re.IGNORECASE,
)

# What may stand before a letter: spaces, punctuation, Markdown and LaTeX.
_MARKUP = r"(?:\\(?:boxed|text|textbf|mathbf|mathrm)\b|[\W_]){0,20}"
# "B", "(B)", "**B.** iron" and "B because" name a letter. "A magnet", "A, C" and "A is wrong" do not.
# A small letter may also be an article or a variable, so it must end its sentence or stand in brackets.
_LETTER = (
    r"(?P<letter>[A-Z]|[a-z](?=[*_$]*(?:[.)\]}]|[ \t\r]*(?:\n|\Z)|</| because\b))(?![)*]*(?:,| or| and) ))"
    r"(?![*_$)]*(?:(?:,| or| and|/) ?[(*_$]*[A-Z]\b| is (?:not|wrong|incorrect)\b))"
    r"(?=[.,:;!)\]}*_$\"'`<](?!\w\b)|[ \t\r]*(?:\n|\Z)| [-–—(]| (?:because|since|as|is)\b)"
)
_OPTION = rf"{_MARKUP}(?i:(?:option|choice|letter)\b{_MARKUP})?{_LETTER}"

_STATEMENTS = [
    re.compile(rf"(?i:\banswer[*_\"]*(?: is| must be|:)|<answer>|\\boxed){_OPTION}"),
    re.compile(rf"(?i:\b(?:correct|right|best) (?:option|choice|letter)[*_]*(?: is|:)){_OPTION}"),
    re.compile(rf"(?i:\bI (?:would )?(?:choose|pick)\b){_OPTION}"),
    re.compile(rf"(?i:\b(?:wait|actually)\b[^.\n]{{0,20}}\bit(?:['’]s| is)){_OPTION}"),
]
# These may also be asides, as in "A is correct only for acids".
_REMARKS = [
    re.compile(rf"(?i:\banswer would be){_OPTION}"),
    re.compile(
        r"\b(?P<letter>[A-Z])[*_$)]* is (?:correct|the (?:(?:correct|right|best) )?(?:answer|option))"
    ),
]
_CLAUSE_STARTS = re.compile(r"[.,;:!?\n–—]| - |\b(?:so|therefore|thus|hence|but|and)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|neither|nor|wrong|incorrect|mistake)\b|n['’]t\b", re.IGNORECASE)
# What lets a statement overrule an earlier one: a correction, or a conclusion in its own sentence.
_REVISION = re.compile(
    r"\b(?:wait|actually|correction|final|boxed)\b|\b(?:so|therefore|thus|hence)\b[^.]*\Z", re.IGNORECASE
)
# "Option A, gold, is" only begins to discuss an option.
_LINE_START = re.compile(rf"^{_OPTION}(?!,[^,\n]*,)", re.MULTILINE)
_LETTER_LIST = re.compile(r"\b[A-Z](?:[*)]*(?:,? and |,? & |[,;] ?| )[*(]*[A-Z]\b(?!['’]))+")


def verdict_place(text: str, letters: Sequence[str]) -> int | None:
    """The index in `text` of the chosen letter, or None. A reply that was cut short must not be passed.

    The reasoning is skipped. A statement such as "the answer is B" decides. With none, a letter that starts
    a line does, or a remark such as "B is correct". A reply that contradicts itself chooses nothing.
    """
    start, said = _after_thoughts(text), without_thoughts(text)
    places = _affirmed(_STATEMENTS, said, letters)
    if not places:
        line = _line_that_answers(said, _places(_LINE_START, said, letters))
        places = sorted(_affirmed(_REMARKS, said, letters) + ([] if line is None else [line]))
    if not places:
        return None
    others = [place for place in places if said[place].upper() != said[places[-1]].upper()]
    return None if others and not _REVISION.search(said[others[-1] : places[-1]]) else start + places[-1]


def letters_named(text: str, letters: Sequence[str]) -> set[str]:
    """Of a question with several right options: a list of letters, or else those that start lines."""
    said = without_thoughts(text)
    # The list that is called the answer decides. Without one the first does, since others come in reasons.
    lists = _LETTER_LIST.findall(said)[:1] + re.findall(
        rf"(?i:answers?(?: is| are)?)\W*({_LETTER_LIST.pattern})", said
    )
    named = (
        re.findall(r"\b[A-Z]\b", lists[-1]) if lists else [it["letter"] for it in _LINE_START.finditer(said)]
    )
    if not named and (place := verdict_place(text, letters)) is not None:
        named = [text[place]]
    return {letter.upper() for letter in named}.intersection(letters)


def without_thoughts(text: str) -> str:
    return _THOUGHT_OPENS.split(text[_after_thoughts(text) :])[0]


def _after_thoughts(text: str) -> int:
    return max((match.end() for match in _THOUGHT_CLOSES.finditer(text)), default=0)


def has_thoughts(text: str) -> bool:
    return bool(_THOUGHT_OPENS.search(text) or _THOUGHT_CLOSES.search(text))


def _affirmed(patterns: Sequence[re.Pattern[str]], text: str, letters: Sequence[str]) -> list[int]:
    """The places of the letters that these name, unless the clause denies it."""
    return sorted(
        match.start("letter")
        for pattern in patterns
        for match in pattern.finditer(text)
        if match["letter"].upper() in letters
        and not _DENIAL.search(_CLAUSE_STARTS.split(text[: match.start()][-200:])[-1])
    )


def _places(pattern: re.Pattern[str], text: str, letters: Sequence[str]) -> list[int]:
    return [match.start("letter") for match in pattern.finditer(text) if match["letter"].upper() in letters]


def _line_that_answers(text: str, places: list[int]) -> int | None:
    """Lines whose letters rise, as in A, B, C, are a list. The answer is the line before it or after it."""
    if not places:
        return None
    named = [text[place].upper() for place in places]
    if len(set(named)) == 1 or named[0] >= named[1]:
        return places[0]
    return places[-1] if named[-1] in named[:-1] else None
