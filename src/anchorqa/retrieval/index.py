"""Builds the Lucene index of a corpus."""

from collections.abc import Iterator
from pathlib import Path

from anchorqa.retrieval.lucene import Lucene
from anchorqa.retrieval.schema import SENTENCES
from anchorqa.runtime.files import atomic, write_json
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import open_table


def main(sentences: Path, java: Path, output: Path) -> None:
    table = open_table(sentences, SENTENCES)
    progress = Progress(f"Indexing {sentences}", "sentences", table.metadata.num_rows)

    def texts() -> Iterator[tuple[str, str | None]]:
        for group in range(table.num_row_groups):
            rows = table.read_row_group(group, ["text", "title"])
            yield from zip(rows["text"].to_pylist(), rows["title"].to_pylist(), strict=True)
            progress.advance(len(rows))

    with atomic(output) as partial:
        Lucene(java).write_index(texts(), partial)
        record = {"sentences": table.metadata.num_rows, "folded": True, "spelt_signs": True}
        write_json(partial / "anchorqa.json", record, version=1)


if __name__ == "__main__":
    run(main)
