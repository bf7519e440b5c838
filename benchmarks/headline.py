"""Runs the README's headline command in an empty folder, on the local files, and prints what it cost."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from usage import Usage, disk_mb

from anchorqa.installation import home, snakefile


def print_stages(folder: Path) -> None:
    costs = defaultdict(list)
    for file in folder.glob("logs/**/*.cost.json"):
        cost = json.loads(file.read_text())
        costs[cost["stage"]].append(cost)
    print("| Stage | Minutes, summed over its jobs | Largest job's memory, MiB |\n|---|---|---|")
    for stage, jobs in sorted(costs.items(), key=lambda item: -sum(job["seconds"] for job in item[1])):
        minutes = sum(job["seconds"] for job in jobs) / 60
        print(f"| `{stage}` | {minutes:.1f} | {max(job['peak_mb'] for job in jobs):,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the local files")
    parser.add_argument("folder", type=Path, help="to run in; it must not exist yet")
    parser.add_argument("--ensemble", default="arc_challenge")
    args = parser.parse_args()
    args.folder.mkdir(parents=True)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile()), "--cores", "8"]
    command += [
        f"results/ensemble/{args.ensemble}.json",
        "--configfile",
        str(home() / "benchmarks/real.yaml"),
    ]
    command += ["--config", f"data_dir={args.data.resolve()}"]
    usage = Usage(args.folder)
    started = time.monotonic()
    with (
        (args.folder / "snakemake.log").open("w") as log,
        subprocess.Popen(command, cwd=args.folder, stdout=log, stderr=log) as process,
    ):
        usage.watch(process.pid)
    if process.returncode:
        sys.exit(f"The run failed. See {args.folder / 'snakemake.log'}.")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    minutes, core_minutes = (time.monotonic() - started) / 60, (used.ru_utime + used.ru_stime) / 60
    print(f"{minutes:.0f} minutes, and {core_minutes:.0f} minutes of CPU time")
    print(f"Memory: {max(usage.peak_mb.values()):,} MB in the largest job, {usage.peak_total_mb:,} MB in all")
    print(f"Disk: {disk_mb(args.folder):,} MB")
    print_stages(args.folder)


if __name__ == "__main__":
    main()
