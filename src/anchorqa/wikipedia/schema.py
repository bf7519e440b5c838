"""The tables of a wiki that other stages read."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

# `start` and `end` count characters of `text`; `title` is the article reached after redirects.
LINK = pa.struct({"start": pa.int32(), "end": pa.int32(), "title": pa.string()})
# `start` is where its section begins in the article's text.
HEADINGS = pa.list_(pa.struct({"start": pa.int32(), "text": pa.string()}))

# `text` has a paragraph a line, and `text[:abstract_end]` is the abstract. Rows are in dump order.
ARTICLES = declare(
    1,
    title=pa.string(),
    source=pa.int32(),
    text=pa.string(),
    abstract_end=pa.int32(),
    headings=HEADINGS,
    links=pa.list_(LINK),
)

# Sorted by title.
ABSTRACTS = declare(1, title=pa.string(), abstract=pa.string())

# Sorted by mention, then by falling count, then by title.
ANCHORS = declare(
    1,
    mention=pa.string(),
    title=pa.string(),
    count=pa.int64(),
    commonness=pa.float64(),
    salience=pa.float64(),
)

# Sorted by mention, then by title. `naming` is "whole" if the mention is the article's title or a redirect to
# it, "qualified" if it is one less a part in brackets, and else null. The next three count its letter cases.
NAMES = declare(
    1,
    mention=pa.string(),
    title=pa.string(),
    naming=pa.string(),
    lower=pa.int64(),
    capital=pa.int64(),
    upper=pa.int64(),
    salience=pa.float64(),
)

# Distinct and sorted. A property reads "category:Metals" or "infobox:phase=Solid".
PROPERTIES = declare(1, title=pa.string(), property=pa.string())
