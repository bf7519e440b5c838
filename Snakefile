from pathlib import Path

from snakemake.utils import min_version

from anchorqa import paths
from anchorqa.paths import log_of
from anchorqa.plan.job import Untracked, by_input, code, growing, no_settings, reusable, stage
from anchorqa.plan.start import start
from anchorqa.plan.steps import StepRule, content_of_own
from anchorqa.runtime.kind import as_json as settings
from anchorqa.runtime.settings import NAME

min_version("9.27")
HOME = Path(str(workflow.current_basedir)).absolute()
plan = start(workflow, config, HOME)
cfg = plan.config
sources = plan.sources


wildcard_constraints:
    **dict.fromkeys(["corpus", "dataset", "evidence", "name"], NAME),
    **dict.fromkeys(["encoder", "model", "predictor", "reranking", "training"], "[^/]+"),
    depth=r"\d+",
    dev="(dev/)?",
    shard=r"(\.\d+of\d+)?",
    split="train|dev|test",
    wiki=rf"{NAME}(\.heldout)?",


# An importing workflow may call this. `start` has already arranged what is checked before the jobs.
onstart:
    pass


include: "rules/sources.smk"
include: "rules/questions.smk"
include: "rules/wikipedia.smk"
include: "rules/entities.smk"
include: "rules/linking.smk"
include: "rules/corpora.smk"
include: "rules/retrieval.smk"
include: "rules/neural.smk"
include: "rules/contexts.smk"
include: "rules/reader.smk"
include: "rules/evaluation.smk"
include: "rules/report.smk"
include: "rules/shards.smk"


# All rules run in the environment of Snakemake itself.
for each_rule in workflow.rules:
    each_rule.conda_env = str(HOME / "envs" / "anchorqa.yaml")
