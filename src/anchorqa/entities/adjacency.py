"""The entity graph as a table and as a sparse matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from anchorqa.runtime.tables import declare, open_table, table_writer

# A row for each entity, sorted by title. Neighbours are row numbers, and an edge stands in both its rows.
GRAPH = declare(1, title=pa.string(), neighbours=pa.list_(pa.int32()), weights=pa.list_(pa.float32()))
_GROUP_ROWS = 50_000


@dataclass(frozen=True)
class Graph:
    titles: list[str]
    weights: csr_array


def from_rows(lengths: np.ndarray, columns: np.ndarray, values: np.ndarray) -> csr_array:
    """A square matrix whose row i takes the next `lengths[i]` columns and values, which are not copied."""
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return csr_array((values, columns, starts), shape=(len(lengths), len(lengths)))


def write_graph(path: Path, graph: Graph, counts: Mapping[str, int]) -> None:
    with table_writer(path, GRAPH, counts) as writer:
        for start in range(0, len(graph.titles), _GROUP_ROWS):
            rows = graph.weights[start : start + _GROUP_ROWS]
            lists = [pa.ListArray.from_arrays(rows.indptr, values) for values in (rows.indices, rows.data)]
            writer.write_table(pa.table([graph.titles[start : start + _GROUP_ROWS], *lists], schema=GRAPH))


def read_graph(path: Path) -> Graph:
    titles: list[str] = []
    lengths = [np.empty(0, np.int32)]
    columns = [np.empty(0, np.int32)]
    values = [np.empty(0, np.float32)]
    for batch in open_table(path, GRAPH).iter_batches(_GROUP_ROWS):
        titles += batch["title"].to_pylist()
        lengths.append(batch["neighbours"].value_lengths().to_numpy())
        columns.append(batch["neighbours"].flatten().to_numpy())
        values.append(batch["weights"].flatten().to_numpy())
    return Graph(titles, from_rows(np.concatenate(lengths), np.concatenate(columns), np.concatenate(values)))
