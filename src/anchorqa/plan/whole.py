"""The whole plan of a config, which the rules ask for each job's inputs and settings."""

from collections.abc import Callable
from pathlib import Path

from anchorqa.config.schema import Config
from anchorqa.plan.comparisons import Comparisons
from anchorqa.plan.ensembles import Ensembles
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.linking import Linkers
from anchorqa.plan.readers import Readers
from anchorqa.plan.retrieval import Retrieval
from anchorqa.plan.sources import Sources
from anchorqa.plan.steps import Steps
from anchorqa.plan.wikis import Wikis


class Plan:
    """Each part builds on the one before it.

    `home` is the folder of the Snakefile. `is_live` tells whether jobs will run, which is known only later.
    """

    def __init__(self, config: Config, home: Path, is_live: Callable[[], bool] = lambda: False):
        self.config = config
        self.wikis = Wikis(config)
        self.sources = Sources(config, home)
        self.linkers = Linkers(Steps(self.sources, is_live))
        self.retrieval = Retrieval(self.linkers)
        self.contexts = Contexts(self.retrieval)
        self.readers = Readers(self.contexts)
        self.ensembles = Ensembles(self.readers)
        self.comparisons = Comparisons(self.ensembles)
