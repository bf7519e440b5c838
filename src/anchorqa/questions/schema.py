"""The one schema of all questions."""

import pyarrow as pa

from anchorqa.runtime.tables import declare

COLUMNS = {
    "id": pa.string(),
    "question": pa.string(),
    "options": pa.list_(pa.string()),
    "labels": pa.list_(pa.string()),
    "answer": pa.string(),
    "passage": pa.string(),
    "group": pa.string(),
}
QUESTIONS = declare(1, **COLUMNS)
