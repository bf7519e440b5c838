"""The `held_out` settings of a wiki."""

from typing import Annotated

from pydantic import Field

from anchorqa.runtime.settings import Section


class HeldOut(Section):
    """The articles that NAME.heldout sets aside."""

    share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """The share of articles that the wiki `NAME.heldout` sets aside."""
    max_pages: Annotated[int, Field(ge=1, le=1_000_000)] = 2000
    """The most that it sets aside."""
    sources: Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)] = Field(default=[0])
    """The dumps that they are drawn from, as places in `dump`."""
