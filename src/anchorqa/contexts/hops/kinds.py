"""What the kinds of follower share."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, SerializeAsAny, model_validator

from anchorqa import paths
from anchorqa.retrieval.settings import Bm25
from anchorqa.runtime.errors import suggest
from anchorqa.runtime.kind import Files, Kind, Place, Values, told_by_kind
from anchorqa.runtime.settings import Name, Refers, Section


class Following(Section):
    hops: Annotated[int, Field(ge=1, le=3)] = 3
    """The most links in a chain."""
    threshold: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    """The least probability at which a chain goes on, and at which a sentence is shown."""
    start_weights: dict[str, float] = Field(default_factory=dict)
    """`{SIGNAL: WEIGHT}` in place of fitted weights, for the first passage of a chain."""
    hop_weights: dict[str, float] = Field(default_factory=dict)
    """Likewise for each later passage. docs/links.md lists the signals."""


class FollowerSettings(Following):
    bm25: Bm25 = Bm25()  # of the corpus


class FollowerKind(Kind, Following):
    """Its worker is a `chains.Follower`, which is also given the pool's sentence encoder."""

    corpus: Annotated[Name | None, Refers("corpora")] = None
    """The corpus in which chains run. Null is the first that is searched."""

    needs_java = True
    # As benchmarks/fit_hops.py prints them.
    fitted: ClassVar[dict[str, dict[str, float]]]

    def step_settings(self, place: Place) -> Values:
        weights: Values = {key: {**fitted, **getattr(self, key)} for key, fitted in self.fitted.items()}
        return (
            super().step_settings(place) | weights | {"bm25": place.corpus_settings.only(Bm25).model_dump()}
        )

    def step_files(self, place: Place) -> Files:
        return {"sentences": paths.sentences(place.corpus), "index": paths.index(place.corpus)}

    @model_validator(mode="after")
    def _has_these_signals(self) -> Self:
        for key, fitted in self.fitted.items():
            for signal in getattr(self, key).keys() - fitted.keys():
                raise ValueError(f"{key} has no signal '{signal}'. {suggest(signal, fitted)}")
        return self


AnyFollower = Annotated[SerializeAsAny[FollowerKind], told_by_kind("follower", default="links")]
