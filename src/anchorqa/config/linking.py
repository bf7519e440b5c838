"""The `linkers` section."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, NonNegativeFloat, model_validator

from anchorqa.config.base import Name, Section, Source

# Words with which exams frame a question. Their articles say nothing about its subject.
GENERIC = """
    ability action activity addition advantage amount answer area cause change characteristic choice class
    classroom conclusion condition day description diagram difference effect end event example explanation
    fact factor feature following form function group idea increase decrease information item kind level
    list location lot material method name number object order pair part people period person picture piece
    place point problem process property purpose question reason relationship result role sample scientist
    sentence set situation size source statement step student substance system table teacher term thing time
    type use way year
"""

Table = Literal["anchors", "abstracts", "articles", "properties", "words", "entities", "projection", "line"]
BUILT_IN_KEYS = {"weights", "floor", "candidates", "smoothing", "ignore"}


class Weights(Section):
    commonness: NonNegativeFloat = 0.4
    salience: NonNegativeFloat = 0.05
    similarity: NonNegativeFloat = 0.4
    coherence: NonNegativeFloat = 0.15


class Linker(Section):
    """The built-in linker; or a user's, if `function` or `table` is given."""

    weights: Weights = Weights()
    floor: float = 0.25
    candidates: Annotated[int, Field(ge=1, le=1000)] = 10
    smoothing: NonNegativeFloat = 1.0
    ignore: list[str] = Field(default_factory=GENERIC.split)
    gold: dict[Name, Source] = Field(default_factory=dict)

    function: str | None = None
    reads: list[Table] = Field(default_factory=list)
    options: dict[str, JsonValue] = Field(default_factory=dict)

    table: Source | None = None

    @property
    def kind(self) -> Literal["built-in", "function", "table"]:
        return "function" if self.function is not None else "table" if self.table else "built-in"

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        allowed = {
            "built-in": BUILT_IN_KEYS | {"gold"},
            "function": {"function", "reads", "options"},
            "table": {"table"},
        }[self.kind]
        given = {key for key in self.model_fields_set if getattr(self, key) is not None}
        if stray := sorted(given - allowed):
            raise ValueError(f"a {self.kind} linker has no use for '{stray[0]}'. Remove it")
        if self.function is not None:
            module, _, name = self.function.partition(":")
            if not all(part.isidentifier() for part in [*module.split("."), name]):
                raise ValueError("write 'function' as module:callable, as in 'my_linker:link'")
        return self
