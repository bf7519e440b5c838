"""Measures how the dump stages' time, memory and output grow with the input.

The larger dump repeats the given one, with a suffix that makes each copy's titles and anchors distinct.
"""

import argparse
import bz2
import re
import subprocess
import tempfile
from pathlib import Path

from dump_speed import run_stages

NAMES = [
    re.compile(rb"<title>[^<]*+"),
    re.compile(rb'<redirect title="[^"#]*+'),
    re.compile(rb"\[\[[^\[\]|:#<\n]++(?=[|\]#])"),
]
LABEL = re.compile(rb"\[\[[^\[\]|:<\n]++\|[^\[\]<\n]++(?=\]\])")
SUFFIX = b" \0"


def write_copies(dump: Path, output: Path, copies: int, compressor: str) -> None:
    xml = bz2.decompress(dump.read_bytes())
    start, stop = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
    pages = xml[start:stop]
    for pattern in [*NAMES, LABEL]:
        pages = pattern.sub(lambda name: name[0] + SUFFIX, pages)
    with (
        output.open("wb") as file,
        subprocess.Popen([compressor], stdin=subprocess.PIPE, stdout=file) as packer,
    ):
        assert packer.stdin
        packer.stdin.write(xml[:start])
        for copy in range(copies):
            packer.stdin.write(pages.replace(b"\0", b"%d" % copy))
        packer.stdin.write(xml[stop:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "measure"])
    parser.add_argument("folder", type=Path, help="where the two generated dumps lie")
    parser.add_argument("--dump", type=Path, help="the dump to repeat")
    parser.add_argument("--compressor", default="bzip2")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory-mb", type=int, default=1000)
    args = parser.parse_args()
    dumps = {copies: args.folder / f"{copies}.xml.bz2" for copies in (1, args.copies)}
    if args.action == "write":
        args.folder.mkdir(parents=True, exist_ok=True)
        for copies, dump in dumps.items():
            write_copies(args.dump, dump, copies, args.compressor)
        return
    with tempfile.TemporaryDirectory(dir=args.folder) as name:
        small, large = (run_stages(dump, Path(name), args.threads, args.memory_mb) for dump in dumps.values())
        for stage in small:
            (time, cpu, memory), (more_time, more_cpu, more_memory) = small[stage], large[stage]
            print(
                f"{stage}: {time:.1f} s to {more_time:.1f} s ({more_time / time:.1f}×), "
                f"CPU {cpu:.1f} s to {more_cpu:.1f} s ({more_cpu / cpu:.1f}×), "
                f"{memory:.0f} MB to {more_memory:.0f} MB ({more_memory / memory:.2f}×), "
                f"writes {Path(name, f'{stage}.parquet').stat().st_size / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
