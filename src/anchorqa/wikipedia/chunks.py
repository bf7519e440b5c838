"""Cuts dumps into chunks that are read side by side, and assigns the chunks to shards.

A chunk is a fixed range of a file's bytes, whatever the number of shards or threads.
"""

import bz2
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from anchorqa.runtime.errors import UserError
from anchorqa.sources.opening import DECOMPRESSORS, is_collection, reading, source_files
from anchorqa.wikipedia import blocks

BZ2_CHUNK_BYTES = 1 << 20
XML_CHUNK_BYTES = 1 << 22
HEADER_BYTES = 1 << 16
MAX_XML_BYTES = 1 << 28


@dataclass(frozen=True)
class Dump:
    source: int
    path: Path
    member: str | None

    @property
    def is_bz2(self) -> bool:
        return self.path.suffix.lower() == ".bz2"

    @property
    def is_seekable(self) -> bool:
        """False for archives, gzip and xz, which can only be read from their start."""
        whole = self.member is None and not is_collection(self.path)
        return whole and (self.is_bz2 or self.path.suffix.lower() not in DECOMPRESSORS)

    @property
    def chunk_bytes(self) -> int:
        return BZ2_CHUNK_BYTES if self.is_bz2 else XML_CHUNK_BYTES

    @property
    def chunks(self) -> int:
        return max(-(-self.path.stat().st_size // self.chunk_bytes), 1) if self.is_seekable else 1

    def check(self) -> None:
        if self.is_seekable and self.is_bz2:
            with reading(self.path), self.path.open("rb") as file:
                blocks.check_ends(file, self.path.stat().st_size)

    def read(self, chunk: int) -> bytes:
        """The XML of one chunk. It begins and ends anywhere, also inside a character."""
        start = chunk * self.chunk_bytes
        with reading(self.path), self.path.open("rb") as file:
            if not self.is_bz2:
                file.seek(start)
                return file.read(self.chunk_bytes)
            xml = bytearray()
            for block in blocks.decompress_range(file, start, start + self.chunk_bytes):
                xml += block
                check_size(len(xml), self.path)
            return bytes(xml)

    def beginning(self) -> bytes:
        """Enough XML to hold the <siteinfo>."""
        with reading(self.path), (bz2.open if self.is_bz2 else open)(self.path, "rb") as file:
            return file.read(HEADER_BYTES)

    def streams(self) -> Iterator[tuple[str, Iterator[bytes]]]:
        """The name and XML of each file in a dump that is not seekable."""
        for name, stream in source_files(self.path, self.member):
            yield name, _guarded(name, iter(partial(stream.read, XML_CHUNK_BYTES), b""))


def _guarded(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    with reading(name):
        yield from chunks


def check_size(size: int, name: object) -> None:
    if size > MAX_XML_BYTES:
        raise UserError(
            f"{name} has over {MAX_XML_BYTES >> 20} MB of XML in one page or one compressed megabyte. "
            "Give a pages-articles dump, which holds only the latest revisions."
        )


def assign(chunks: list[int], shard: int, shards: int) -> list[range]:
    """The chunks of each dump that fall to a shard. Shards in turn read the dumps in order."""
    first, last = (sum(chunks) * boundary // shards for boundary in (shard, shard + 1))
    assigned = []
    for count in chunks:
        assigned.append(range(max(first, 0), min(last, count)))
        first = first - count
        last = last - count
    return assigned
