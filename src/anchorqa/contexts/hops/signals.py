"""How well a passage in a chain fits its question, by its words and by a sentence encoder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from anchorqa.contexts.hops.hop import Hop, Search
from anchorqa.contexts.hops.sentences import Sentences
from anchorqa.contexts.relevance import stems


class QuestionFit:
    def __init__(self, sentences: Sentences, model: Path, threads: int):
        from anchorqa.models.encoders import SentenceEncoder

        self.sentences = sentences
        self.encoder = SentenceEncoder(model, pooling=None, max_length=64, precision="auto", threads=threads)
        self.vectors: dict[str, np.ndarray] = {}  # by text

    def add_signals(self, pairs: Sequence[tuple[Search, Hop]]) -> None:
        open_parts = [self._open_part(*pair) for pair in pairs]
        texts = {*open_parts, *(text for _, hop in pairs for text in self._texts(hop))}
        self.vectors |= self.encoder.by_text(texts - self.vectors.keys(), "document")
        for (search, hop), open_part in zip(pairs, open_parts, strict=True):
            hop.signals |= self._by_words(search, hop, open_part) | self._by_vectors(hop, open_part)

    def _open_part(self, search: Search, hop: Hop) -> str:
        """The question without the names of the entities that come before the hop."""
        known = _stems_of(self.sentences.name(earlier.title) for earlier in hop.chain()[:-1])
        return re.sub(r"\w+ ?", lambda word: "" if stems(word[0]) & known else word[0], search.text)

    def _texts(self, hop: Hop) -> Iterator[str]:
        yield hop.cue
        yield from map(self.sentences.text, [*hop.rows, hop.source_row] if hop.source else hop.rows)

    def _by_words(self, search: Search, hop: Hop, open_part: str) -> dict[str, float]:
        texts = list(map(self.sentences.text, hop.rows))
        asked = stems(search.text)
        known = asked | _stems_of(self.sentences.quote(it.source_row) for it in hop.chain() if it.source)
        options = [stems(option) - known for option in search.question["options"]]
        name = stems(re.sub(r" \([^()]*\)$", "", self.sentences.name(hop.title)))
        return {
            "words": _share(stems(open_part), _stems_of(texts)),
            # These two are squared, since half of a name is far less than half as telling as all of it.
            "option": max(_share(option, stems(text)) for option in options for text in texts) ** 2,
            "title": _share(name, asked) ** 2,
        }

    def _by_vectors(self, hop: Hop, open_part: str) -> dict[str, float]:
        vectors = self.vectors
        question = vectors[open_part]
        sentences = [vectors[self.sentences.text(row)] for row in hop.rows]
        signals = {"question_cosine": max(float(sentence @ question) for sentence in sentences)}
        if hop.source:
            signals["cue_cosine"] = float(vectors[hop.cue] @ question) if hop.cue else 0.0
            signals["source_cosine"] = float(vectors[self.sentences.text(hop.source_row)] @ sentences[0])
        return signals


def _stems_of(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(stems, texts))


def _share(wanted: frozenset[str], present: frozenset[str]) -> float:
    return len(wanted & present) / max(len(wanted), 1)
