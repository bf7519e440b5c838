"""Links a split with a user's own function."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from anchorqa.linking.outside import checked_link, write_links
from anchorqa.linking.passages import Question, Span, read_questions
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row


@dataclass(frozen=True)
class Settings:
    function: str
    options: dict[str, Any]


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
        Text(it.id, option, passage.text, "" if option is None else it.question.text, passage.spans)
        for it in questions
        for option, passage in it.parts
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
    found = list(returned) if isinstance(returned, Iterable) else []
    if len(found) != len(texts) or not all(isinstance(links, list | tuple) for links in found):
        raise UserError(
            f"{name} was given {len(texts)} texts. It must return a list of links for each, empty or not."
        )
    for text, links in zip(texts, found, strict=True):
        place = f"{name}, question {text.id}" + (f", option {text.option}" if text.option else "")
        yield [
            {"id": text.id, "option": text.option, **checked_link(link, text.text, place)} for link in links
        ]


def call(settings: Settings, texts: list[Text], reads: list[Path]) -> Iterator[list[Row]]:
    tables = {path.stem: path for path in reads}
    returned = find_function(settings.function)(texts, **tables, **settings.options)
    return checked_links(settings.function, texts, returned)


def main(settings: Settings, mentions: Path, abstracts: Path, reads: list[Path], output: Path) -> None:
    links = call(settings, texts_of(read_questions(mentions)), reads)
    write_links(output, links, abstracts, settings.function, Counter())


if __name__ == "__main__":
    run(main)
