"""The table of an ensemble's answers."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# `scores` has one for each option. `member_scores` has such a list for each member of the ensemble's JSON.
ANSWERS = declare(
    1,
    id=pa.string(),
    labels=pa.list_(pa.string()),
    scores=pa.list_(pa.float64()),
    prediction=pa.string(),
    answer=pa.string(),
    credit=pa.float64(),
    member_scores=pa.list_(pa.list_(pa.float64())),
)
