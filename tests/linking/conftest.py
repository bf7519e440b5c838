from collections import Counter

import numpy as np
import pytest

from anchorqa.entities.lookup import PROJECTION, VECTORS
from anchorqa.linking.linker import Linker, Tables
from anchorqa.linking.phrases import load_parser
from anchorqa.linking.settings import CandidateRanking, Weights
from anchorqa.runtime.tables import write_rows
from anchorqa.wikipedia.schema import ABSTRACTS, ANCHORS

# A title of None stands for anchors that reach no article.
COUNTS = {
    "door": {"Door": 4},
    "iron": {"Iron": 8, None: 2},
    "light": {"Light": 5},
    "magnet": {"Magnet": 5},
    "mercury": {"Mercury (element)": 6, "Mercury (planet)": 3, "Mercury (god)": 1},
    "speed of light": {"Speed of light": 3},
    "student": {"Student": 5},
    "these": {"These": 2},
    "venus": {"Venus": 4},
    "which": {"Which?": 2},
}
# The axes are metals and the sky. Mercury (god) has no vector.
ENTITIES = {"Iron": [2, 0], "Mercury (element)": [3, 0], "Mercury (planet)": [0, 2], "Venus": [3, 4]}
WORDS = {"metal": [1, 0], "mercury": [9, 0], "orbit": [0, 4], "rust": [3, 0], "wood": [-1, 0]}


@pytest.fixture(scope="session")
def nlp(spacy_model):
    return load_parser(spacy_model)


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    tables = Tables.of_run(tmp_path_factory.mktemp("results"), "tiny")
    uses = sum((Counter(titles) for titles in COUNTS.values()), Counter())
    anchors = [
        {
            "mention": mention,
            "title": title,
            "count": count,
            "commonness": count / sum(titles.values()),
            "salience": uses[title] / uses.total(),
        }
        for mention, titles in COUNTS.items()
        for title, count in titles.items()
        if title
    ]
    # Groups of two rows part the candidates of "mercury".
    write_rows(tables.anchors, ANCHORS, anchors, group_size=2)
    articles = [{"title": title, "abstract": f"About {title}."} for title in sorted(filter(None, uses))]
    write_rows(tables.anchors.with_name("abstracts.parquet"), ABSTRACTS, articles)
    for path, vectors in [(tables.words, WORDS), (tables.entities, ENTITIES), (tables.line, ENTITIES)]:
        write_rows(path, VECTORS, [{"key": key, "vector": vectors[key]} for key in sorted(vectors)])
    write_rows(tables.projection, PROJECTION, [{"weights": row, "bias": 0} for row in np.eye(2).tolist()])
    return tables


@pytest.fixture(scope="session")
def abstracts(tables):
    return tables.anchors.with_name("abstracts.parquet")


@pytest.fixture(scope="session")
def make_linker(tables):
    def make(weights=(1, 0, 0, 0), floor=0.0, candidates=10, smoothing=0.0, ignore=()):
        return Linker(
            CandidateRanking(
                weights=dict(zip(Weights.model_fields, weights, strict=True)),
                floor=floor,
                candidates=candidates,
                smoothing=smoothing,
                min_context=0,
                ignore=list(ignore),
            ),
            tables,
        )

    return make
