"""Skip-gram vectors of words and entities, from text in which links are entity tokens."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import gensim
import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec

from anchorqa.entities.resume import Position, ProgressFolder
from anchorqa.entities.settings import Skipgram
from anchorqa.entities.storing import Vectors, write_vectors
from anchorqa.entities.words import words
from anchorqa.runtime.digests import content_digest, text_digest
from anchorqa.runtime.progress import Progress, heartbeat
from anchorqa.runtime.provenance import provenance
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import Row, read_rows
from anchorqa.wikipedia.schema import ARTICLES

log = logging.getLogger(__name__)

# No word holds a slash.
ENTITY = "ENTITY/"
# gensim cannot be stopped within a file, so an epoch is trained in parts, and saved between them.
PART_TOKENS = 5_000_000  # for each thread: a minute or two
TOKENS_A_VECTOR = 50  # at least, in a part, since gensim copies the vocabulary for each
TRAINING_TO_SAVING = 10  # the least ratio of their times


def tokens(article: Row, anchor_words: bool) -> list[str]:
    """An article's words, with each link's entity in place of its anchor text, or before it."""
    text = article["text"]
    position = 0
    sequence: list[str] = []
    for link in article["links"]:
        sequence += words(text[position : link["start"]])
        sequence.append(ENTITY + quote(link["title"]))
        position = link["start" if anchor_words else "end"]
    return sequence + words(text[position:])


def lines(articles: Iterable[Row], anchor_words: bool) -> Iterator[list[str]]:
    """The articles' tokens, in chunks no longer than gensim takes without dropping the rest."""
    for article in articles:
        sequence = tokens(article, anchor_words)
        for start in range(0, len(sequence), MAX_WORDS_IN_BATCH):
            yield sequence[start : start + MAX_WORDS_IN_BATCH]


def write_corpus(path: Path, corpus: Iterable[list[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    progress = Progress("Tokenising", "tokens")
    with path.open("w", encoding="utf-8") as file:
        for line in corpus:
            counts.update(line)
            file.write(" ".join(line) + "\n")
            progress.advance(len(line))
    return counts


def vocabulary(counts: Counter[str], settings: Skipgram) -> dict[str, int]:
    return {
        token: count
        for token, count in counts.items()
        if count >= (settings.min_entity_count if token.startswith(ENTITY) else settings.min_word_count)
    }


def train(
    saved: ProgressFolder, known: dict[str, int], length: int, settings: Skipgram, threads: int
) -> Vectors:
    """Train on the `length` tokens in `saved`, from where an earlier attempt stopped."""
    if not known:
        return Vectors([], np.empty((0, settings.dimensions), np.float32))
    model = _new_model(known, settings, threads)
    rates = np.linspace(settings.rate, model.min_alpha, settings.epochs + 1)
    part_tokens = max(PART_TOKENS * threads, TOKENS_A_VECTOR * len(known))
    start = saved.restore(model)
    progress = Progress("Skip-gram", "tokens", length * settings.epochs, length * start.epoch + start.tokens)
    next_save = time.monotonic()
    while (epoch := start.epoch) < settings.epochs:
        end = _cut_part(saved, start, part_tokens)
        first, last = np.interp([start.tokens, end.tokens], [0, length], rates[epoch : epoch + 2])
        with heartbeat(f"Skip-gram, epoch {epoch + 1} of {settings.epochs}"):
            _train_part(model, saved.part, end.tokens - start.tokens, first, last)
        progress.advance(end.tokens - start.tokens, f"epoch {epoch + 1}")
        start = end if end.tokens < length else Position(epoch + 1)
        if (began := time.monotonic()) >= next_save:
            saved.save(model, start)
            next_save = time.monotonic() + TRAINING_TO_SAVING * (time.monotonic() - began)
    return Vectors(model.wv.index_to_key, model.wv.vectors)


def _new_model(known: dict[str, int], settings: Skipgram, threads: int) -> Word2Vec:
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimensions,
        window=settings.window,
        negative=settings.negatives,
        sample=settings.subsample,
        min_count=1,
        seed=settings.seed,
        workers=threads,
    )
    model.build_vocab_from_freq(known)
    return model


def _cut_part(saved: ProgressFolder, start: Position, wanted: int) -> Position:
    """Copy whole lines from `start` on until they hold `wanted` tokens, and tell where they end."""
    count = 0
    with saved.tokens.open("rb") as corpus, saved.part.open("wb") as part:
        corpus.seek(start.bytes)
        while count < wanted and (line := corpus.readline()):
            part.write(line)
            count += line.count(b" ") + 1
        return Position(start.epoch, start.tokens + count, corpus.tell())


def _train_part(model: Word2Vec, part: Path, length: int, first_rate: float, last_rate: float) -> None:
    """Given a file, gensim's threads do not wait for Python."""
    # Each thread lowers the rate by its own share of all words, so it gets only that far.
    aim = last_rate - (model.workers - 1) * (first_rate - last_rate)
    model.train(corpus_file=str(part), total_words=length, epochs=1, start_alpha=first_rate, end_alpha=aim)


def select(trained: Vectors, entities: bool) -> Vectors:
    """The entities under their titles, or the words."""
    rows = [row for row, token in enumerate(trained.keys) if token.startswith(ENTITY) == entities]
    return Vectors([unquote(trained.keys[row].removeprefix(ENTITY)) for row in rows], trained.matrix[rows])


def _tokenise(articles: Path, settings: Skipgram, saved: ProgressFolder) -> dict[str, Any]:
    rows = read_rows(articles, ARTICLES, ["text", "links"])
    counts = write_corpus(saved.tokens, lines(rows, settings.anchor_words))
    known = vocabulary(counts, settings)
    rare = Counter(token.startswith(ENTITY) for token in counts if token not in known)
    summary = {
        "known": known,
        "length": counts.total(),
        "rare_words": rare[False],
        "rare_entities": rare[True],
    }
    saved.note(summary)
    return summary


def main(settings: Skipgram, articles: Path, words: Path, entities: Path, threads: int) -> None:
    # gensim warns whenever a part starts at a higher rate than its own schedule expects.
    logging.getLogger("gensim").setLevel(logging.ERROR)
    depends_on = [
        content_digest([articles]),
        settings.model_dump(),
        provenance().get("code"),
        gensim.__version__,
    ]
    saved = ProgressFolder(words.with_name(".progress"), text_digest(depends_on))
    summary = saved.summary() or _tokenise(articles, settings, saved)
    length = summary["length"]
    log.info("Training %s vectors on %s tokens", f"{len(summary['known']):,}", f"{length:,}")
    trained = train(saved, summary["known"], length, settings, threads)
    write_vectors(
        words, select(trained, entities=False), {"tokens": length, "dropped_rare": summary["rare_words"]}
    )
    write_vectors(entities, select(trained, entities=True), {"dropped_rare": summary["rare_entities"]})
    saved.remove()


if __name__ == "__main__":
    run(main)
