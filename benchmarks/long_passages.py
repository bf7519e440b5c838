"""How many of the options' words a prompt holds of a long story: by its best parts, and by its start.

python benchmarks/long_passages.py quality.jsonl  # QuALITY, in L-Eval's layout
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from anchorqa.contexts.relevance import stems
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.reader.tokens.words import WordTokenizer


def questions(path: Path) -> Iterator[Any]:
    for story in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        for asked, key in zip(story["instructions"], story["outputs"], strict=True):
            text, *options = map(str.strip, re.split(r"\n\s*\([A-D]\) ", asked))
            yield {
                "id": text,
                "question": text,
                "options": options,
                "answer": key[1],
                "passage": story["input"],
            }


def main(path: Path) -> None:
    rows = list(questions(path))
    for searches in (True, False):
        encoder = PromptEncoder(WordTokenizer(), Format(kind="prompted", max_length=256, prompt=Prompt()))
        encoder.searches_passages = searches
        right: list[float] = []
        wrong: list[float] = []
        for row, (passages, *_) in zip(rows, encoder.readings(rows), strict=True):
            read = stems(" ".join(passage["text"][: passage["kept"]] for passage in passages))
            for label, option in zip("ABCD", row["options"], strict=True):
                if added := stems(option) - stems(row["question"]):
                    (right if label == row["answer"] else wrong).append(len(added & read) / len(added))
        way = "best parts" if searches else "start"
        print(f"{len(rows)} questions, {way}: {fmean(right):.0%} of the key's, {fmean(wrong):.0%} of others'")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
