"""What the kinds of source share."""

from typing import Annotated, ClassVar

from pydantic import Field, PositiveFloat, SerializeAsAny, field_validator

from anchorqa import paths
from anchorqa.linking.settings import WikiTable
from anchorqa.runtime.kind import Files, Kind, Place, UsersKind, told_by_kind


class SourceKind(Kind):
    """Its worker is a `gather.Source`."""

    passages: ClassVar[str] = ""  # the `kind` of the passages that it gives, if that is not its own label

    @property
    def piece_kind(self) -> str:
        return self.passages or self.label.lower()


class ListedSource(SourceKind):
    """One that is named in an evidence's `sources`. Its worker is given the wiki's tables that it `reads`."""

    reads: list[WikiTable] = Field(default_factory=list)
    """Tables of the wiki, such as `[articles]`. `__init__` gets the path of each under its name."""
    share: PositiveFloat = 1.0
    """Its weight in a model's token budget. Sentences and abstracts together weigh 1."""

    def step_files(self, place: Place) -> Files:
        tables: dict[str, str] = {table: paths.wiki_table(table, place.wiki) for table in self.reads}
        return {**super().step_files(place), **tables}


class UsersSource(ListedSource, UsersKind):
    @field_validator("kind")
    @classmethod
    def _has_a_name_of_its_own(cls, kind: str) -> str:
        if (name := kind.partition(":")[2].lower()) in (
            "question",
            "option",
            "passage",
            "sentence",
            "abstract",
        ):
            raise ValueError(f"'{name}' is a built-in kind of text. Rename the class")
        return kind


AnySource = Annotated[SerializeAsAny[ListedSource], told_by_kind("source", UsersSource)]
