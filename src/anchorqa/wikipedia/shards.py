"""The tables that only the stages of this package read."""

import pyarrow as pa

from anchorqa.runtime.tables import declare
from anchorqa.wikipedia.schema import HEADINGS

_TEXTS = pa.list_(pa.string())
_OFFSETS = pa.list_(pa.int32())

# A row for each page of the main namespace, in dump order. See `wikitext.Rendered`.
SHARD = declare(
    1,
    title=pa.string(),
    source=pa.int32(),
    kind=pa.string(),
    redirect=pa.string(),
    text=pa.string(),
    abstract_end=pa.int32(),
    # Kept apart from `text`, which DuckDB would hold in memory whole to cut it.
    abstract=pa.string(),
    headings=HEADINGS,
    starts=_OFFSETS,
    ends=_OFFSETS,
    mentions=_TEXTS,
    targets=_TEXTS,
    categories=_TEXTS,
    fields=_TEXTS,
    values=_TEXTS,
)

# A row for each title. `page` is its row among all shards, and `article` is where a link to it leads.
PAGES = declare(
    1, page=pa.int64(), title=pa.string(), source=pa.int32(), kind=pa.string(), article=pa.string()
)

REDIRECTS = declare(1, title=pa.string(), target=pa.string())

HELD_OUT = declare(1, page=pa.int64(), title=pa.string())
