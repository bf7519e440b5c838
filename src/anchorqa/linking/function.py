"""The linker that calls a user's own function."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from anchorqa import paths
from anchorqa.linking.outside import check_titles, checked_link, table_of_links
from anchorqa.linking.passages import Question, Span
from anchorqa.linking.schema import LinkRow
from anchorqa.linking.settings import LinkerKind, WikiTable
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import Files, Place, Values
from anchorqa.runtime.settings import OwnArguments, is_dotted_name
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


class FunctionLinker:
    """`reads` are the tables and the files that the function asked for."""

    def __init__(
        self, function: str, options: Values, titles_from: Path, whole_split: bool = False, **reads: Path
    ):
        self.name = function
        self.arguments = {**reads, **options}
        self.abstracts = titles_from
        self.whole_split = whole_split
        self.counts: Counter[str] = Counter()

    def link(self, questions: Iterable[Question]) -> list[LinkRow]:
        texts = texts_of(questions)
        returned = find_function(self.name)(texts, **self.arguments)
        rows = table_of_links(checked_links(self.name, texts, returned), self.abstracts, self.counts)
        if self.whole_split:  # one question may well have no title of the wiki
            check_titles(rows, self.abstracts, self.name)
        return rows


class Function(LinkerKind, OwnArguments):
    kind: Literal["function"] = "function"
    function: str
    """Your function, as `module:name`."""
    reads: list[WikiTable] = Field(default_factory=list)
    """Tables of the wiki, whose paths arrive as keyword arguments."""

    @staticmethod
    def worker() -> type:
        return FunctionLinker

    def step_settings(self, place: Place) -> Values:
        return {"function": self.function, "options": dict(self.options)}

    def step_files(self, place: Place) -> Files:
        reads: dict[str, str] = {table: paths.wiki_table(table, place.wiki) for table in sorted(self.reads)}
        return {"titles_from": paths.wiki_table("abstracts", place.wiki), **reads, **self.files}

    @property
    def users_code(self) -> str:
        return self.function

    @field_validator("function")
    @classmethod
    def _is_dotted(cls, function: str) -> str:
        if not is_dotted_name(function):
            raise ValueError("write 'function' as module:callable, as in 'my_linker:link'")
        return function
