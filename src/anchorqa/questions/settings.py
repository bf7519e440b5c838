"""A data set's `columns`: where a file keeps each part of a question, if its names do not say."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from anchorqa.runtime.settings import Section, neutral

Column = PositiveInt | str  # a number counts from 1, in a sheet that has no header
AnswerAs = Literal["label", "text", "from_0", "from_1"]


class Columns(Section):
    question: Column | None = None
    options: Annotated[list[Column], Field(min_length=2)] | str | None = None
    """A list of columns, or the one column that holds the whole list."""
    wrong: Annotated[list[Column], Field(min_length=1)] | str | None = None
    """In place of `options`: the wrong options, where `answer` holds the right one's text."""
    answer: Column | None = None
    id: Column | None = None
    passage: Column | None = None
    group: Column | None = None
    document: Column | None = neutral(None)
    answer_as: AnswerAs | None = None
    """Whether the answer is a label, an option's text or a position."""
    seed: NonNegativeInt = 0
    """Of the shuffle that places the right option among `wrong`."""

    @property
    def single(self) -> dict[str, Column]:
        """The roles that are given one column each."""
        roles = ("question", "answer", "id", "passage", "group", "document")
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}

    @property
    def named(self) -> list[Column]:
        lists = ([given] if isinstance(given, str) else given or [] for given in (self.options, self.wrong))
        return [*self.single.values(), *(column for columns in lists for column in columns)]

    @property
    def by_number(self) -> bool:
        return any(isinstance(column, int) for column in self.named)

    @model_validator(mode="after")
    def _is_one_layout(self) -> Self:
        if self.options and self.wrong:
            raise ValueError("give 'options', or else 'wrong' beside the right answer's text, and not both")
        if self.wrong and self.answer_as:
            raise ValueError("beside 'wrong', the answer is the right option's text. Remove 'answer_as'")
        if self.by_number and not all(isinstance(column, int) for column in self.named):
            raise ValueError("give all columns by number or all by name. Put a name such as '1' in quotes")
        if self.by_number and not (self.question and (self.options or self.wrong)):
            raise ValueError("columns by number need 'question' and 'options'. Add them")
        if len(set(self.named)) < len(self.named):
            raise ValueError("a column is named twice. Give each one role")
        return self
