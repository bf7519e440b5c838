"""The graphs that LINE is measured on."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array


def read_lists(path: Path) -> csr_array:
    """A matrix of ones, from lines that give a row's number and then its columns."""
    lines = [[int(field) for field in line.split()] for line in path.read_text().splitlines()]
    pairs = np.array([(row, column) for row, *columns in lines for column in columns], np.int32)
    return csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)))


def generated(nodes: int, edges_a_node: int = 5) -> csr_array:
    """An undirected graph with random weights, in which a few nodes have many neighbours."""
    random = np.random.default_rng(0)
    sources = np.repeat(np.arange(nodes, dtype=np.int32), edges_a_node)
    targets = random.permutation(nodes).astype(np.int32)[
        (random.random(len(sources)) ** 2 * nodes).astype(int)
    ]
    weights = random.uniform(0.1, 1, len(sources)).astype(np.float32) * (sources != targets)
    half = csr_array((weights, (sources, targets)), shape=(nodes, nodes))
    return half + half.T
