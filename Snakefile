from pathlib import Path

from snakemake.utils import min_version

from anchorqa.config.base import NAME
from anchorqa.plan.ensembles import Ensembles
from anchorqa.plan.experiments import Experiments
from anchorqa.plan.job import Untracked, code, lookup, no_settings, settings, stage
from anchorqa.plan.readers import Readers
from anchorqa.plan.sources import Sources
from anchorqa.plan.start import start
from anchorqa.plan.wikis import wiki_named

min_version("9.27")

HOME = Path(str(workflow.current_basedir)).absolute()
ENV = str(HOME / "envs" / "anchorqa.yaml")
cfg = start(workflow, config, HOME)
sources = Sources(cfg, HOME)
readers = Readers(cfg)
ensembles = Ensembles(cfg, sources, readers)
experiments = Experiments(ensembles)


wildcard_constraints:
    **dict.fromkeys(["corpus", "dataset", "evidence", "name"], NAME),
    dev="(dev/)?",
    run="[^/]+",
    split="train|dev|test",
    wiki=rf"{NAME}(\.heldout)?",


include: "rules/sources.smk"
include: "rules/questions.smk"
include: "rules/wikipedia.smk"
include: "rules/entities.smk"
include: "rules/linking.smk"
include: "rules/retrieval.smk"
include: "rules/contexts.smk"
include: "rules/reader.smk"
include: "rules/evaluation.smk"
