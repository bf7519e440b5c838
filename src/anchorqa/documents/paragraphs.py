"""What a document is converted to, whatever its format: paragraphs that know where they stand."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from anchorqa.runtime.errors import UserError
from anchorqa.sources.opening import reading

LONGEST_HEADING = 200  # characters


class UnreadableError(Exception):
    """Its message completes "The file cannot be read: ", with the cause and what to do."""


@contextmanager
def unpacking() -> Iterator[None]:
    """Blame a failure to read bytes on the one file that they belong to. Keep writes out of the block."""
    try:
        with reading("its content"):
            yield
    except UserError as error:
        raise UnreadableError(str(error).removeprefix("its content cannot be read: ")) from None
    except UnicodeError as error:
        raise UnreadableError(f"{error}. Save it as UTF-8.") from None


Link = tuple[str, str]  # its anchor text, and its target as the author wrote it


class Paragraph(NamedTuple):
    text: str
    lead_ins: tuple[str, ...] = ()  # what introduces its list or its table, outermost first
    headings: tuple[str, ...] = ()  # outermost first
    page: int | None = None
    is_whole: bool = False  # not to be split into sentences, as a table's row is not
    links: tuple[Link, ...] = ()  # to the author's other documents


class Heading(NamedTuple):
    text: str
    level: float  # a subheading's is higher
    page: int | None = None


class Document(NamedTuple):
    title: str
    paragraphs: list[Paragraph]
    faults: Counter[str]  # how often a part was left out or may be misread, by the reason
    aliases: tuple[str, ...] = ()  # the names that its front matter gives it


def under_headings(blocks: Iterable[Paragraph | Heading]) -> Iterator[Paragraph]:
    """Each paragraph with the headings above it. A heading with nothing under it becomes a paragraph."""
    above: list[Heading] = []
    is_bare = False

    def placed(paragraph: Paragraph, headings: list[Heading]) -> Paragraph:
        return paragraph._replace(headings=tuple(heading.text for heading in headings))

    for block in blocks:
        if not block.text.strip():
            continue
        if isinstance(block, Heading) and not _is_sentence(block.text):
            if is_bare and block.level <= above[-1].level:
                yield placed(Paragraph(above[-1].text, page=above[-1].page), above[:-1])
            above = [*(heading for heading in above if heading.level < block.level), block]
            is_bare = True
        else:
            paragraph = Paragraph(block.text, page=block.page) if isinstance(block, Heading) else block
            yield placed(paragraph, above)
            is_bare = False
    if is_bare:
        yield placed(Paragraph(above[-1].text, page=above[-1].page), above[:-1])


def _is_sentence(heading: str) -> bool:
    """In Markdown, a sentence right above --- comes as a heading, and in a PDF one in large type does."""
    return len(heading) > LONGEST_HEADING or (heading.endswith(".") and len(heading.split()) > 2)


def raised(text: str) -> str:
    """Raised text after a caret, so that 10 to the 3rd does not become 103."""
    core = text.strip()
    if core in ("", "st", "nd", "rd", "th", "®", "™", "°", "′", "″"):
        return text
    return text.replace(core, f"^{grouped(core)}", 1)


def grouped(term: str) -> str:
    """In brackets, unless it is one number or name, with or without a sign."""
    is_single = len(term) == 1 or term.strip("-−–+").replace(".", "").isdigit() or term.isalpha()
    return term if is_single else f"({term})"
