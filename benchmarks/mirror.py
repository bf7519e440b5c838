"""From the local files, writes stand-ins for the default downloads, in their layouts and at their sizes."""

import argparse
import bz2
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from dump_growth import LABEL, NAMES, SUFFIX

ARC = "ARC-V1-Feb2018-2"
SENTENCES = 14_621_856  # of the ARC Corpus
SENTENCE_BYTES = 100
BLOCK = 100_000  # sentences


def generated_sentences(data: Path, count: int) -> Iterator[bytes]:
    """Blocks of lines with the textbooks' word frequencies. A line in each block is not valid UTF-8."""
    books = (data / "corpora/openstax.txt").read_bytes()
    books += bz2.decompress((data / "corpora/ck12.txt.bz2").read_bytes())
    words = np.array(books.split(), dtype=object)
    lengths = np.array([len(line.split()) for line in books.splitlines() if line.strip()])
    lengths = np.ceil(lengths * SENTENCE_BYTES * len(lengths) / len(books) - 0.5).astype(int).clip(1)
    rng = np.random.default_rng(0)
    for first in range(0, count, BLOCK):
        ends = rng.choice(lengths, min(BLOCK, count - first)).cumsum().tolist()
        drawn = words[rng.integers(len(words), size=ends[-1])].tolist()
        lines = [b" ".join(drawn[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        lines[len(lines) // 2] += b" caf\xe9"
        yield b"\n".join(lines) + b"\n"


def write_arc(data: Path, output: Path, sentences: int) -> None:
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in sorted((data / "arc").rglob("*.jsonl")):
            name = file.relative_to(data / "arc")
            archive.write(file, name)
            archive.writestr(f"__MACOSX/{name.parent}/._{name.name}", b"\0\5\x16\7")
        archive.writestr(f"__MACOSX/{ARC}/._ARC_Corpus.txt", b"\0\5\x16\7")
        with archive.open(f"{ARC}/ARC_Corpus.txt", "w", force_zip64=True) as corpus:
            corpus.writelines(generated_sentences(data, sentences))


def split_dump(dump: Path) -> tuple[bytes, bytes, bytes]:
    """What comes before its pages, its pages, and what comes after them."""
    xml = bz2.decompress(dump.read_bytes())
    start, stop = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
    return xml[:start], xml[start:stop], xml[stop:]


def write_dump(data: Path, output: Path, copies: int, compressor: str) -> None:
    """The excerpt, its copies under other titles, and then Simple English Wikipedia's text."""
    head, excerpt, tail = split_dump(data / "wikipedia/enwiki-excerpt.xml.bz2")
    renamed = excerpt
    for pattern in [*NAMES, LABEL]:
        renamed = pattern.sub(lambda name: name[0] + SUFFIX, renamed)
    with (
        output.open("wb") as file,
        subprocess.Popen([compressor], stdin=subprocess.PIPE, stdout=file) as packer,
    ):
        assert packer.stdin
        packer.stdin.writelines([head, excerpt])
        for copy in range(copies):
            packer.stdin.write(renamed.replace(b"\0", b"%d" % copy))
        _, simple, _ = split_dump(data / "wikipedia/simplewiki-2021-converted.xml.bz2")
        packer.stdin.writelines([simple, tail])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data_dir of real.yaml")
    parser.add_argument("mirror", type=Path, help="the folder to write")
    parser.add_argument("--sentences", type=int, default=SENTENCES)
    parser.add_argument("--copies", type=int, default=8, help="of the excerpt, which has 116 MB of XML")
    parser.add_argument("--compressor", default="bzip2")
    args = parser.parse_args()
    args.mirror.mkdir(parents=True, exist_ok=True)
    for file in ("openbookqa/OpenBookQA-V1-Sep2018.zip", "race/RACE.tar.gz"):
        shutil.copyfile(args.data / file, args.mirror / Path(file).name)
    write_arc(args.data, args.mirror / "ARC-V1-Feb2018.zip", args.sentences)
    dump = args.mirror / "wiki.xml.bz2"
    write_dump(args.data, dump, args.copies, args.compressor)


if __name__ == "__main__":
    main()
