import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit

from anchorqa.entities import line
from anchorqa.entities.adjacency import Graph, write_graph
from anchorqa.entities.kernel import kernel
from anchorqa.entities.lookup import read_vectors
from anchorqa.entities.sampling import alias_table
from anchorqa.entities.settings import Line
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import read_record

SETTINGS = Line(samples_per_node=3000)
SIZE = SETTINGS.dimensions


def matrix(rows):
    return csr_array(np.array(rows, np.float32))


def embed(folder, network, settings=SETTINGS, threads=1):
    weights = matrix(nx.to_numpy_array(network))
    write_graph(folder / "graph.parquet", Graph(list(network), weights), {})
    line.main(settings, folder / "graph.parquet", folder / "line.parquet", threads)
    return read_vectors(folder / "line.parquet", network), read_record(folder / "line.parquet")["counts"]


@pytest.fixture
def cliques():
    network = nx.union(nx.complete_graph("abcdef"), nx.complete_graph("uvwxyz"))
    network.add_node("isolated")
    network.add_edge("a", "leaf")
    return network


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=30).filter(any))
def test_an_alias_table_gives_each_item_its_share(weights):
    table = alias_table(np.array(weights, np.float32))
    keep, alias = (table >> 32) / 2**30, table & 0xFFFFFFFF
    shares = (keep + np.bincount(alias, 1 - keep, len(weights))) / len(weights)
    np.testing.assert_allclose(shares, np.array(weights) / sum(weights), atol=1e-7)


def test_nodes_of_degree_1_and_16_are_negatives_1_to_8():
    star = matrix([[0, 1, 15], [1, 0, 0], [15, 0, 0]])
    _, targets = line.Sampler(star, 5, np.random.default_rng(0)).batch(0, 100_000)
    heavy, light, _ = np.bincount(targets[:, 1:].ravel())
    assert heavy / light == pytest.approx(8, rel=0.03)


def test_directed_edges_are_drawn_by_weight():
    weights = np.array([[0, 1, 3], [2, 0, 0], [0, 4, 0]])
    sources, targets = line.Sampler(matrix(weights), 1, np.random.default_rng(0)).batch(0, 100_000)
    shares = np.bincount(3 * sources + targets[:, 0], minlength=9) / 100_000
    np.testing.assert_allclose(shares, weights.ravel() / 10, atol=0.005)


def test_samples_do_not_depend_on_how_they_are_batched():
    sampler = line.Sampler(matrix(1 - np.eye(9)), 5, np.random.default_rng(0))
    np.testing.assert_equal([part[40:] for part in sampler.batch(0, 100)], list(sampler.batch(40, 60)))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("scale", [0.3, 2])
def test_the_kernel_takes_the_papers_gradient_step(order, scale):
    x, y = np.random.default_rng(0).normal(0, scale, (2, 5, SIZE)).astype(np.float32)
    y = x if order == 1 else y
    u, targets = 3, [1, 0, 4]
    source, before = x[u].copy(), y[targets]
    steps = 0.1 * ([1, 0, 0] - expit(before @ source))
    kernel(SIZE)(x, y, np.array([u], np.int32), np.array([targets], np.int32), 0.1)
    np.testing.assert_allclose(x[u], source + steps @ before, atol=2e-3 * scale)
    np.testing.assert_allclose(y[targets], before + np.outer(steps, source), atol=2e-3 * scale)


def test_densifying_adds_paths_of_two_steps_to_nodes_of_low_degree():
    path = matrix([[0, 1, 0, 0], [1, 0, 3, 0], [0, 3, 0, 2], [0, 0, 2, 0]])
    expected = [[0, 1, 1 * 3 / 4, 0], [1, 0, 3, 0], [0, 3, 0, 2], [0, 2 * 3 / 5, 2, 0]]
    np.testing.assert_allclose(line.densify(path, 2).toarray(), expected, rtol=1e-6)


def test_densifying_in_blocks_keeps_the_heaviest_of_the_dense_formula(monkeypatch):
    monkeypatch.setattr(line, "_DENSIFY_ROWS", 7)
    network = nx.barabasi_albert_graph(30, 2, seed=0)
    weights = np.triu(nx.to_numpy_array(network) * np.random.default_rng(0).random((30, 30)))
    weights += weights.T
    wide = (weights + weights / weights.sum(axis=0) @ weights) * (1 - np.eye(30))
    wide[wide < np.sort(wide)[:, [-5]]] = 0
    expected = np.where((weights > 0).sum(axis=1, keepdims=True) < 5, wide, weights)
    np.testing.assert_allclose(line.densify(matrix(weights), 5).toarray(), expected, rtol=1e-5)


def test_every_node_has_unit_vectors_or_is_counted_as_isolated(tmp_path, cliques):
    vectors, counts = embed(tmp_path, cliques)
    assert (set(cliques) - set(vectors), counts["dropped_isolated"]) == ({"isolated"}, 1)
    np.testing.assert_allclose(
        np.linalg.norm(np.reshape(list(vectors.values()), (13, 2, SIZE)), axis=2), 1, 1e-5
    )


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("threads", [1, 2])
def test_two_cliques_end_apart_and_a_leaf_near_its_own(tmp_path, cliques, order, threads):
    vectors, _ = embed(tmp_path, cliques, SETTINGS.model_copy(update={"orders": [order]}), threads)
    first, second = (np.array([vectors[node] for node in clique]) for clique in ("abcdef", "uvwxyz"))
    assert min((first @ first.T).min(), (second @ second.T).min()) > (first @ second.T).max()
    assert (first @ vectors["leaf"]).mean() > (second @ vectors["leaf"]).mean()


def test_second_order_joins_nodes_that_share_neighbours_and_no_edge(tmp_path):
    network = nx.Graph((left, right) for left in "abc" for right in "xyz")
    vectors, _ = embed(tmp_path, network, SETTINGS.model_copy(update={"orders": [2], "densify_to": 0}))
    assert vectors["a"] @ vectors["b"] > 0.9 > 0.5 > vectors["a"] @ vectors["x"]


def test_densifying_past_the_limit_is_refused(tmp_path, cliques, monkeypatch):
    monkeypatch.setattr(line, "MAX_ADDED_EDGES", 50)
    with pytest.raises(UserError, match=r"Lower line\.densify_to"):
        embed(tmp_path, cliques)


@pytest.mark.parametrize("nodes", ["", "ab"])
def test_a_graph_without_edges_gives_an_empty_table(tmp_path, nodes):
    vectors, counts = embed(tmp_path, nx.empty_graph(nodes))
    assert (vectors, counts["dropped_isolated"]) == ({}, len(nodes))
