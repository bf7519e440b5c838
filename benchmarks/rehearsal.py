"""Runs a default ensemble from an empty folder, against a mirror on loopback that mirror.py wrote.

It prints each stage's time, memory and disk beside its Slurm request.
"""

import argparse
import hashlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from usage import Usage, disk_mb

from anchorqa.installation import home

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(home() / "Snakefile")]
OVERLAY = ["--configfile", "mirrored.yaml"]


class Job(NamedTuple):
    seconds: float
    peak_mb: int
    disk_mb: float
    asked_mb: int
    asked_minutes: int


def mirrored_config(mirror: Path, address: str) -> str:
    """config.yaml, with other addresses and checksums and no other change."""

    def moved(source: re.Match) -> str:
        file = mirror / source["name"]
        if not source["key"]:
            return f"{address}/{file.name}"
        with file.open("rb") as content:
            return f"{address}/{file.name}{source['key']}{hashlib.file_digest(content, 'sha256').hexdigest()}"

    names = "|".join(re.escape(file.name) for file in mirror.iterdir())
    source = rf"https?://\S+/(?P<name>{names})((?P<key>\s+sha256: )\w+)?"
    config = re.sub(r"https://dumps\S+", f"{address}/wiki.xml.bz2", (home() / "config.yaml").read_text())
    return re.sub(source, moved, config)


def run(target: str, folder: Path, cores: int, usage: Usage, seconds: float | None = None) -> bool:
    """Whether it finished within `seconds`. If not, it gets the signal of Ctrl-C."""
    command = [*SNAKEMAKE, target, "--cores", str(cores), *OVERLAY]
    with (
        (folder / "snakemake.log").open("a") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0) as process,
    ):
        usage.watch(process.pid)
        try:
            if process.wait(seconds):
                sys.exit(f"The run failed. See {folder / 'snakemake.log'}.")
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as reason:
            os.killpg(process.pid, signal.SIGINT)
            if isinstance(reason, KeyboardInterrupt):
                raise
            return False
    return True


def jobs_by_rule(target: str, folder: Path, cores: int, usage: Usage) -> dict[str, list[Job]]:
    """What each job took, and what the Slurm profile asks for it on at most that many cores."""
    dry = [
        "--dry-run",
        "--forceall",
        "--max-threads",
        str(cores),
        "--profile",
        str(home() / "profiles/slurm"),
    ]
    plan = subprocess.run(
        [*SNAKEMAKE, target, *dry, *OVERLAY], cwd=folder, capture_output=True, text=True, check=True
    )
    jobs = defaultdict(list)
    for rule, text in re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", plan.stdout + plan.stderr, re.M):
        fields = dict(re.findall(r"^ +(\w+): (.*)", text, re.M))
        log = fields["log"]
        outputs = [folder / name for name in fields["output"].split(", ")]
        files = [file for output in outputs for file in (output, *output.rglob("*")) if file.is_file()]
        asked = dict(re.findall(r"(\w+)=(\d+)", fields["resources"]))
        disk = sum(file.stat().st_size for file in files) / 1e6
        jobs[rule].append(
            Job(usage.seconds(log), usage.peak_mb[log], disk, int(asked["mem_mb"]), int(asked["runtime"]))
        )
    return jobs


def print_table(jobs: dict[str, list[Job]]) -> None:
    print(
        "| Rule | Jobs | Minutes | Peak memory, MB | Outputs, MB | Of the memory asked | Of the time asked |"
    )
    print("|---|---|---|---|---|---|---|")
    for rule, own in sorted(jobs.items(), key=lambda item: -sum(job.seconds for job in item[1])):
        print(
            f"| `{rule}` | {len(own)} | {sum(job.seconds for job in own) / 60:.1f} "
            f"| {max(job.peak_mb for job in own):,} | {sum(job.disk_mb for job in own):,.0f} "
            f"| {max(job.peak_mb / job.asked_mb for job in own):.0%} "
            f"| {max(job.seconds / 60 / job.asked_minutes for job in own):.0%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("folder", type=Path, help="to run in; it must not exist yet")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--ensemble", default="arc_challenge")
    parser.add_argument("--stop-after", type=float, metavar="MINUTES", help="press Ctrl-C once, and go on")
    args = parser.parse_args()
    target = f"results/ensemble/{args.ensemble}.json"
    args.folder.mkdir(parents=True)
    usage = Usage(args.folder)
    # A shell's background job ignores Ctrl-C, and Snakemake would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    handler = partial(SimpleHTTPRequestHandler, directory=args.mirror)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = mirrored_config(args.mirror, f"http://127.0.0.1:{server.server_port}")
        (args.folder / "mirrored.yaml").write_text(config)
        started = time.monotonic()
        if not run(target, args.folder, args.cores, usage, args.stop_after and args.stop_after * 60):
            print("The run was stopped once, and started again.")
            run(target, args.folder, args.cores, usage)
    print(f"{(time.monotonic() - started) / 60:.0f} minutes on {args.cores} cores")
    print(f"Memory, all jobs and Snakemake together: {usage.peak_total_mb:,} MB at most")
    print(f"Disk: {usage.peak_disk_mb:,} MB at most, and {disk_mb(args.folder):,} MB at the end")
    print_table(jobs_by_rule(target, args.folder, args.cores, usage))


if __name__ == "__main__":
    main()
