"""Divides an exam's lines among its questions. What it cannot place for certain, it refuses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from anchorqa.documents.lines import TextLine
from anchorqa.documents.wrapping import unwrapped
from anchorqa.questions.exams import marks
from anchorqa.questions.exams.marks import Option, key_of, number_of, option_of
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import LEFT_OUT

OTHER_LINES = f"{LEFT_OUT}lines of instructions and explanations"
WRAPPED = 50  # characters. A shorter line was ended on purpose
LONGEST_GAP = 20  # in the numbering. A number further off, such as a year, is meant as no question's
_INSTRUCTIONS = re.compile(r"\b(?:instructions|directions|rules|guidelines)\b", re.IGNORECASE)


@dataclass
class Block:
    """One question, as far as it has been read."""

    number: int
    place: str
    heading: str | None
    stem: list[TextLine]
    options: list[Option] = field(default_factory=list)
    key: str | None = None  # empty after the word "Answer" alone, and with a new line for each line below it
    margin: int = 0  # the column in which the text of its latest option starts
    has_ended: bool = False  # what follows is an explanation
    inner_number: int | None = 0  # the latest of a list within it. None after a heading


def place_of(name: str, line: TextLine) -> str:
    return f"{name}, {line.place}" if line.place else name


def indented(line: TextLine, margin: int) -> TextLine:
    """It keeps its indentation beyond the margin, which code depends on."""
    if line.indent <= margin:
        return line
    return line._replace(text=" " * (line.indent - margin) + line.text, continues=False)


def joined(start: str, line: TextLine) -> str:
    """A wrapped line goes on with the one before it. Any other keeps its own."""
    is_item = marks.is_marked(line) or marks.BULLET.match(line.text)
    follows_short_line = len(start.rpartition("\n")[2]) < WRAPPED and not line.text.startswith("(")
    if not line.continues or is_item or follows_short_line:
        return f"{start}\n{line.text}".lstrip("\n")
    before, _, last_word = start.rpartition(" ")
    return f"{before} {unwrapped([last_word, line.text])}".strip()


class BlockReader:
    def __init__(self, lines: Sequence[TextLine], name: str, counts: Counter[str]):
        self.lines = lines
        self.name = name
        self.counts = counts
        self.index = 0  # of the line that is being read
        self.blocks: list[Block] = []
        self.heading: str | None = None

    def read(self) -> list[Block]:
        for self.index, line in enumerate(self.lines):  # noqa: B020
            numbered = number_of(line)
            if numbered and self._starts_question(numbered[0], line):
                number, text = numbered
                place = f"{place_of(self.name, line)}, question {number}"
                self.blocks.append(Block(number, place, self.heading, [line._replace(text=text)]))
            elif marks.is_heading(line) and not marks.EXPLANATION.match(line.text):
                self.heading = line.text
                if self.blocks:
                    self.blocks[-1].has_ended, self.blocks[-1].inner_number = True, None
            elif self.blocks and not (marks.FILLER.fullmatch(line.text) and not line.is_code):
                self._add(self.blocks[-1], line)
            else:
                self.counts[OTHER_LINES] += 1
        return self.blocks

    def _following(self) -> Iterator[TextLine]:
        return (self.lines[later] for later in range(self.index + 1, len(self.lines)))

    def _starts_question(self, number: int, line: TextLine) -> bool:
        """A question, an explanation and the instructions may each have a numbered list of their own."""
        own_lines = list(takewhile(lambda it: not number_of(it), self._following()))
        has_parts = any(map(marks.is_marked, own_lines))
        if not self.blocks:
            is_under_instructions = any(_INSTRUCTIONS.search(it.text) for it in self.lines[: self.index])
            return has_parts or "?" in line.text or not (is_under_instructions and self._comes_again(1))
        block = self.blocks[-1]
        is_next = number == block.number + 1
        if block.inner_number is not None and number == block.inner_number + 1:
            if block.has_ended:
                is_inner = (
                    not has_parts and "?" not in line.text and (not is_next or self._comes_again(number))
                )
            else:
                is_inner = not block.options and (not is_next or has_parts or self._comes_again(number))
            if is_inner:
                block.inner_number = number
                return False
        if self._is_wrapped_text(block, line, number, has_parts):
            return False
        if not is_next:
            raise UserError(
                f"{place_of(self.name, line)}: question {block.number} is followed by number {number}, "
                f"'{line.text:.60}'. Add what is missing, or number the questions without a gap."
            )
        return True

    def _is_wrapped_text(self, block: Block, line: TextLine, number: int, has_parts: bool) -> bool:
        """A sentence may end in a number, and be wrapped right before it. The next number then tells."""
        before = self.lines[self.index - 1].text
        if not (line.continues and len(before) >= WRAPPED and before[-1].isalpha()):
            return False
        following = next((found[0] for found in map(number_of, self._following()) if found), None)
        if number != block.number + 1:
            return following == block.number + 1 if following else number > block.number + LONGEST_GAP
        if block.options or block.has_ended or not has_parts:
            return False
        if following is None:
            raise self._unreadable(
                block, line, "It may go on with the line above. Join the two, or end that with a full stop"
            )
        return following == number

    def _comes_again(self, number: int) -> bool:
        """Before the options or the key of another question."""
        plain = takewhile(lambda it: number_of(it) or not marks.is_marked(it), self._following())
        return any(found[0] == number for it in plain if (found := number_of(it)))

    def _add(self, block: Block, line: TextLine) -> None:
        key, option = key_of(line), option_of(line)
        if key is not None:
            self._add_key(block, key, line)
        elif block.has_ended or marks.EXPLANATION.match(line.text):
            self._add_after_the_end(block, line, option)
        elif option and (block.options or option.letter in (None, "A", "B")):  # "E. coli" is no option
            if option.letter and option.letter in (it.letter for it in block.options):
                raise self._unreadable(block, line, "If a question has lost its number, add it")
            block.options.append(option)
            block.margin = line.indent + len(line.text) - len(option.text)
        elif not block.options:
            block.stem.append(line)
        elif self._continues(block.options, line):
            last = block.options.pop()
            block.options.append(last._replace(text=joined(last.text, indented(line, block.margin))))
        elif any(it.is_ticked for it in block.options) and not line.continues and "?" not in line.text:
            self._add_after_the_end(block, line, None)  # the tick was its key
        else:
            raise self._unreadable(
                block, line, "Give it a number or a letter, or begin it with 'Explanation:'"
            )

    def _continues(self, options: list[Option], line: TextLine) -> bool:
        """Under the last option, a line could as well give the answer away."""
        *earlier, text = (option.text for option in options)
        next_option = option_of(next(filter(marks.is_marked, self._following()), TextLine("")))
        if not text:
            return True
        if line.is_code:  # below the last option, only if the others have code too
            return not earlier or bool(next_option) or any("\n" in it for it in earlier)
        if not line.continues or marks.REMARK.match(line.text):
            return False
        is_enclosed = bool(next_option and next_option.letter not in (None, "A"))
        is_wrapped = len(text) >= WRAPPED and (line.text[0].islower() or not text.endswith((".", "?", "!")))
        return is_enclosed or is_wrapped

    def _add_after_the_end(self, block: Block, line: TextLine, option: Option | None) -> None:
        before = self.lines[self.index - 1]
        is_under_title = block.key == "" or (block.key and "\n" in block.key and option and option_of(before))
        if is_under_title and not marks.EXPLANATION.match(line.text):
            block.key = f"{block.key}\n{marks.BULLET.sub('', line.text)}"
            return
        starts_options = option and option.letter in (None, "A") and (not block.key or "?" in before.text)
        if starts_options or re.match(rf"(?:{block.number + 1}\s|Bonus\b).*\?", line.text):
            raise self._unreadable(block, line, "If it belongs to another question, give that a number")
        if option and option.letter == chr(ord("A") + len(block.options)):
            raise self._unreadable(block, line, "If it is an option, move it above the key or explanation")
        block.has_ended = True
        self.counts[OTHER_LINES] += 1

    def _add_key(self, block: Block, key: str, line: TextLine) -> None:
        # An explanation may say "Solution: Divide it by 2." or "The answer is iron."
        explains = (block.options and len(key.split()) > 3) or re.match(r"The .* is (?![A-H]\b)", line.text)
        if block.key and key and explains:
            self.counts[OTHER_LINES] += 1
        elif block.key and key:
            raise self._unreadable(
                block, line, "It is a second key. If a question has lost its number, add it"
            )
        block.key = block.key or key
        block.has_ended = True

    def _unreadable(self, block: Block, line: TextLine, advice: str) -> UserError:
        place = f"{place_of(self.name, line)}, question {block.number}"
        return UserError(f"{place}: '{line.text:.60}' cannot be read here. {advice}.")
