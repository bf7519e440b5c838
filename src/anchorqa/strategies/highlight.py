"""Highlighting (Sun et al. 2018): finds the question's and the option's key words in each document."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import spacy
from spacy.language import Language

from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.questions.schema import QUESTIONS
from anchorqa.reader.tokens.sequences import Highlighted, document, texts_of
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import in_batches, open_table, read_rows, write_rows

# Penn Treebank tags of nouns, verbs, adjectives, adverbs, numbers and foreign words.
CONTENT_TAGS = ("NN", "VB", "JJ", "RB", "CD", "FW")
HIGHLIGHTS = pa.field("highlights", pa.list_(pa.list_(pa.list_(pa.int32()))))
_CHUNK = 500


class Word(NamedTuple):
    lower: str
    start: int
    end: int
    is_stop: bool


def content_words(nlp: Language, texts: Iterable[str]) -> dict[str, list[Word]]:
    distinct = sorted(set(texts))
    return {
        text: [
            Word(t.lower_, t.idx, t.idx + len(t), t.is_stop) for t in doc if t.tag_.startswith(CONTENT_TAGS)
        ]
        for text, doc in zip(distinct, nlp.pipe(distinct, batch_size=64), strict=True)
    }


def highlights(row: Context, words: dict[str, list[Word]]) -> list[list[list[int]]]:
    asked = {word.lower for word in words[row["question"]] if not word.is_stop}
    spans = []
    for index, option in enumerate(row["options"]):
        keys = asked | {word.lower for word in words[option]}
        by_passage = (
            [word for word in words[passage["text"]] if word.lower in keys]
            for passage in document(row, index)
        )
        spans.append([[edge for word in hits for edge in (word.start, word.end)] for hits in by_passage])
    return spans


def highlighted(nlp: Language, rows: list[Context]) -> list[Highlighted]:
    words = content_words(nlp, (text for row in rows for text in texts_of(row)))
    return [{**row, "highlights": highlights(row, words)} for row in rows]


def main(contexts: Path, spacy_model: Path, output: Path) -> None:
    nlp = spacy.load(spacy_model, exclude=["parser", "ner", "lemmatizer", "attribute_ruler", "senter"])
    table = open_table(contexts, QUESTIONS)
    progress = Progress(f"Highlighting {contexts}", "questions", table.metadata.num_rows)

    def rows() -> Iterator[Highlighted]:
        for chunk in in_batches(read_rows(contexts, CONTEXTS), _CHUNK):
            yield from highlighted(nlp, chunk)
            progress.advance(len(chunk))

    schema = table.schema_arrow.append(HIGHLIGHTS).with_metadata(QUESTIONS.metadata)
    write_rows(output, schema, rows(), group_size=_CHUNK)


if __name__ == "__main__":
    run(main)
