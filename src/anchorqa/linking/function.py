"""Links a split with a user's own function."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from anchorqa.linking.outside import checked_link, table_of_links, write_links
from anchorqa.linking.passages import Question, Span, read_questions
from anchorqa.linking.schema import LinkRow
from anchorqa.linking.settings import FunctionCall
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row


@dataclass(frozen=True)
class Text:
    """What a user's linker is given: a question, or an option with its question as `context`."""

    id: str
    option: str | None
    text: str
    context: str
    spans: list[Span]


def texts_of(questions: Iterable[Question]) -> list[Text]:
    return [
        Text(
            question.id, option, passage.text, "" if option is None else question.question.text, passage.spans
        )
        for question in questions
        for option, passage in question.parts
    ]


def find_function(name: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    function = getattr(import_module(module), attribute, None)
    if not callable(function):
        raise UserError(
            f"The module {module} has no function '{attribute}'. Correct the linker's 'function'."
        )
    return function


def checked_links(name: str, texts: list[Text], returned: Any) -> Iterator[list[Row]]:
    by_text = list(returned) if isinstance(returned, Iterable) else []
    if len(by_text) != len(texts) or not all(isinstance(links, list | tuple) for links in by_text):
        raise UserError(
            f"{name} was given {len(texts)} texts. It must return a list of links for each, empty or not."
        )
    for text, links in zip(texts, by_text, strict=True):
        place = f"{name}, question {text.id}" + (f", option {text.option}" if text.option else "")
        yield [
            {"id": text.id, "option": text.option, **checked_link(link, text.text, place)} for link in links
        ]


def call(settings: FunctionCall, texts: list[Text], reads: list[Path]) -> Iterator[list[Row]]:
    name = str(settings.function)
    tables = {path.stem: path for path in reads}
    returned = find_function(name)(texts, **tables, **settings.options)
    return checked_links(name, texts, returned)


class FunctionLinker:
    """As a step of a recipe. `reads` are the tables that the function asked for."""

    def __init__(self, settings: FunctionCall, titles_from: Path, **reads: Path):
        self.settings = settings
        self.abstracts = titles_from
        self.reads = list(reads.values())

    def link(self, questions: Iterable[Question]) -> list[LinkRow]:
        return table_of_links(call(self.settings, texts_of(questions), self.reads), self.abstracts, Counter())


def main(settings: FunctionCall, mentions: Path, abstracts: Path, reads: list[Path], output: Path) -> None:
    links = call(settings, texts_of(read_questions(mentions)), reads)
    write_links(output, links, abstracts, str(settings.function), Counter())


if __name__ == "__main__":
    run(main)
