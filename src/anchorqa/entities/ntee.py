"""NTEE (Yamada et al. 2017): tunes word and entity vectors so that an abstract predicts its entities."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from anchorqa.entities.descriptions import Descriptions, describe
from anchorqa.entities.lookup import Projection
from anchorqa.entities.settings import Ntee
from anchorqa.entities.storing import Vectors, load_vectors, normalise, write_projection, write_vectors
from anchorqa.runtime.progress import Progress
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_record, read_rows
from anchorqa.wikipedia.schema import ARTICLES


class Embedding:
    """A matrix that is trained in place, a few rows at a time.

    Its optimiser is Adagrad with one sum for each row: one for each number would double the memory.
    """

    def __init__(self, matrix: np.ndarray, rate: float):
        self._matrix = torch.from_numpy(matrix)
        self._rate = rate
        self._squares = torch.ones(len(matrix))

    def gather(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """The distinct rows that the next `step` will update, and the place of each of `rows` among them."""
        self._rows, places = map(torch.from_numpy, np.unique(rows, return_inverse=True))
        self._vectors = self._matrix.index_select(0, self._rows).requires_grad_()
        return self._vectors, places

    def step(self) -> None:
        gradient = self._vectors.grad
        assert gradient is not None
        self._squares[self._rows] += gradient.square().sum(dim=1)
        scale = -self._rate * self._squares[self._rows].rsqrt()
        self._matrix.index_add_(0, self._rows, gradient * scale[:, None])


class Dense:
    """A parameter trained by RMSprop, written out since `torch.optim` takes seconds to load."""

    def __init__(self, value: Tensor, rate: float):
        self.value = value.requires_grad_()
        self._rate = rate
        self._squares = torch.zeros_like(value)

    def step(self) -> None:
        gradient = self.value.grad
        self.value.grad = None
        assert gradient is not None
        self._squares.lerp_(gradient.square(), 0.1)
        self.value.data.addcdiv_(gradient, self._squares.sqrt() + 1e-8, value=-self._rate)


def losses(texts: Tensor, entities: Tensor, owners: Tensor, right: Tensor, drawn: Tensor) -> Tensor:
    """The softmax cross-entropy of each entity `right[i]` for the text `owners[i]`.

    Its rivals are the row of `drawn` for that text, less the entity itself.
    """
    right_scores = (texts.index_select(0, owners) * entities.index_select(0, right)).sum(dim=1)
    rivals = (functional.embedding(drawn, entities) * texts[:, None]).sum(dim=2).index_select(0, owners)
    rivals = rivals.masked_fill(drawn[owners] == right[:, None], -torch.inf)
    return torch.cat([right_scores[:, None], rivals], dim=1).logsumexp(dim=1) - right_scores


class Model:
    def __init__(self, words: np.ndarray, entities: np.ndarray, settings: Ntee):
        self.words = Embedding(words, settings.rate)
        self.entities = Embedding(entities, settings.rate)
        self.weights = Dense(torch.eye(words.shape[1]), settings.projection_rate)
        self.bias = Dense(torch.zeros(words.shape[1]), settings.projection_rate)

    def encode(self, word_rows: np.ndarray, owners: np.ndarray) -> Tensor:
        """W·s/‖s‖ + b for each text, where `owners` says which text each word belongs to."""
        vectors, places = self.words.gather(word_rows)
        starts = torch.from_numpy(np.flatnonzero(np.diff(owners, prepend=-1)))
        sums = functional.embedding_bag(places, vectors, starts, mode="sum")
        return functional.linear(functional.normalize(sums), self.weights.value, self.bias.value)

    def learn(self, examples: Descriptions, batch: np.ndarray, drawn: np.ndarray) -> float:
        """Take one step, and return the mean loss before it."""
        texts = self.encode(*examples.words.take(batch))
        right, owners = examples.entities.take(batch)
        vectors, places = self.entities.gather(np.concatenate([right, drawn.ravel()]))
        right_places, drawn_places = places.split([len(right), drawn.size])
        loss = losses(texts, vectors, torch.from_numpy(owners), right_places, drawn_places.view(drawn.shape))
        loss.sum().backward()
        for trained in (self.words, self.entities, self.weights, self.bias):
            trained.step()
        return loss.mean().item()


def train(words: np.ndarray, entities: np.ndarray, examples: Descriptions, settings: Ntee) -> Projection:
    """Tune both matrices in place, and return W and b."""
    model = Model(words, entities, settings)
    random = np.random.default_rng(settings.seed)
    progress = Progress("NTEE", "abstracts", settings.epochs * len(examples.words))
    for _ in range(settings.epochs):
        order = random.permutation(len(examples.words))
        for start in range(0, len(order), settings.batch_size):
            batch = order[start : start + settings.batch_size]
            drawn = random.integers(len(entities), size=(len(batch), settings.negatives))
            progress.advance(len(batch), f"loss {model.learn(examples, batch, drawn):.2f}")
    return Projection(model.weights.value.detach().numpy(), model.bias.value.detach().numpy())


def starting_point(words: Vectors, entities: Vectors, titles: list[str], centre: bool) -> Vectors:
    """Unit vectors for the entities that have one, and zeros for the rest of `titles`."""
    for matrix in (words.matrix, entities.matrix):
        # Skip-gram's vectors share a direction, which would make every text resemble every entity.
        if centre and len(matrix) > 1:
            matrix -= matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    return Vectors(
        titles, np.pad(normalise(entities.matrix), [(0, len(titles) - len(entities.keys)), (0, 0)])
    )


def main(
    settings: Ntee,
    articles: Path,
    initial_words: Path,
    initial_entities: Path,
    words: Path,
    entities: Path,
    projection: Path,
) -> None:
    # The steps are too small to share: on a busy machine, two threads were ten times slower than one.
    torch.set_num_threads(1)
    size = read_record(initial_words)["counts"]["dimensions"]
    word_vectors = load_vectors(initial_words, size)
    entity_vectors = load_vectors(initial_entities, size)
    learnt = Projection(np.eye(size, dtype=np.float32), np.zeros(size, np.float32))
    counts: dict[str, int] = {}
    if settings.epochs:
        rows = read_rows(articles, ARTICLES, ["title", "text", "abstract_end", "links"])
        examples = describe(rows, word_vectors.keys, entity_vectors.keys, settings.max_words)
        counts = {**examples.counts, "from_abstracts_alone": len(examples.titles) - len(entity_vectors.keys)}
        entity_vectors = starting_point(word_vectors, entity_vectors, examples.titles, settings.centre)
        learnt = train(word_vectors.matrix, entity_vectors.matrix, examples, settings)
    write_vectors(words, word_vectors)
    write_vectors(entities, entity_vectors, counts)
    write_projection(projection, learnt)


if __name__ == "__main__":
    run(main)
