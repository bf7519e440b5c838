"""Times the dump stages beside wikiextractor, wikipedia2vec and lbzip2, each as a whole process."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(*command: object) -> Cost:
    """Wall time, CPU time, and the peak resident memory of the largest process."""
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            messages.seek(0)
            sys.exit(f"{command} failed:\n{messages.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_stages(dump: Path, folder: Path, threads: int, memory_mb: int) -> dict[str, Cost]:
    def stage(name: str, *arguments: object, **settings: object) -> Cost:
        module = f"anchorqa.wikipedia.{name}"
        common = ["--threads", threads, "--settings", json.dumps(settings)]
        cost = measure(sys.executable, "-m", module, *arguments, *common)
        print(f"{name} of {dump.name}: {cost}", file=sys.stderr)
        return cost

    shard, pages = folder / "parse.parquet", folder / "pages.parquet"
    inputs = ["--shards", shard, "--pages", pages, "--memory-mb", memory_mb]
    costs = {
        "parse": stage("parse", "--dumps", dump, "--output", shard, members=[None], shard=0, shards=1),
        "pages": stage("pages", *inputs, "--redirects", folder / "redirects.parquet"),
        "articles": stage("articles", *inputs, "--output", folder / "articles.parquet", held_out=False),
    }
    for name in ("abstracts", "anchors", "properties"):
        costs[name] = stage(name, *inputs, "--output", folder / f"{name}.parquet")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    for peer in ("wikiextractor", "wikipedia2vec", "lbzip2"):
        parser.add_argument(f"--{peer}", metavar="PROGRAM")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = run_stages(args.dump, folder, args.threads, 4000)
        parse, whole = costs["parse"].seconds, sum(cost.seconds for cost in costs.values())
        cpu = costs["parse"].cpu_seconds
        print(f"anchorqa: parse {parse:.1f} s (CPU {cpu:.1f} s), all six stages {whole:.1f} s", flush=True)
        peers = {
            "lbzip2": ["-dc", "-n", args.threads, args.dump],
            "wikiextractor": [args.dump, "--processes", args.threads, "-q", "-o", folder / "text"],
            "wikipedia2vec": ["build-dump-db", args.dump, folder / "db", "--pool-size", args.threads],
        }
        for peer, arguments in peers.items():
            if program := getattr(args, peer):
                seconds, cpu, _ = measure(program, *arguments)
                ratios = f"{seconds / parse:.2f}× parse, {seconds / whole:.2f}× all six stages"
                print(f"{peer}: {seconds:.1f} s (CPU {cpu:.1f} s), which is {ratios}", flush=True)


if __name__ == "__main__":
    main()
