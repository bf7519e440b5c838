from functools import cache

import pytest
from tiny_models import make_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of a tiny model of a family, with changes to its config."""
    return cache(
        lambda family="bert", **changes: make_model(tmp_path_factory.mktemp(family), family, **changes)
    )
