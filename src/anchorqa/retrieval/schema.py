"""The tables of retrieval."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# A sentence's row number is its document number in the index.
SENTENCES = declare(1, text=pa.string())

# A row per question and option, with its hits best first.
HITS = declare(
    1,
    id=pa.string(),
    option=pa.string(),
    rows=pa.list_(pa.int32()),
    scores=pa.list_(pa.float32()),
    sentences=pa.list_(pa.string()),
)
