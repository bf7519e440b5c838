"""Time, peak memory and disk of the graph and LINE stages on generated wikis of growing size.

Each entity has about ten properties, whose sizes follow Zipf's law. The settings are the defaults,
but for LINE's number of samples, on which its memory does not depend.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorqa.entities.settings import Graph, Line
from anchorqa.runtime.tables import read_record, write_table
from anchorqa.wikipedia.schema import PROPERTIES


def write_properties(path: Path, nodes: int) -> None:
    drawn = (nodes ** np.random.default_rng(0).random(10 * nodes)).astype(np.int64)
    numbers = np.divmod(np.unique(np.repeat(np.arange(nodes), 10) * nodes + drawn), nodes)
    columns = [
        pc.binary_join_element_wise(prefix, pa.array(column).cast(pa.string()), " ")
        for prefix, column in zip(["An article on", "category:Things of the kind"], numbers, strict=True)
    ]
    write_table(path, PROPERTIES, pa.table(columns, names=PROPERTIES.names))


def measure(stage: str, settings: dict[str, object], given: list[object], output: Path, threads: int) -> None:
    log = output.with_suffix(".log")
    options = [
        *given,
        "--output",
        output,
        "--log",
        log,
        "--threads",
        threads,
        "--settings",
        json.dumps(settings),
    ]
    command = [sys.executable, "-m", f"anchorqa.entities.{stage}", *map(str, options)]
    subprocess.run(command, check=True, capture_output=True)
    lines = log.read_text().splitlines()
    print(
        f"  {stage}: {lines[-1]}; wrote {output.stat().st_size / 1e6:,.0f} MB;", read_record(output)["counts"]
    )
    print(*(f"    {line}" for line in lines if "100%" in line), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[40_000, 400_000])
    parser.add_argument("--samples-per-node", type=int, default=30)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    graph_settings = Graph().model_dump(exclude={"wikidata_site", "neighbourhood"})
    line_settings = Line(samples_per_node=args.samples_per_node).model_dump()
    for nodes in args.nodes:
        with TemporaryDirectory() as folder:
            properties, graph, line = (
                Path(folder, f"{name}.parquet") for name in ("properties", "graph", "line")
            )
            write_properties(properties, nodes)
            print(f"{nodes:,} entities, {properties.stat().st_size / 1e6:,.1f} MB of properties")
            measure("graph", graph_settings, ["--properties", properties], graph, args.threads)
            measure("line", line_settings, ["--graph", graph], line, args.threads)


if __name__ == "__main__":
    main()
