"""Questions with the evidence for each option."""

import pyarrow as pa

from anchorqa.questions.schema import COLUMNS
from anchorqa.runtime.tables import declare

# `kind` is "sentence" or "abstract", and `source` the corpus or the article's title. Pieces of one kind
# together get `share` of the token budget. Where it is null, the document is cut from its end.
PIECE = pa.struct({"kind": pa.string(), "source": pa.string(), "text": pa.string(), "share": pa.float64()})
CONTEXTS = declare(1, **COLUMNS, evidence=pa.list_(pa.list_(PIECE)))
