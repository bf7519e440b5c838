"""The tables of retrieval."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# A sentence's row number is its document number in the index. `title` is its article, in a wiki's corpus.
SENTENCES = declare(1, text=pa.string(), title=pa.string())
# Rows in a group. Small, since one question's hits are read from all over the corpus.
SENTENCE_GROUP = 2000

# A row per question and option, with its hits best first.
HITS = declare(
    1,
    id=pa.string(),
    option=pa.string(),
    rows=pa.list_(pa.int32()),
    scores=pa.list_(pa.float32()),
    sentences=pa.list_(pa.string()),
)

# A row per sentence, in the corpus's order. Vectors have length 1.
EMBEDDINGS = declare(1, vector=pa.list_(pa.float32()))

# A row per question and option, best first. `scores` are the cross-encoder's, for the sentences that it read.
RERANKED = declare(
    1,
    id=pa.string(),
    option=pa.string(),
    sources=pa.list_(pa.string()),
    sentences=pa.list_(pa.string()),
    scores=pa.list_(pa.float32()),
)
