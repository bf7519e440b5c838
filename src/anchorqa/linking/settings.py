"""The `linkers` section."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, NonNegativeFloat, NonNegativeInt, model_validator

from anchorqa.runtime.settings import Name, Section, SourceFile, is_dotted_name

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
    floor: float = 0.56
    candidates: Annotated[int, Field(ge=1, le=1000)] = 10
    smoothing: NonNegativeFloat = 1.0
    min_context: NonNegativeInt = 5
    ignore: list[str] = Field(default_factory=lambda: GENERIC.split() + UNITS.split())
    singular_anchors: NonNegativeInt = 10
    skip_names: bool = True
    title_anchors: NonNegativeFloat = 10.0
    title_floor_share: Annotated[float, Field(ge=0, le=1)] = 0.45
    letter_case: bool = True
    pooling: Literal["mean", "max"] = "mean"


class BuiltIn(CandidateRanking):
    gold: dict[Name, SourceFile] = Field(default_factory=dict)


class FunctionCall(Section):
    function: str | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)


class Function(FunctionCall):
    reads: list[WikiTable] = Field(default_factory=list)


class Ready(Section):
    table: SourceFile | None = None


class Linker(Ready, Function, BuiltIn):
    """The built-in linker; or a user's, if `function` or `table` is given."""

    @property
    def kind(self) -> Literal["built-in", "function", "table"]:
        return "function" if self.function is not None else "table" if self.table else "built-in"

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds: dict[str, type[Section]] = {"built-in": BuiltIn, "function": Function, "table": Ready}
        given = {key for key in self.model_fields_set if getattr(self, key) is not None}
        if stray := sorted(given.difference(kinds[self.kind].model_fields)):
            raise ValueError(f"a {self.kind} linker has no use for '{stray[0]}'. Remove it")
        if self.function is not None and not is_dotted_name(self.function):
            raise ValueError("write 'function' as module:callable, as in 'my_linker:link'")
        return self
