"""The `linkers` section."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, SerializeAsAny

from anchorqa.runtime.kind import Kind, told_by_kind
from anchorqa.runtime.settings import Section

# Words with which exams frame a question. Their articles say nothing about its subject.
GENERIC = """
    ability action activity addition advantage amount answer appearance area cause change characteristic
    choice class classroom combination concept conclusion condition data day decrease description
    development diagram difference effect end event example explanation fact factor feature field following
    form function graph group home idea increase information item kind level list location lot material
    method name number object order pair part people period person picture piece place point problem
    procedure process property purpose question reason relationship result role sample scientist sentence
    set situation size source stage statement step student study substance system table teacher term thing
    time type use way year
"""
# In lower case, the symbols of units are also those of elements and countries.
UNITS = "cm ft hr kg km lb mg min ml mm mph oz sec"

WikiTable = Literal[
    "anchors", "names", "abstracts", "articles", "properties", "words", "entities", "projection", "line"
]


class Weights(Section):
    """These and the floors were fitted on held-out pages: see docs/linking.md."""

    commonness: NonNegativeFloat = 0.35
    salience: NonNegativeFloat = 0.02
    similarity: NonNegativeFloat = 0.63
    coherence: NonNegativeFloat = 0.0


class CandidateRanking(Section):
    """How the built-in linker finds and ranks candidates."""

    weights: Weights = Weights()
    """Of the four signals in a candidate's score."""
    floor: float = 0.56
    """The threshold: the least score that is linked."""
    candidates: Annotated[int, Field(ge=1, le=1000)] = 10
    """How many of a mention's commonest entities are scored."""
    smoothing: NonNegativeFloat = 1.0
    """Added to the denominator of commonness, so that a single anchor is no certainty."""
    min_context: NonNegativeInt = 5
    """If the context has fewer known words than this, the mention stays in it."""
    ignore: list[str] = Field(default_factory=lambda: GENERIC.split() + UNITS.split())
    """Words that are never mentions. Your list replaces the default, which has exam words and units."""
    singular_anchors: NonNegativeInt = 10
    """The most anchors that a plural borrows from its singular."""
    skip_names: bool = True
    """A lower-case mention is not linked to a name or a work, such as Gravity (film)."""
    title_anchors: NonNegativeFloat = 10.0
    """A title or a redirect counts as this many anchors. "Mercury" counts as 1 for Mercury (planet)."""
    title_floor_share: Annotated[float, Field(ge=0, le=1)] = 0.45
    """Multiplies the floor where the mention is the article's title or a redirect to it."""
    letter_case: bool = True
    """Letter case picks among meanings, as in "turkey". A capital that starts a sentence is ignored."""
    pooling: Literal["mean", "max"] = "mean"
    """How coherence combines its cosines."""


class LinkerKind(Kind):
    """Its worker has `link(questions)`, which gives the rows of the table of links for parsed questions."""

    # False for a linker that looks its links up. It is given no questions, so it cannot link a new one.
    reads_mentions: ClassVar[bool] = True


def _with_its_kind(entry: Any) -> Any:
    """A linker that names no kind is a user's if it has `function` or `table`."""
    if not isinstance(entry, dict):
        return entry
    given = {key: value for key, value in entry.items() if value is not None}
    return {"kind": next((key for key in ("function", "table") if key in given), "built-in"), **given}


AnyLinker = Annotated[SerializeAsAny[LinkerKind], told_by_kind("linker"), BeforeValidator(_with_its_kind)]
