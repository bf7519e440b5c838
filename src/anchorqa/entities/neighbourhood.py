"""The part of the entity graph around one article, as GraphML."""

from bisect import bisect_left
from difflib import get_close_matches
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from anchorqa.entities.adjacency import Graph, read_graph
from anchorqa.entities.settings import EntityNeighbourhood
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import atomic
from anchorqa.runtime.stage import run


def nearest(weights: csr_array, centre: int, hops: int, max_nodes: int) -> dict[int, int]:
    """Nodes with their distance in hops. Of the last hop, those with the heaviest edges are kept."""
    distances = {centre: 0}
    frontier = [centre]
    for hop in range(1, hops + 1):
        edges = weights[frontier]
        reached = dict.fromkeys(edges.indices[np.argsort(-edges.data, kind="stable")].tolist())
        frontier = [node for node in reached if node not in distances][: max_nodes - len(distances)]
        if not frontier:
            break
        distances |= dict.fromkeys(frontier, hop)
    return distances


def subgraph(graph: Graph, distances: dict[int, int]) -> nx.Graph:
    nodes = list(distances)
    titles = [graph.titles[node] for node in nodes]
    part = nx.Graph()
    for title, hops in zip(titles, distances.values(), strict=True):
        part.add_node(title, label=title, hops=hops)
    edges = graph.weights[nodes][:, nodes].tocoo()
    for first, second, weight in zip(edges.row, edges.col, edges.data.tolist(), strict=True):
        part.add_edge(titles[first], titles[second], weight=round(weight, 6))
    return part


def main(settings: EntityNeighbourhood, graph: Path, output: Path) -> None:
    whole = read_graph(graph)
    title = settings.title
    centre = bisect_left(whole.titles, title)
    if whole.titles[centre : centre + 1] != [title]:
        start = bisect_left(whole.titles, title[:1].upper() + title[1:])
        close = get_close_matches(title, whole.titles[max(start - 1000, 0) : start + 1000], n=1)
        advice = f"Did you mean '{close[0]}'?" if close else "Name an article that has properties."
        raise UserError(f"{graph} has no entity '{title}'. {advice}")
    part = subgraph(whole, nearest(whole.weights, centre, settings.hops, settings.max_nodes))
    with atomic(output) as partial:
        nx.write_graphml(part, partial)


if __name__ == "__main__":
    run(main)
