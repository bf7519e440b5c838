"""Sets up a folder for the multi-hop questions, in which `anchorqa run` then reads multihop.yaml.

python benchmarks/multihop.py DATA FOLDER

MuSiQue's questions are dev and test in turn.
"""

import argparse
import bz2
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from xml.etree import ElementTree


def read(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def write(file: Path, records: Iterable[dict]) -> None:
    with file.open("w") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)


def articles(dump: IO[bytes], taken: set[str]) -> Iterator[dict]:
    """Those of a wiki of plain text, but for the titles that are `taken`: they would count as gold."""
    for _, page in ElementTree.iterparse(dump):
        if page.tag.endswith("}page"):
            title, text = page.findtext("{*}title"), page.findtext("{*}revision/{*}text")
            if title not in taken:
                yield {"title": title, "text": re.sub(r"(?m)^=+ *(.*?) *=+$", r"## \1", text)}
            page.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    shutil.copytree(args.data / "multihop", args.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(Path(__file__).with_suffix(".yaml"), args.folder / "anchorqa.yaml")
    musique = read(args.folder / "musique-open.jsonl")
    for split, half in (("dev", musique[::2]), ("test", musique[1::2])):
        write(args.folder / f"musique-{split}.jsonl", half)
    taken = {record["title"] for record in read(args.folder / "2wiki-passages.jsonl")}
    with bz2.open(args.data / "wikipedia/simplewiki-2021-converted.xml.bz2") as dump:
        write(args.folder / "simplewiki.jsonl", articles(dump, taken))


if __name__ == "__main__":
    main()
