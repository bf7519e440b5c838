"""Reads the questions of an exam from its lines, whatever format they came from."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise, takewhile
from string import ascii_uppercase

from anchorqa.documents.lines import TextLine
from anchorqa.questions.exams import marks
from anchorqa.questions.exams.blocks import WRAPPED, Block, BlockReader, indented, joined, place_of
from anchorqa.questions.exams.keys import plain_key, split_off_keys
from anchorqa.questions.exams.marks import Option, key_of, number_of, option_of
from anchorqa.questions.question import Draft
from anchorqa.questions.several import stated_number
from anchorqa.runtime.errors import UserError

_ASKS = re.compile(
    r"\?|___|^(?:\W*\w*\d+\W+)?(?:name|define|state|give|list|explain|describe|calculate|find|suggest)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"^$|\.$|\b(?:these|following|questions)\b[^.]*$")
_ASKS_OF_EACH = re.compile(r"(?:Define|Explain|Describe)\b.*\b(?:these|following|each)\b")
_CHOOSES = re.compile(r"\?|___|\b(?:which|what|choose|select|pick|tick|circle|identify)\b", re.IGNORECASE)


def is_exam(lines: Sequence[TextLine]) -> bool:
    """Notes have numbered lists too, but without options, keys or question marks."""
    numbered = [line for line in lines if number_of(line)]
    has_options = sum(bool(option_of(line)) for line in lines) > 1
    has_keys = any(key_of(line) is not None for line in lines)
    if not numbered:
        return has_options and (has_keys or any("?" in line.text for line in lines))
    return (
        has_options or has_keys or 2 * sum(bool(_ASKS.search(line.text)) for line in numbered) > len(numbered)
    )


def exam_drafts(lines: list[TextLine], name: str, counts: Counter[str]) -> list[Draft]:
    """The lines are those of `marks.with_plain_marks`."""
    body, listed_keys = split_off_keys(_numbered(lines, name), name)
    blocks = BlockReader(body, name, counts).read()
    if not blocks:
        raise UserError(f"{name}: no question was found before the options. Number the questions.")
    _check_keys_below(blocks)
    if listed_keys:
        _add_keys(blocks, listed_keys, name)
    has_groups = len({block.heading for block in blocks}) > 1
    return [_draft(block, has_groups) for block in blocks]


def _numbered(lines: list[TextLine], name: str) -> list[TextLine]:
    """Aiken's format has no numbers, and in Markdown every item may be numbered 1."""
    numbers = [found[0] for line in lines if (found := number_of(line))]
    if set(numbers) == {1} and not any(line.text.startswith("(1)") for line in lines):
        starts = {index: found[1] for index, line in enumerate(lines) if (found := number_of(line))}
    elif not any(map(number_of, takewhile(lambda line: not option_of(line), lines))):
        starts = _aiken_questions(lines, name)
    else:
        return lines
    numbered = {index: f"{number}. {text}" for number, (index, text) in enumerate(starts.items(), 1)}
    return [line._replace(text=numbered.get(index, line.text)) for index, line in enumerate(lines)]


def _aiken_questions(lines: list[TextLine], name: str) -> dict[int, str]:
    """Each is the one line before its options. More lines could be a part of it, or an explanation."""
    questions: dict[int, str] = {}
    pairs = pairwise(lines)
    are_headings = all(line.is_heading for line, below in pairs if option_of(below) and not option_of(line))
    for index, line in enumerate(lines):
        if option_of(line) or key_of(line) is not None or (are_headings and not line.is_heading):
            continue
        if marks.KEY_IN_FRONT.match(line.text):
            raise UserError(
                f"{place_of(name, line)}: '{line.text:.60}' may begin with its key. "
                f"Move that to a line such as 'Answer: B' below the options."
            )
        if any(map(option_of, lines[index + 1 : index + 2])):
            questions[index] = line.text
        elif not line.is_heading and (questions or any(it.continues for it in lines[index + 1 : index + 2])):
            raise UserError(
                f"{place_of(name, line)}: '{line.text:.60}' may or may not belong to a question. "
                f"Number the questions, or put each on one line."
            )
    return questions


def _check_keys_below(blocks: list[Block]) -> None:
    """In a blank exam, "Answer:" marks the place to write, and what follows it is no key."""
    keys = [(block, plain_key(block.key.strip(), [])) for block in blocks if block.key is not None]
    if all(key for _, key in keys):
        return
    for block, key in keys:
        if key and not block.options and str(block.key).startswith("\n"):
            raise UserError(
                f"{block.place}: '{key:.60}' may or may not be its key, since another "
                f"'Answer:' is left blank. Put it on the line of that word, or remove it."
            )


def _add_keys(blocks: list[Block], keys: dict[int, str], name: str) -> None:
    if stray := sorted(keys.keys() - {block.number for block in blocks}):
        raise UserError(f"{name}: the list of keys has number {stray[0]}, and no question has. Correct one.")
    for block in blocks:
        has_own = bool(plain_key(block.key or "", []))
        if has_own == (block.number in keys):
            fault = "also has a key of its own. Remove one" if has_own else "is not in it. Add its key"
            raise UserError(f"{block.place}: there is a list of keys, and this question {fault}.")
        block.key = keys.get(block.number, block.key)


def _draft(block: Block, has_groups: bool) -> Draft:
    first, *below = block.stem
    margin = min((line.indent for line in below), default=0)
    question = reduce(joined, [first, *(indented(line, margin) for line in below)], "")
    options = _options(block)
    if options:
        _check_not_parts(block, question)
    else:
        _check_is_short(block)
    texts = [option.text for option in options]
    ticked = ";".join(letter for letter, it in zip(ascii_uppercase, options, strict=False) if it.is_ticked)
    is_open = bool(_ASKS.search(question)) and "true" not in question.lower()
    written = plain_key((block.key or "").strip(), texts, is_open)
    if ticked and written and ticked != written:
        raise UserError(f"{block.place}: {ticked} is ticked, but its key is '{written:.60}'. Correct one.")
    key = ticked or written
    if not key and 0 < sum(text.startswith("*") or text.endswith("*") for text in texts) < len(texts):
        raise UserError(f"{block.place}: a star may mark its key. Add a line such as 'Answer: B'.")
    if options and len(key) == 1 and (count := stated_number(question)):
        raise UserError(
            f"{block.place}: it asks for {count} options, and its key is {key} alone. Correct one."
        )
    group = block.heading if has_groups else None
    return Draft(
        block.place, str(block.number), question, texts, answer=key or None, group=group, has_own_labels=True
    )


def _check_not_parts(block: Block, question: str) -> None:
    """A question's parts are lettered as options are. But each asks something, or has points of its own."""
    texts = [option.text for option in block.options]
    has_key = any(it.is_ticked for it in block.options) or re.fullmatch(r"\W*[A-Za-z]\W*", block.key or "")
    if has_key:
        return
    is_lead_in = _LEAD_IN.search(question) and not _CHOOSES.search(question)
    all_ask = is_lead_in and (all(map(_ASKS.search, texts)) or _ASKS_OF_EACH.match(question))
    if all_ask or all(re.search(rf"\w\W* (?:{marks.POINTS.pattern})$", text) for text in texts):
        raise UserError(
            f"{block.place}: its lettered lines seem to be questions of their own. Give each a number. "
            f"If they are options, add a key, or ask for one of them with a question mark."
        )


def _in_columns(options: list[Option]) -> list[Option]:
    """Copied from a page, two columns may be parted by one space: "A. Gold C. Tin", "B. Iron D. Lead"."""
    letters = ascii_uppercase[len(options) :]
    rows = [
        (option, letter, re.split(rf" \(?(?:{letter}[.)]|{letter.lower()}\)) ", option.text))
        for option, letter in zip(options, letters, strict=False)
    ]
    if len(rows) < 2 or any(len(texts) != 2 for _, _, texts in rows):
        return options
    return [
        it
        for option, letter, (left, right) in rows
        for it in (option._replace(text=left), Option(letter, False, right))
    ]


def _options(block: Block) -> list[Option]:
    """In the order of their letters, since they may stand in two columns."""
    options = sorted(
        map(marks.without_tick, _in_columns(block.options)), key=lambda option: option.letter or ""
    )
    for expected, option in zip(ascii_uppercase, options, strict=False):
        if option.letter not in (None, expected) or not option.text:
            raise UserError(
                f"{block.place}: option {expected} is missing or empty. Add it, or correct the letters."
            )
    return options


def _check_is_short(block: Block) -> None:
    """A question without options may hold them, or its key, in a form that was not read."""
    first, *below = block.stem
    short_lines = [line for line in below if len(line.text) < WRAPPED and not line.is_code]
    if len(short_lines) > 1 or any(re.match(r"\(1\) .* \(2\) ", line.text) for line in below):
        raise UserError(f"{block.place}: its list may be the options. Give each a letter, or a box.")
    last = block.stem[-1]
    follows_question = below and block.stem[-2].text.endswith("?") and not last.is_code
    is_part_of_it = _ASKS.search(last.text) or marks.POINTS.search(last.text)
    if block.key is None and follows_question and not is_part_of_it:
        raise UserError(
            f"{block.place}: '{last.text:.60}' may be its key. If so, begin it with 'Answer:'. "
            f"If not, put it on the line of the question."
        )
    if "\t" in first.text:
        raise UserError(
            f"{block.place}: it is a row of a table, with its key perhaps. Save the table as .xlsx."
        )
