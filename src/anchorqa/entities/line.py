"""LINE vectors of the entity graph (Tang et al. 2015): first and second order, side by side."""

from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from anchorqa.entities.adjacency import read_graph
from anchorqa.entities.kernel import aligned_zeros, kernel
from anchorqa.entities.sampling import alias_table, draw
from anchorqa.entities.settings import Line
from anchorqa.entities.storing import Vectors, normalise, write_vectors
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run

NEGATIVE_POWER = 0.75
FINAL_RATE = 1e-4
# An alias table numbers its items in 32 bits.
MAX_ADDED_EDGES = 2 * 10**9
# The rate is renewed this often, as in the authors' code.
_BATCH = 10_000
_BATCHES_A_TASK = 50
_DENSIFY_ROWS = 2_000


class Sampler:
    """Draws directed edges in proportion to weight, and negatives in proportion to degree^0.75."""

    def __init__(self, graph: csr_array, negatives: int, random: np.random.Generator):
        self._sources = np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
        self._targets = graph.indices
        self._width = 1 + negatives
        self._edges = alias_table(graph.data)
        self._nodes = alias_table((graph.sum(axis=0) + graph.sum(axis=1)) ** NEGATIVE_POWER)
        self._edge_seed, self._node_seed = random.integers(2**64, size=2, dtype=np.uint64)

    def batch(self, first: int, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The sources of the samples from `first` on, and for each a row of its target and negatives."""
        edges = np.empty(size, np.int64)
        targets = np.empty((size, self._width), np.int32)
        draw(self._edges, self._edge_seed, first, edges)
        draw(self._nodes, self._node_seed, first * self._width, targets.reshape(-1))
        targets[:, 0] = self._targets.take(edges)
        return self._sources.take(edges), targets


def densify(graph: csr_array, size: int) -> csr_array:
    """Give each node with fewer than `size` neighbours the heaviest `size` within two steps.

    w'(i, j) = w(i, j) + Σ_k w(i, k)·w(k, j) / degree(k). Other rows stay, so the result is directed.
    """
    degrees = graph.sum(axis=1)
    per_degree = diags_array(1 / np.where(degrees > 0, degrees, 1))
    blocks = []
    for start in range(0, graph.shape[0], _DENSIFY_ROWS):
        rows = graph[start : start + _DENSIFY_ROWS]
        few = diags_array(np.diff(rows.indptr) < size, dtype=graph.dtype) @ rows
        blocks.append(rows - few + _heaviest(few + few @ per_degree @ graph, start, size))
    return vstack(blocks, format="csr")


def _heaviest(rows: csr_array, first_node: int, size: int) -> csr_array:
    """Keep each row's `size` heaviest entries, but for the path back to its own node."""
    for row in np.flatnonzero(np.diff(rows.indptr)):
        span = slice(rows.indptr[row], rows.indptr[row + 1])
        weights = rows.data[span]
        columns = rows.indices[span]
        weights[columns == first_node + row] = 0
        weights[np.argsort(-weights, kind="stable")[size:]] = 0
    rows.eliminate_zeros()
    return rows


def train(graph: csr_array, order: int, samples: int, settings: Line, threads: int) -> np.ndarray:
    """One order's vectors. Threads draw the same samples as one would, but update without locks."""
    random = np.random.default_rng([settings.seed, order])
    x = aligned_zeros(graph.shape[0], settings.dimensions)
    random.random(dtype=np.float32, out=x)
    x -= 0.5
    x /= settings.dimensions
    y = x if order == 1 else aligned_zeros(*x.shape)
    sampler = Sampler(graph, settings.negatives, random)
    ascend = kernel(settings.dimensions)
    # A small graph's rate must fall in many steps too.
    batch = min(_BATCH, samples // 100 + 1)

    def work(start: int) -> int:
        stop = min(start + batch * _BATCHES_A_TASK, samples)
        for first in range(start, stop, batch):
            rate = settings.rate * max(1 - first / samples, FINAL_RATE)
            ascend(x, y, *sampler.batch(first, min(batch, stop - first)), rate)
        return stop - start

    progress = Progress(f"LINE, order {order}", "samples", samples)
    with ThreadPoolExecutor(threads) as pool:
        for done in pool.map(work, range(0, samples, batch * _BATCHES_A_TASK)):
            progress.advance(done)
    return x


def embed(graph: csr_array, settings: Line, threads: int) -> np.ndarray:
    """Each order's unit vectors, concatenated, for a graph in which every node has an edge."""
    nodes = graph.shape[0]
    vectors = np.empty((nodes, len(settings.orders), settings.dimensions), np.float32)
    for place, order in enumerate(settings.orders if nodes else []):
        edges = densify(graph, settings.densify_to) if order == 2 and settings.densify_to else graph
        vectors[:, place] = normalise(
            train(edges, order, nodes * settings.samples_per_node, settings, threads)
        )
    return vectors.reshape(nodes, len(settings.orders) * settings.dimensions)


def main(settings: Line, graph: Path, output: Path, threads: int) -> None:
    whole = read_graph(graph)
    # An isolated node would keep its random start, which says nothing about it.
    joined = np.diff(whole.weights.indptr) > 0
    titles = list(compress(whole.titles, joined))
    weights = whole.weights[joined][:, joined]
    del whole
    size = min(settings.densify_to, len(titles)) if 2 in settings.orders else 0
    if np.maximum(size - np.diff(weights.indptr), 0).sum() > MAX_ADDED_EDGES:
        raise UserError(f"Densifying {graph} may add over {MAX_ADDED_EDGES:,} edges. Lower line.densify_to.")
    vectors = Vectors(titles, embed(weights, settings, threads))
    write_vectors(output, vectors, {"dropped_isolated": len(joined) - len(titles)})


if __name__ == "__main__":
    run(main)
