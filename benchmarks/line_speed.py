"""Samples a second of our LINE and of the authors' C++, on the same graphs, settings and threads.

The peer is timed from its first progress report to its last, which leaves out its reading, set-up
and writing. Our time includes the alias tables and initial vectors, but not compilation.
"""

import argparse
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from line_graphs import generated, read_lists
from scipy.sparse import csr_array

from anchorqa.entities.line import train
from anchorqa.entities.settings import Line

SETTINGS = Line(orders=[], dimensions=128, negatives=5, samples_per_node=0, rate=0.025, densify_to=0, seed=0)


def write_edges(path: Path, graph: csr_array) -> None:
    edges = graph.tocoo()
    table = pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
    table.to_csv(path, sep=" ", header=False, index=False)


def peer_rate(binary: Path, edges: Path, order: int, millions: int, threads: int) -> float:
    options = {"train": edges, "output": edges.with_name("vectors"), "binary": 1, "order": order}
    options |= {"size": SETTINGS.dimensions, "negative": SETTINGS.negatives, "rho": SETTINGS.rate}
    options |= {"samples": millions, "threads": threads}
    command = [str(binary), *(part for name, value in options.items() for part in (f"-{name}", str(value)))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as peer:
        matches = (re.search(r"Progress: ([\d.]+)%", line) for line in peer.stdout)
        # A report is read when the next one begins, so the last arrives only as the program ends.
        reports = [(time.perf_counter(), float(match[1])) for match in matches if match][:-1]
    if peer.returncode:
        raise SystemExit(f"{binary} ended with status {peer.returncode}")
    (began, first), (ended, last) = reports[0], reports[-1]
    return millions * (last - first) / 100 / (ended - began)


def our_rate(graph: csr_array, order: int, millions: int, threads: int) -> float:
    began = time.perf_counter()
    train(graph, order, millions * 10**6, SETTINGS, threads)
    return millions / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the `line` program of tangjianpku/LINE")
    parser.add_argument("blogcatalog", type=Path, help="BlogCatalog's adjacency lists")
    parser.add_argument("--nodes", type=int, default=500_000, help="of the generated graph")
    parser.add_argument("--millions", type=int, default=10, help="of samples in each run")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    args = parser.parse_args()
    train(generated(100), 1, 100, SETTINGS, 1)
    print("graph        order  threads  ours, M/s  C++, M/s  ratio")
    for name, graph in {
        "BlogCatalog": read_lists(args.blogcatalog),
        "generated": generated(args.nodes),
    }.items():
        with TemporaryDirectory() as folder:
            edges = Path(folder, "edges.txt")
            write_edges(edges, graph)
            for threads in args.threads:
                for order in (1, 2):
                    ours = our_rate(graph, order, args.millions, threads)
                    theirs = peer_rate(args.peer.absolute(), edges, order, args.millions, threads)
                    rates = f"{ours:>10.2f} {theirs:>9.2f} {ours / theirs:>6.1f}"
                    print(f"{name:<12} {order:>5} {threads:>8} {rates}", flush=True)


if __name__ == "__main__":
    main()
