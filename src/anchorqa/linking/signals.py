"""How well a candidate fits its context: similarity to the words, coherence with the other mentions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from anchorqa.entities.lookup import Projection, text_vector
from anchorqa.entities.words import words
from anchorqa.linking.candidates import Mention

Vectors = Mapping[str, np.ndarray]


def unit(vector: np.ndarray) -> np.ndarray:
    norm = np.linalg.norm(vector)
    return vector / norm if norm else vector


def similarities(
    mentions: Sequence[Mention],
    context: Sequence[str],
    word_vectors: Vectors,
    entity_vectors: Vectors,
    projection: Projection,
    min_context: int,
) -> list[list[float]]:
    """For each candidate, the cosine with the context less the mention's words. Entity vectors are units.

    Where fewer than `min_context` distinct words would remain, the mention stays in, unlike in the paper.
    Otherwise nothing could lift the one term of "What is photosynthesis?" over the floor.
    """
    sums: dict[str, np.ndarray] = {}
    for word in context:
        if word in word_vectors:
            sums[word] = sums.get(word, 0.0) + word_vectors[word].astype(np.float64)
    total = sum(sums.values(), np.zeros(len(projection.bias)))
    scores = []
    for mention in mentions:
        mention_words = sorted({word for form in mention.span.forms for word in words(form) if word in sums})
        if len(sums) - len(mention_words) < min_context:
            mention_words = []
        rest = [total - sum(sums[word] for word in mention_words)] if len(mention_words) < len(sums) else []
        scores.append(_cosines(mention, entity_vectors, unit(text_vector(rest, projection))))
    return scores


def coherences(mentions: Sequence[Mention], around: Sequence[Mention], line: Vectors) -> list[list[float]]:
    """For each candidate, the mean cosine with the candidates of the other mentions. LINE vectors are units.

    The others are those of the same sentence, and all of `around`. Their candidates count by commonness.
    A mention that has the same commonest candidate is no other: it would only vote for itself.
    """
    outside = _Votes(around, line)
    by_sentence = defaultdict(list)
    for mention in mentions:
        by_sentence[mention.span.sentence].append(mention)
    inside = {sentence: _Votes(members, line) for sentence, members in by_sentence.items()}
    scores = []
    for mention in mentions:
        votes = [inside[mention.span.sentence].without(mention), outside.without(mention)]
        weight = sum(weight for _, weight in votes)
        mean = np.asarray(sum(vector for vector, _ in votes)) / weight if weight else None
        scores.append(_cosines(mention, line, mean))
    return scores


def max_coherences(
    mentions: Sequence[Mention], around: Sequence[Mention], line: Vectors
) -> list[list[float]]:
    """As `coherences`, with the largest cosine in place of the mean."""
    scores = []
    for mention in mentions:
        near = [*(other for other in mentions if other.span.sentence == mention.span.sentence), *around]
        others = (other for other in near if other.candidates[0].title != mention.candidates[0].title)
        titles = {
            candidate.title for other in others for candidate in other.candidates if candidate.title in line
        }
        cosines = [_cosines(mention, line, direction) for direction in (None, *map(line.get, titles))]
        scores.append(np.max(cosines, axis=0).tolist())
    return scores


class _Votes:
    """A weighted sum of mentions' LINE vectors. A mean of cosines is one dot product with it."""

    def __init__(self, mentions: Sequence[Mention], line: Vectors):
        self._vectors: dict[str, np.ndarray] = {}
        self._weights: dict[str, float] = defaultdict(float)
        for mention in mentions:
            voter = mention.candidates[0].title
            for candidate in mention.candidates:
                if candidate.title in line:
                    vote = candidate.commonness * line[candidate.title].astype(np.float64)
                    self._vectors[voter] = self._vectors.get(voter, 0.0) + vote
                    self._weights[voter] += candidate.commonness
        self._vector = sum(self._vectors.values())
        self._weight = sum(self._weights.values())

    def without(self, mention: Mention) -> tuple[np.ndarray | float, float]:
        voter = mention.candidates[0].title
        return self._vector - self._vectors.get(voter, 0.0), self._weight - self._weights.get(voter, 0.0)


def _cosines(mention: Mention, vectors: Vectors, direction: np.ndarray | None) -> list[float]:
    """Negative or missing counts as 0, as in the authors' code."""
    return [
        max(float(vectors[candidate.title] @ direction), 0.0)
        if direction is not None and candidate.title in vectors
        else 0.0
        for candidate in mention.candidates
    ]
