import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networkx.algorithms import bipartite
from scipy.sparse import csr_array

from anchorqa.entities import graph, neighbourhood
from anchorqa.entities.adjacency import read_graph
from anchorqa.entities.settings import EntityNeighbourhood, GraphEdges
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.tables import read_record, write_rows
from anchorqa.wikipedia.schema import PROPERTIES

UNCAPPED = GraphEdges(max_members=1000, max_neighbours=1000, seed=0, weight="larger")
WIKIS = st.dictionaries(
    st.text("aZé ", min_size=1, max_size=2), st.sets(st.sampled_from("pqrstuv"), min_size=1)
)


def build(folder, properties, settings=UNCAPPED, threads=1, held_out=None):
    rows = ({"title": title, "property": name} for title, names in properties.items() for name in names)
    write_rows(folder / "properties.parquet", PROPERTIES, rows)
    graph.main(settings, folder / "properties.parquet", folder / "graph.parquet", threads, held_out)
    stored = read_graph(folder / "graph.parquet")
    assert (stored.weights != stored.weights.T).nnz == 0
    return nx.relabel_nodes(nx.from_scipy_sparse_array(stored.weights), dict(enumerate(stored.titles)))


def edges(network):
    return {frozenset(ends): round(weight, 5) for *ends, weight in network.edges(data="weight")}


def projected(properties):
    both = nx.Graph((title, (name,)) for title, names in properties.items() for name in names)

    def weight(network, first, second):
        return len(set(network[first]) & set(network[second])) / max(
            network.degree(first), network.degree(second)
        )

    return bipartite.generic_weighted_projected_graph(both, properties, weight) if properties else nx.Graph()


def test_the_weight_divides_by_the_larger_set_and_is_not_jaccard(tmp_path):
    assert edges(build(tmp_path, {"A": "pqr", "B": "qrst"})) == {frozenset("AB"): 0.5}


def test_jaccard_is_a_setting(tmp_path):
    built = build(tmp_path, {"A": "pqr", "B": "qrst"}, UNCAPPED.model_copy(update={"weight": "jaccard"}))
    assert edges(built) == {frozenset("AB"): 0.4}


@settings(max_examples=40)
@given(WIKIS)
def test_under_the_caps_the_graph_is_networkxs_projection(tmp_path_factory, properties):
    built = build(tmp_path_factory.mktemp("graph"), properties)
    assert (list(built), edges(built)) == (sorted(properties), edges(projected(properties)))


@settings(max_examples=40)
@given(WIKIS)
def test_caps_drop_edges_but_change_no_weight_and_isolate_no_node(tmp_path_factory, properties):
    built, whole = (
        build(
            tmp_path_factory.mktemp("graph"),
            properties,
            GraphEdges(max_members=1, max_neighbours=2, seed=0, weight="larger"),
        ),
        projected(properties),
    )
    assert edges(built).items() <= edges(whole).items()
    assert set(nx.isolates(built)) == set(nx.isolates(whole))


def test_each_node_keeps_its_heaviest_edges(tmp_path):
    built = build(
        tmp_path,
        {"A": "pq", "B": "pq", "C": "qr", "D": "qr"},
        UNCAPPED.model_copy(update={"max_neighbours": 1}),
    )
    assert edges(built) == {frozenset("AB"): 1, frozenset("CD"): 1}


def test_a_tie_goes_to_the_rarer_property(tmp_path):
    properties = {"A": "pz", "B": "yz"} | dict.fromkeys("CDEFG", "pq")
    built = build(tmp_path, properties, UNCAPPED.model_copy(update={"max_neighbours": 1}))
    assert list(built["A"]) == ["B"]


def test_a_category_of_a_million_members_costs_edges_in_proportion():
    members = 1_000_000
    weights = graph.shared_property_graph(
        csr_array(np.ones((members, 1), bool)),
        GraphEdges(max_members=3, max_neighbours=2, seed=0, weight="larger"),
        2,
    )
    assert set(np.diff(weights.indptr)) == {4}
    assert set(weights.data) == {1}


def test_threads_do_not_change_the_graph(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    properties = {f"E{node}": set(random.choice(list("abcdefghijkl"), 3)) for node in range(300)}
    alone = edges(
        build(tmp_path, properties, GraphEdges(max_members=5, max_neighbours=3, seed=0, weight="larger"))
    )
    monkeypatch.setattr(graph, "_BLOCK", 7)
    assert (
        edges(
            build(
                tmp_path,
                properties,
                GraphEdges(max_members=5, max_neighbours=3, seed=0, weight="larger"),
                threads=4,
            )
        )
        == alone
    )


def test_what_was_capped_or_left_alone_is_counted(tmp_path):
    build(
        tmp_path, {"A": "pq", "B": "pq", "C": "p", "D": "r"}, UNCAPPED.model_copy(update={"max_members": 1})
    )
    expected = {"nodes": 4, "edges": 3, "isolated": 1, "properties": 3, "properties_capped": 1}
    assert read_record(tmp_path / "graph.parquet")["counts"] == expected


def test_held_out_pages_are_no_nodes(tmp_path, write_articles):
    assert list(build(tmp_path, dict.fromkeys("ABC", "p"), held_out=write_articles({"B": ""}))) == ["A", "C"]


def test_too_many_edges_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(graph, "MAX_EDGES", 7)
    with pytest.raises(UserError, match="max_neighbours to 2 or less"):
        build(tmp_path, dict.fromkeys("ABC", "p"))


CHAIN = {"AT&T <x>": "pq", "Bell": "pq", "Cable": "qr", "Dial": "rs", "Echo": "st", "Far": "z"}


def export(folder, title, hops=1, max_nodes=100):
    output = folder / "part.graphml"
    neighbourhood.main(
        EntityNeighbourhood(title=title, hops=hops, max_nodes=max_nodes), folder / "graph.parquet", output
    )
    return nx.read_graphml(output)


@pytest.mark.parametrize(("title", "hops"), [("AT&T <x>", 1), ("AT&T <x>", 2), ("Echo", 9), ("Far", 1)])
def test_a_neighbourhood_is_networkxs_ego_graph(tmp_path, title, hops):
    whole = build(tmp_path, CHAIN)
    part = export(tmp_path, title, hops)
    assert edges(part) == edges(nx.ego_graph(whole, title, hops))
    assert dict(part.nodes(data="hops")) == nx.single_source_shortest_path_length(whole, title, hops)


def test_a_crowded_neighbourhood_keeps_the_heaviest(tmp_path):
    build(tmp_path, {"A": "pq", "B": "pr", "C": "pq"})
    assert set(export(tmp_path, "A", max_nodes=2)) == {"A", "C"}


def test_an_unknown_title_gets_a_suggestion(tmp_path):
    build(tmp_path, CHAIN)
    with pytest.raises(UserError, match=r"no entity 'cable'\. Did you mean 'Cable'"):
        export(tmp_path, "cable")
