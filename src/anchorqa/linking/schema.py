"""The table of links, which any linker writes and the contexts read."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# A row per candidate, in the order of the questions, then of the mentions, then best first.
# `option` is the option's label, or null for the question; `start` and `end` count characters of that text.
# The four signals are null where a linker does not have them.
LINKS = declare(
    1,
    id=pa.string(),
    option=pa.string(),
    mention=pa.string(),
    start=pa.int32(),
    end=pa.int32(),
    title=pa.string(),
    score=pa.float64(),
    linked=pa.bool_(),
    commonness=pa.float64(),
    salience=pa.float64(),
    similarity=pa.float64(),
    coherence=pa.float64(),
)
