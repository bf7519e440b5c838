import math

import numpy as np
import pytest
import torch
from torch.optim.rmsprop import rmsprop

from anchorqa.entities import ntee
from anchorqa.entities.descriptions import describe
from anchorqa.entities.lookup import Projection, read_projection, read_vectors, text_vector
from anchorqa.entities.settings import Ntee
from anchorqa.entities.storing import Vectors, write_vectors

SETTINGS = Ntee()


@pytest.fixture
def train(tmp_path, write_articles):
    """Run the stage from random vectors for `words` and `titles`."""

    def run(pages, words, titles, settings=SETTINGS):
        random = np.random.default_rng(0)
        paths = [
            tmp_path / f"{name}.parquet"
            for name in ("words0", "entities0", "words", "entities", "projection")
        ]
        for path, keys in zip(paths, (words, titles), strict=False):
            write_vectors(path, Vectors(keys, random.normal(size=(len(keys), 16)).astype(np.float32)))
        ntee.main(settings, write_articles(pages), *paths)
        return (
            read_vectors(paths[2], words),
            read_vectors(paths[3], [*titles, *pages]),
            read_projection(paths[4]),
        )

    threads = torch.get_num_threads()
    yield run
    torch.set_num_threads(threads)


def test_an_example_is_the_abstracts_known_words_with_its_own_and_linked_entities(make_article):
    article = make_article("Magnet", "It pulls [Iron|iron] and [Iron|iron].\nIt pulls [Nickel|nickel].")
    found = describe([article], ["iron", "nickel", "pulls"], ["Nickel", "Iron"], max_words=9)
    assert found.titles == ["Nickel", "Iron", "Magnet"]
    assert [lists.take([0])[0].tolist() for lists in (found.words, found.entities)] == [[2, 0, 0], [2, 1]]


def test_cut_and_dropped_abstracts_are_counted(make_article):
    found = describe([make_article("A", "a a a"), make_article("B", "b")], ["a"], [], max_words=2)
    assert found.counts == {"abstracts": 1, "abstracts_cut": 1, "dropped_abstracts_without_words": 1}
    assert found.words.take([0])[0].tolist() == [0, 0]


def test_the_loss_is_cross_entropy_against_the_other_drawn_entities():
    texts, entities = torch.tensor([[1.0, 0], [0, 2]]), torch.tensor([[1.0, 0], [0, 1], [-1, 0]])
    owners, right, drawn = torch.tensor([0, 1]), torch.tensor([0, 1]), torch.tensor([[1, 2], [1, 0]])
    expected = [math.log(math.e + 1 + 1 / math.e) - 1, math.log(math.e**2 + 1) - 2]
    assert ntee.losses(texts, entities, owners, right, drawn).tolist() == pytest.approx(expected)


def test_training_encodes_a_text_as_the_linker_does():
    random = np.random.default_rng(0)
    words, weights, bias = (random.normal(size=size).astype(np.float32) for size in [(3, 4), (4, 4), 4])
    model = ntee.Model(words, words, SETTINGS)
    model.weights.value, model.bias.value = torch.from_numpy(weights), torch.from_numpy(bias)
    encoded = model.encode(np.array([2, 2, 0, 1]), np.array([0, 0, 0, 1])).detach().numpy()
    expected = [text_vector(words[rows], Projection(weights, bias)) for rows in ([2, 2, 0], [1])]
    np.testing.assert_allclose(encoded, expected, atol=1e-5)


def test_a_step_is_adagrad_on_the_gathered_rows_alone():
    matrix = np.ones((2, 2), np.float32)
    embedding = ntee.Embedding(matrix, rate=0.3)
    vectors, places = embedding.gather(np.array([1, 1]))
    vectors[places].sum().backward()
    embedding.step()
    np.testing.assert_allclose(matrix, [[1, 1], [1 - 0.3 * 2 / math.sqrt(1 + 8)] * 2])


def test_dense_steps_are_torchs_rmsprop():
    ours, theirs = ntee.Dense(torch.tensor([1.0, -2]), rate=0.1), torch.tensor([1.0, -2])
    squares, count = torch.zeros(2), torch.zeros(())
    for _ in range(3):
        ours.value.square().sum().backward()
        ours.step()
        options = {"lr": 0.1, "alpha": 0.9, "eps": 1e-8, "weight_decay": 0, "momentum": 0, "centered": False}
        rmsprop([theirs], [2 * theirs], [squares], [], [], [count], **options)
    assert ours.value.tolist() == pytest.approx(theirs.tolist())


def test_a_text_finds_its_entity_after_training_from_noise(train):
    pages = {f"E{number}": f"the a{number} b{number}" for number in range(20)}
    vocabulary = sorted({word for text in pages.values() for word in text.split()})
    words, entities, projection = train(
        pages, vocabulary, list(pages)[:10], SETTINGS.model_copy(update={"epochs": 40, "rate": 0.3})
    )
    for title, text in pages.items():
        vector = text_vector([words[word] for word in text.split()], projection)
        assert max(entities, key=lambda other: entities[other] @ vector) == title


def test_no_epochs_change_nothing(train, tmp_path):
    words, entities, projection = train(
        {"A": "a"}, ["a", "b"], ["B", "C"], SETTINGS.model_copy(update={"epochs": 0})
    )
    np.testing.assert_equal(words, read_vectors(tmp_path / "words0.parquet", "ab"))
    np.testing.assert_equal(entities, read_vectors(tmp_path / "entities0.parquet", "ABC"))
    np.testing.assert_equal([projection.weights, projection.bias], [np.eye(16), np.zeros(16)])


@pytest.mark.parametrize(("words", "titles"), [([], []), ([], ["A"]), (["a"], []), (["a", "b"], [])])
def test_a_bare_wiki_gives_finite_vectors(train, words, titles):
    found, entities, projection = train({"A": "a b"}, words, titles)
    assert all(
        np.isfinite(values).all() for values in [*found.values(), *entities.values(), projection.weights]
    )
