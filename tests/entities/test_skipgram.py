from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest

from anchorqa.entities import skipgram
from anchorqa.entities.lookup import read_vectors
from anchorqa.entities.resume import ProgressFolder
from anchorqa.entities.settings import Skipgram

SETTINGS = Skipgram(dimensions=16, subsample=0)


@pytest.fixture
def train(tmp_path, write_articles):
    def run(pages, settings=SETTINGS):
        outputs = [tmp_path / "out" / f"{name}.parquet" for name in ("words", "entities")]
        skipgram.main(settings, write_articles(pages), *outputs, threads=1)
        assert sorted(outputs[0].parent.iterdir()) == sorted(outputs)
        return [read_vectors(path, pq.read_table(path)["key"].to_pylist()) for path in outputs]

    return run


def test_a_link_replaces_its_anchor_text(make_article):
    article = make_article("Magnet", "It pulls [Cast iron|pig iron], too.")
    assert skipgram.tokens(article, anchor_words=False) == ["it", "pulls", "ENTITY/Cast%20iron", "too"]


def test_anchor_text_may_follow_its_entity(make_article):
    article = make_article("Magnet", "[Iron|Fe] or [Nickel|Ni]")
    assert skipgram.tokens(article, anchor_words=True) == ["ENTITY/Iron", "fe", "or", "ENTITY/Nickel", "ni"]


def test_a_long_article_is_split_and_not_cut(make_article):
    chunks = skipgram.lines([make_article("Long", "word " * 25_000)], anchor_words=False)
    assert list(map(len, chunks)) == [10_000, 10_000, 5_000]


def test_words_need_five_uses_and_entities_three(train):
    words, entities = train({"A": "five " * 5 + "four " * 4 + "[Thrice|x] " * 3 + "[Twice|x] " * 2})
    assert (list(words), list(entities)) == (["five"], ["Thrice"])


def test_titles_come_back_as_written(train):
    titles = ["100% pure", "AC/DC", "ENTITY/x", "Mercury (planet)", "a_b", "Ångström\u2003unit"]
    _, entities = train({"A": " ".join(f"[{title}|x]" for title in titles * 3)})
    assert list(entities) == titles


def test_entities_in_like_company_are_alike(train):
    random = np.random.default_rng(0)
    topics = {"metal": ["[Iron|x]", "[Copper|x]"], "sky": ["[Mars|x]", "[Venus|x]"]}
    pages = {
        f"{topic} {page}": " ".join(random.choice([*links, *(f"{topic}{word}" for word in range(20))], 50))
        for page in range(40)
        for topic, links in topics.items()
    }
    unit = {title: vector / np.linalg.norm(vector) for title, vector in train(pages)[1].items()}
    assert unit["Iron"] @ unit["Copper"] > unit["Iron"] @ unit["Mars"] + 0.3


def test_the_seed_changes_the_vectors(train):
    first, second = (
        train({"A": "one two " * 9}, SETTINGS.model_copy(update={"seed": seed}))[0] for seed in (0, 1)
    )
    assert not np.allclose(first["one"], second["one"])


@pytest.mark.parametrize("pages", [{}, {"A": ""}, {"A": "Every word is rare."}])
def test_too_little_text_gives_empty_tables(train, pages):
    assert train(pages) == [{}, {}]


@pytest.mark.parametrize("threads", [1, 4])
def test_the_rate_falls_as_far_on_many_threads_as_on_one(tmp_path, threads):
    """Each thread meets some words halfway through its share, and others near its end."""
    random = np.random.default_rng(0)
    corpus = [[f"w{word}" for word in random.integers(10, 30, 1000)] for _ in range(400 * threads)]
    for thread in range(threads):
        for number in range(30):
            corpus[400 * thread + 200][30 * number] = f"m{thread}{number:02}"
            corpus[400 * thread + 385][30 * number] = f"z{thread}{number:02}"
    counts = skipgram.write_corpus(tmp_path / "tokens.txt", corpus)
    settings = Skipgram(dimensions=8, window=2, epochs=1, subsample=0)

    def vectors(rate):
        (tmp_path / "weights.bin").unlink(missing_ok=True)
        trained = skipgram.train(
            ProgressFolder(tmp_path, ""),
            counts,
            counts.total(),
            settings.model_copy(update={"rate": rate}),
            threads,
        )
        return dict(zip(trained.keys, trained.matrix, strict=True))

    start, end = vectors(1e-4), vectors(0.025)
    middle, late = (
        np.mean([np.linalg.norm(end[word] - start[word]) for word in end if word[0] == letter])
        for letter in "mz"
    )
    assert late < middle / 2


PAGES = {f"Page {page}": " ".join(f"w{page * word % 17}" for word in range(100)) for page in range(1, 13)}
TWO_EPOCHS = Skipgram(dimensions=8, epochs=2, subsample=0.01)


@pytest.fixture
def parts(monkeypatch):
    """Four parts an epoch. Each part's rates are listed, and Ctrl-C comes in the one numbered `stop`."""
    monkeypatch.setattr(skipgram, "PART_TOKENS", 300)
    monkeypatch.setattr(skipgram, "TOKENS_A_VECTOR", 0)
    monkeypatch.setattr(skipgram, "TRAINING_TO_SAVING", 0)
    seen = SimpleNamespace(rates=[], stop=None)
    train_part = skipgram._train_part

    def watched(model, part, length, *rates):
        train_part(model, part, length, *rates)
        seen.rates.append(rates)
        if len(seen.rates) == seen.stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(skipgram, "_train_part", watched)
    return seen


def stopped(train, parts, stop):
    parts.rates, parts.stop = [], stop
    with pytest.raises(KeyboardInterrupt):
        train(PAGES, TWO_EPOCHS)
    parts.rates, parts.stop = [], None


def test_the_rate_falls_evenly_over_all_parts(train, parts):
    train(PAGES, TWO_EPOCHS)
    assert np.allclose(parts.rates, list(pairwise(np.linspace(0.025, 0.0001, 9))))


@pytest.mark.parametrize("stop", [1, 3, 5, 8])
def test_a_resumed_run_equals_an_unbroken_one_and_repeats_one_part(train, parts, monkeypatch, stop):
    unbroken = train(PAGES, TWO_EPOCHS)
    stopped(train, parts, stop)
    monkeypatch.setattr(skipgram, "write_corpus", pytest.fail)
    np.testing.assert_equal(train(PAGES, TWO_EPOCHS), unbroken)
    assert len(parts.rates) == 9 - stop


@pytest.mark.parametrize(
    ("pages", "settings"),
    [(dict(reversed(PAGES.items())), TWO_EPOCHS), (PAGES, TWO_EPOCHS.model_copy(update={"window": 2}))],
)
def test_the_progress_of_other_inputs_is_discarded(train, parts, pages, settings):
    clean = train(pages, settings)
    stopped(train, parts, 3)
    np.testing.assert_equal(train(pages, settings), clean)


@pytest.mark.parametrize("name", ["weights.bin", "tokens.txt", "summary.json"])
def test_progress_that_is_cut_short_is_discarded(train, parts, tmp_path, name):
    clean = train(PAGES, TWO_EPOCHS)
    stopped(train, parts, 3)
    file = tmp_path / "out/.progress" / name
    file.write_bytes(file.read_bytes()[:-20])
    np.testing.assert_equal(train(PAGES, TWO_EPOCHS), clean)
