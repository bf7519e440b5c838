"""What every kind of member writes: a score for each option."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# The token counts are per option, and null for a member that reads no tokens.
# `rotations` has the scores under each rotation of the options, where `scores` is their mean.
PREDICTIONS = declare(
    1,
    id=pa.string(),
    scores=pa.list_(pa.float32()),
    tokens_read=pa.list_(pa.int32()),
    tokens_cut=pa.list_(pa.int32()),
    rotations=pa.list_(pa.list_(pa.float32())),
)
