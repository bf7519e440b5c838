"""Reads the questions of an exam from its lines, whatever format they came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from string import ascii_uppercase

from anchorqa.documents.lines import TextLine
from anchorqa.documents.wrapping import unwrapped
from anchorqa.questions.exams import marks
from anchorqa.questions.exams.key_list import split_off_keys
from anchorqa.questions.exams.marks import Option, key_of, number_of, option_of
from anchorqa.questions.question import Draft
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import LEFT_OUT

OTHER_LINES = f"{LEFT_OUT}lines of instructions and explanations"


@dataclass
class Block:
    """One question, as far as it has been read."""

    number: int
    place: str
    heading: str | None
    stem: list[TextLine]
    options: list[Option] = field(default_factory=list)
    key: str | None = None  # empty after the word "Answer" alone
    has_ended: bool = False  # what follows is an explanation
    inner_number: int = 0  # the latest of a list within it


def is_exam(lines: Sequence[TextLine]) -> bool:
    """Notes have numbered lists too, but without options, keys or question marks."""
    numbered = [line for line in lines if number_of(line)]
    has_options = sum(bool(option_of(part)) for line in lines for part in marks.one_mark_each(line)) > 1
    has_keys = any(key_of(line) is not None for line in lines)
    if not numbered:
        return has_options and (has_keys or any("?" in line.text for line in lines))
    return has_options or has_keys or 2 * sum("?" in line.text for line in numbered) > len(numbered)


def exam_drafts(lines: Iterable[TextLine], name: str, counts: Counter[str]) -> list[Draft]:
    divided = [part for line in lines for part in marks.one_mark_each(line)]
    body, listed_keys = split_off_keys(_numbered(divided, name), name)
    blocks = _Parser(name, counts).blocks(body)
    if listed_keys:
        _add_keys(blocks, listed_keys, name)
    has_groups = len({block.heading for block in blocks}) > 1
    return [_draft(block, has_groups) for block in blocks]


def _numbered(lines: list[TextLine], name: str) -> list[TextLine]:
    """Aiken's format has no numbers, and in Markdown every item may be numbered 1."""
    numbers = [found[0] for line in lines if (found := number_of(line))]
    if set(numbers) == {1}:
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
    for index, line in enumerate(lines):
        if option_of(line) or key_of(line) is not None:
            continue
        if any(map(option_of, lines[index + 1 : index + 2])):
            questions[index] = line.text
        elif not line.is_heading and (questions or any(it.continues for it in lines[index + 1 : index + 2])):
            raise UserError(
                f"{_place(name, line)}: '{line.text:.60}' may or may not belong to a question. "
                f"Number the questions, or put each on one line."
            )
    return questions


class _Parser:
    def __init__(self, name: str, counts: Counter[str]):
        self.name = name
        self.counts = counts
        self.read: list[Block] = []
        self.heading: str | None = None

    def blocks(self, lines: Sequence[TextLine]) -> list[Block]:
        for index, line in enumerate(lines):
            numbered = number_of(line)
            if numbered and self._starts_question(numbered[0], lines, index):
                number, text = numbered
                place = f"{_place(self.name, line)}, question {number}"
                self.read.append(Block(number, place, self.heading, [line._replace(text=text)]))
            elif line.is_heading and not marks.is_marked(line):
                self._add_heading(line)
            elif self.read:
                self._add(self.read[-1], line)
            else:
                self.counts[OTHER_LINES] += 1
        return self.read

    def _starts_question(self, number: int, lines: Sequence[TextLine], index: int) -> bool:
        """A question, an explanation and the instructions may each have a numbered list of their own."""
        following = (lines[later] for later in range(index + 1, len(lines)))
        own_lines = list(takewhile(lambda line: not number_of(line), following))
        looks_like_one = any(option_of(line) or key_of(line) is not None for line in own_lines)
        if not self.read:
            return looks_like_one or "?" in lines[index].text or not self._starts_again(lines[index + 1 :])
        block = self.read[-1]
        is_in_stem = not block.options and block.key is None
        if number == block.inner_number + 1 and (is_in_stem or (block.has_ended and not looks_like_one)):
            is_next_short_one = number == block.number + 1 and "?" in lines[index].text
            if not is_next_short_one:
                block.inner_number = number
                return False
        if number != block.number + 1:
            raise UserError(
                f"{_place(self.name, lines[index])}: question {block.number} is followed by number {number}, "
                f"'{lines[index].text:.60}'. Add what is missing, or number the questions without a gap."
            )
        return True

    @staticmethod
    def _starts_again(lines: Sequence[TextLine]) -> bool:
        """Whether a list of instructions ends, and the questions begin, before any option or key."""
        before_options = list(takewhile(lambda line: not option_of(line) and key_of(line) is None, lines))
        numbers = [found[0] for line in before_options if (found := number_of(line))]
        return numbers[-1:] == [1]

    def _add_heading(self, line: TextLine) -> None:
        if not marks.EXPLANATION.match(line.text):
            self.heading = line.text
        if self.read:
            self.read[-1].has_ended = True

    def _add(self, block: Block, line: TextLine) -> None:
        key, option = key_of(line), option_of(line)
        if key is not None:
            self._add_key(block, key, line)
        elif block.key == "" and not marks.EXPLANATION.match(line.text):
            block.key = marks.BULLET.sub("", line.text)
        elif block.has_ended or marks.EXPLANATION.match(marks.BULLET.sub("", line.text)):
            if option and not block.options and block.key is None:
                raise self._unreadable(block, line, "Move the heading or the hint from before its options")
            block.has_ended = True
            self.counts[OTHER_LINES] += 1
        elif option and (block.options or option.letter in (None, "A", "B")):  # "E. coli" is no option
            expected = ascii_uppercase[min(len(block.options), 25)]
            if option.letter not in (None, expected):
                raise self._unreadable(block, line, f"Option {expected} should come here, or the next number")
            block.options.append(option)
        elif not block.options:
            block.stem.append(line)
        elif line.continues or line.is_code or not block.options[-1].text:
            last = block.options[-1]
            block.options[-1] = last._replace(text=_joined([TextLine(last.text), line]))
        else:
            raise self._unreadable(
                block, line, "Give it a number or a letter, or begin it with 'Explanation:'"
            )

    def _add_key(self, block: Block, key: str, line: TextLine) -> None:
        if (
            block.key and key and not marks.letters_in(key) and block.options
        ):  # as in "Solution: Divide by 2."
            self.counts[OTHER_LINES] += 1
        elif block.key and key:
            raise self._unreadable(
                block, line, "It is a second key. If a question has lost its number, add it"
            )
        block.key = block.key or key
        block.has_ended = True

    def _unreadable(self, block: Block, line: TextLine, advice: str) -> UserError:
        place = f"{_place(self.name, line)}, question {block.number}"
        return UserError(f"{place}: '{line.text:.60}' cannot be read here. {advice}.")


def _add_keys(blocks: list[Block], keys: dict[int, str], name: str) -> None:
    if stray := sorted(keys.keys() - {block.number for block in blocks}):
        raise UserError(f"{name}: the list of keys has number {stray[0]}, and no question has. Correct one.")
    for block in blocks:
        if bool(block.key) == (block.number in keys):
            fault = "also has a key of its own. Remove one" if block.key else "is not in it. Add its key"
            raise UserError(f"{block.place}: there is a list of keys, and this question {fault}.")
        block.key = keys.get(block.number, block.key)


def _draft(block: Block, has_groups: bool) -> Draft:
    options = list(map(marks.without_tick, block.options))
    if not options and sum(bool(marks.BULLET.match(line.text)) for line in block.stem) > 1:
        raise UserError(f"{block.place}: its list may be the options. Give each a letter, or a box.")
    ticked = ";".join(letter for letter, it in zip(ascii_uppercase, options, strict=False) if it.is_ticked)
    written = (options and marks.letters_in(block.key or "")) or (block.key or "").removesuffix(".")
    if ticked and written and ticked != written:
        raise UserError(f"{block.place}: {ticked} is ticked, but its key is '{written:.60}'. Correct one.")
    return Draft(
        block.place,
        str(block.number),
        _joined(block.stem),
        [option.text for option in options],
        answer=ticked or written or None,
        group=block.heading if has_groups else None,
        has_own_labels=True,
    )


def _joined(lines: Sequence[TextLine]) -> str:
    """Wrapped lines become one. Paragraphs, items and code keep their own."""
    paragraphs: list[str] = []
    for line in filter(lambda line: line.text, lines):
        if paragraphs and line.continues and not marks.is_marked(line) and not marks.BULLET.match(line.text):
            start, _, last_word = paragraphs[-1].rpartition(" ")
            paragraphs[-1] = f"{start} {unwrapped([last_word, line.text])}".strip()
        else:
            paragraphs.append(line.text)
    return "\n".join(paragraphs)


def _place(name: str, line: TextLine) -> str:
    return f"{name}, {line.place}" if line.place else name
