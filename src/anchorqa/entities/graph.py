"""The graph of entities that share properties, with weight |p_i ∩ p_j| / max(|p_i|, |p_j|)."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit
from scipy.sparse import csr_array

from anchorqa.entities.adjacency import Graph, from_rows, write_graph
from anchorqa.entities.settings import GraphEdges
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table
from anchorqa.wikipedia.schema import PROPERTIES

# Edges are numbered in 32 bits, and each is stored in both directions.
MAX_EDGES = 10**9
_BLOCK = 20_000

# The `indptr` and `indices` of a compressed sparse matrix: row i is values[starts[i]:starts[i + 1]].
Lists = tuple[np.ndarray, np.ndarray]


def numbered(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """A column's distinct values, sorted, and the place of each of its rows among them."""
    distinct = pc.unique(column.cast(pa.large_string())).sort()
    return distinct, pc.index_in(column.cast(pa.large_string()), distinct).to_numpy()


def read_incidence(path: Path, left_out: pa.Array) -> tuple[list[str], csr_array]:
    """The sorted titles, and the matrix of which properties each has. One column is held at a time."""
    file = open_table(path, PROPERTIES)
    titles, rows = numbered(file.read(["title"])["title"])
    names, columns = numbered(file.read(["property"])["property"])
    incidence = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(titles), len(names)))
    is_included = pc.invert(pc.is_in(titles, left_out.cast(titles.type)))
    return titles.filter(is_included).to_pylist(), incidence[is_included.to_numpy(zero_copy_only=False)]


@njit(cache=True)
def overlap(first: np.ndarray, second: np.ndarray, jaccard: bool) -> float:
    """The weight between two sorted lists of properties, in time that follows the shorter."""
    shorter, longer = (first, second) if len(first) <= len(second) else (second, first)
    shared = 0
    for item in shorter:
        place = 0
        size = len(longer)
        while size > 1:
            place += (longer[place + size // 2] <= item) * (size // 2)
            size -= size // 2
        shared += longer[place] == item
    return shared / (len(longer) + len(shorter) - shared if jaccard else len(longer))


@njit(cache=True)
def _meet(node: int, properties: np.ndarray, members: Lists, cap: int, last_met: np.ndarray) -> np.ndarray:
    """The `cap` members that follow `node` in each of its properties, taken as a ring, each once."""
    starts, values = members
    met = np.empty(np.minimum(starts[properties + 1] - starts[properties], cap).sum(), np.int32)
    met_count = 0
    for item in properties:
        ring = values[starts[item] : starts[item + 1]]
        place = np.searchsorted(ring, node)
        for step in range(1, min(len(ring) - 1, cap) + 1):
            other = ring[(place + step) % len(ring)]
            if last_met[other] != node:
                last_met[other] = node
                met[met_count] = other
                met_count += 1
    return met[:met_count]


@njit(cache=True, nogil=True)
def _choose(
    first: int,
    properties: Lists,
    members: Lists,
    cap: int,
    jaccard: bool,
    chosen: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill a row of `chosen` and of `weights` with the heaviest edges of each node from `first` on."""
    starts, values = properties
    last_met = np.full(len(starts) - 1, -1, np.int32)
    for row in range(len(chosen)):
        of_node = values[starts[first + row] : starts[first + row + 1]]
        for other in _meet(first + row, of_node, members, cap, last_met):
            weight = np.float32(overlap(of_node, values[starts[other] : starts[other + 1]], jaccard))
            _insert(chosen[row], weights[row], other, weight)


@njit(cache=True)
def _insert(nodes: np.ndarray, weights: np.ndarray, node: int, weight: np.float32) -> None:
    """Put a node in a list of falling weights, after its equals. The lightest drops out."""
    place = len(nodes) - 1
    if weight > weights[place]:
        while place and weights[place - 1] < weight:
            nodes[place] = nodes[place - 1]
            weights[place] = weights[place - 1]
            place -= 1
        nodes[place] = node
        weights[place] = weight


def shared_property_graph(incidence: csr_array, settings: GraphEdges, threads: int) -> csr_array:
    """Join each entity to the heaviest of those it meets. An edge that either end keeps is in the graph."""
    nodes = incidence.shape[0]
    # Rings in the order of titles would join entities that begin with the same letter.
    order = np.random.default_rng(settings.seed).permutation(nodes).astype(np.int32)
    # Rare properties are numbered first, and so win ties.
    by_node = incidence[order][:, np.argsort(incidence.sum(axis=0), kind="stable")].sorted_indices()
    by_property = by_node.tocsc()
    lists = [(matrix.indptr, matrix.indices) for matrix in (by_node, by_property)]
    shape = (nodes, min(settings.max_neighbours, nodes))
    chosen = np.zeros(shape, np.int32)
    weights = np.zeros(shape, np.float32)
    jaccard = settings.weight == "jaccard"

    def work(first: int) -> int:
        block = slice(first, first + _BLOCK)
        _choose(first, lists[0], lists[1], settings.max_members, jaccard, chosen[block], weights[block])
        return len(chosen[block])

    progress = Progress("Graph", "entities", nodes)
    with ThreadPoolExecutor(threads) as pool:
        for done in pool.map(work, range(0, nodes, _BLOCK)):
            progress.advance(done)
    is_edge = weights > 0
    directed = from_rows(is_edge.sum(axis=1), order[chosen[is_edge]], weights[is_edge])[np.argsort(order)]
    directed.sort_indices()
    return directed.maximum(directed.T)


def tally(incidence: csr_array, weights: csr_array, max_members: int) -> dict[str, int]:
    sizes = incidence.sum(axis=0)
    return {
        "nodes": weights.shape[0],
        "edges": weights.nnz // 2,
        "isolated": int((np.diff(weights.indptr) == 0).sum()),
        "properties": int((sizes > 0).sum()),
        "properties_capped": int((sizes > max_members + 1).sum()),
    }


def main(
    settings: GraphEdges, properties: Path, output: Path, threads: int, held_out: Path | None = None
) -> None:
    left_out = pq.read_table(held_out, columns=["title"])["title"] if held_out else pa.array([], pa.string())
    titles, incidence = read_incidence(properties, left_out)
    if len(titles) * min(settings.max_neighbours, len(titles)) > MAX_EDGES:
        raise UserError(
            f"{properties} has {len(titles):,} entities, and a graph holds at most {MAX_EDGES:,} edges. "
            f"Set graph.max_neighbours to {MAX_EDGES // len(titles)} or less."
        )
    weights = shared_property_graph(incidence, settings, threads)
    write_graph(output, Graph(titles, weights), tally(incidence, weights, settings.max_members))


if __name__ == "__main__":
    run(main)
