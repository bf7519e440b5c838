from pathlib import Path

from snakemake.utils import min_version

from anchorqa.config.base import NAME
from anchorqa.plan.job import Untracked, code, lookup, no_settings, settings, stage
from anchorqa.plan.sources import Sources
from anchorqa.plan.start import start
from anchorqa.plan.wikis import wiki_named

min_version("9.27")

HOME = Path(str(workflow.current_basedir)).absolute()
ENV = str(HOME / "envs" / "anchorqa.yaml")
cfg = start(workflow, config, HOME)
sources = Sources(cfg, HOME)


wildcard_constraints:
    corpus=NAME,
    dataset=NAME,
    evidence=NAME,
    name=NAME,
    split="train|dev|test",
    wiki=rf"{NAME}(\.heldout)?",


include: "rules/sources.smk"
include: "rules/questions.smk"
include: "rules/wikipedia.smk"
include: "rules/entities.smk"
include: "rules/linking.smk"
include: "rules/retrieval.smk"
include: "rules/contexts.smk"
