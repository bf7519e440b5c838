"""What every kind of member writes: a score for each option."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# The token counts are per option, and null for a member that reads no tokens.
PREDICTIONS = declare(
    1,
    id=pa.string(),
    scores=pa.list_(pa.float32()),
    tokens_read=pa.list_(pa.int32()),
    tokens_cut=pa.list_(pa.int32()),
)
