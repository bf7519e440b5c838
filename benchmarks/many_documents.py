"""Times the way from a folder of notes to its index and its wiki: for 5,000 notes, one more, and 50,000.

python benchmarks/many_documents.py SENTENCES FOLDER    # a text file with a sentence a line, and a new folder

Each note has a title and ten of the sentences. The notes are Markdown, HTML and plain text, in turn.
"""

import argparse
import os
import random
import subprocess
import time
from pathlib import Path

from anchorqa import paths
from anchorqa.linking.linker import Tables

FORMS = {"md": "# {}\n\n{}\n", "html": "<h1>{}</h1><p>{}</p>", "txt": "## {}\n\n{}\n"}


def write_notes(folder: Path, numbers: range, sentences: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        suffix = list(FORMS)[number % len(FORMS)]
        text = " ".join(random.Random(number).sample(sentences, 10))
        (folder / f"note-{number}.{suffix}").write_text(FORMS[suffix].format(f"Lesson {number}", text))


def make(folder: Path, *targets: str) -> str:
    start = time.perf_counter()
    command = ["anchorqa", "run", *targets, "--cores", "1"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed. See {folder / 'logs'}.")
    seconds = f"{time.perf_counter() - start:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU time"
    return f"{seconds}, largest process {used.ru_maxrss * 1024 / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=5000)
    args = parser.parse_args()
    sentences = args.sentences.read_text().splitlines()
    args.folder.mkdir(exist_ok=True)
    (args.folder / "anchorqa.yaml").write_text("corpora: {few: {files: [few]}, many: {files: [many]}}\n")
    make(args.folder, "java", "pandoc")
    few = args.notes
    for label, corpus, numbers in (
        (f"{few:,} notes", "few", range(few)),
        ("One more", "few", range(few, few + 1)),
        (f"{10 * few:,} other notes", "many", range(2 * few, 12 * few)),
    ):
        write_notes(args.folder / corpus, numbers, sentences)
        print(f"{label}: {make(args.folder, f'results/corpora/{corpus}/index')}", flush=True)
        tables = (paths.wiki_table(table, f"{corpus}_wiki") for table in Tables._fields)
        print(f"  and their wiki: {make(args.folder, *tables)}", flush=True)


if __name__ == "__main__":
    main()
