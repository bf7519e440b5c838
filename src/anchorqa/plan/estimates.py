"""About how long each job takes on one core, and how much disk its outputs need.

The rates were read from the logs of runs on an AMD EPYC (Zen 3). docs/benchmarks.md checks them.
"""

import json
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from anchorqa.contexts.settings import Evidence
from anchorqa.plan.amounts import Amounts, model_size
from anchorqa.plan.internals import Job
from anchorqa.plan.steps import StepJob
from anchorqa.plan.whole import Plan
from anchorqa.runtime.hardware import count_gpus
from anchorqa.runtime.kind import SENTENCE_TOKENS, Kind, Load
from anchorqa.runtime.settings import Pretrained

SENTENCE_BYTES = 110
ABSTRACT_TOKENS = 150
START = 1.5  # seconds until a job does its work
START_WITH_A_MODEL = 7
DOWNLOAD_RATE = 10e6  # bytes a second

# For each megabyte of a dump's or a corpus's text: seconds, and megabytes on disk.
_BY_TEXT = {
    "parse": (0.09, 0.4),
    "articles": (0.02, 0.35),
    "anchors": (0.01, 0.02),
    "names": (0.02, 0.01),
    "skipgram": (0.44, 0.2),
    "ntee": (0.02, 0.2),
    "graph": (0.02, 0.02),
    "line": (0.04, 0.02),
    "corpus": (0.1, 0.5),
    "wiki_corpus": (0.05, 0.5),
    "index": (0.36, 0.9),
    "embed": (0, 14),
    "dense_index": (0.1, 14),
}
# What is fetched from conda-forge, and its bytes.
_PACKAGES = {
    "java": ("Java", 180e6),
    "spacy_model": ("spaCy's English model", 15e6),
    "pandoc": ("pandoc", 25e6),
}


class Estimate(NamedTuple):
    start: float = START  # seconds that more cores do not shorten
    work: float = 0  # seconds of one core
    disk: float = 0


class Download(NamedTuple):
    name: str
    size: float | None


class Estimates:
    def __init__(self, plan: Plan):
        self.plan = plan
        self.amounts = Amounts(plan.sources)

    def download(self, job: Job) -> Download | None:
        rule = job.rule.name
        if rule == "download":
            source = self.plan.sources.named(job.wildcards.source)
            return Download(source.location, self.amounts.size(source))
        if rule == "model":
            model = json.loads(job.params.settings)
            return Download(model["model"], model_size(**model).size)
        if rule in _PACKAGES and not (rule == "java" and self.plan.config.java_home):
            return Download(*_PACKAGES[rule])
        return None

    def of(self, job: Job) -> Estimate:
        if download := self.download(job):
            return Estimate(START + (download.size or 0) / DOWNLOAD_RATE, 0, download.size or 0)
        if job.rule.name in _BY_TEXT:
            return self._by_text(job)
        if job.rule.name == "train":
            return self._training(job.wildcards.training)
        if isinstance(steps := job.params.get("steps"), StepJob):
            return self._steps(job, steps)
        return Estimate(
            START_WITH_A_MODEL if job.rule.name in ("mentions", "highlight", "answers") else START
        )

    def _by_text(self, job: Job) -> Estimate:
        seconds, disk = _BY_TEXT[job.rule.name]
        if wiki := job.wildcards.get("wiki"):
            text = self.amounts.dump(wiki) / int(job.wildcards.get("shards", 1))
            # The rates are those of the default wiki's settings.
            efforts = {
                "skipgram": self.plan.wikis.skipgram_minutes(wiki) / 34,
                "line": self.plan.wikis.line_minutes(wiki) / 210,
            }
            return Estimate(2, seconds * efforts.get(job.rule.name, 1) * text / 1e6, disk * text)
        text = self.amounts.corpus(job.wildcards.corpus) / _shards(job)
        if job.rule.name == "embed":
            encoder = self.plan.retrieval.encoder(job.wildcards.encoder)
            return Estimate(
                START_WITH_A_MODEL, _seconds(encoder, text / SENTENCE_BYTES * SENTENCE_TOKENS), disk * text
            )
        return Estimate(2.5, seconds * text / 1e6, disk * text)

    def _steps(self, job: Job, steps: StepJob) -> Estimate:
        # A sweep's wildcards name no split, but its contexts do.
        table = Path(job.input.contexts[0]) if "split" not in job.wildcards.keys() else None  # noqa: SIM118
        split = (table.parent.name, table.stem) if table else (job.wildcards.dataset, job.wildcards.split)
        count, load = self.amounts.questions(*split)
        count /= _shards(job)
        if job.wildcards.get("corpus") in self.plan.config.corpora:
            load = load._replace(corpus_megabytes=self.amounts.corpus(job.wildcards.corpus) / 1e6)
        work = 0.0
        for kind, evidence in zip_longest(steps.kinds, steps.evidence):
            cost = kind.cost(_with_evidence(load, evidence, searches=len(job.input.get("hits", []))))
            work += count * (cost.seconds + _seconds(kind, cost.tokens))
        has_model = any(kind.model_folder for kind in steps.kinds)
        return Estimate(START_WITH_A_MODEL if has_model else 3, work, 3000 * count)

    def _training(self, name: str) -> Estimate:
        training = self.plan.readers.trainings.named(name)
        reader = training.reader
        evidence = self.plan.config.evidence.get(training.evidence or "")

        def tokens(table: str, most: int | None) -> float:
            count, load = self.amounts.questions(Path(table).parent.name, Path(table).stem)
            return min(count, most or count) * reader.cost(_with_evidence(load, evidence)).tokens

        passes = 2 if reader.form.lora else 3  # the backward pass costs one or two forward passes
        in_an_epoch = passes * sum(tokens(table, reader.max_questions) for table in training.train)
        in_an_epoch += sum(tokens(table, reader.max_dev_questions) for table in training.dev)
        size = model_size(reader.model, reader.revision).size
        return Estimate(START_WITH_A_MODEL, _seconds(reader, in_an_epoch * reader.epochs), size or 0)


def _with_evidence(load: Load, evidence: Evidence | None, searches: int = 0) -> Load:
    """With `searches`, it is their hits that are read, of which about half come up for another option too."""
    if not evidence:
        return load
    for_one: float = evidence.k * SENTENCE_TOKENS + ABSTRACT_TOKENS * evidence.has_abstracts
    for_all = for_one * load.options * (searches / 2 or 1)
    if evidence.pool and not searches:
        for_one = for_all = min(for_all, evidence.pool.sentences * SENTENCE_TOKENS)
    return load._replace(evidence_tokens=for_one, all_evidence_tokens=for_all)


def _seconds(kind: Kind, tokens: float) -> float:
    """For a kind's model to read so many tokens. A GPU is counted as one very fast core."""
    if not tokens or not isinstance(kind, Pretrained):
        return 0
    cpu = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    has_bf16 = "bf16" in cpu and getattr(kind, "precision", "fp32") != "fp32"
    flops = 2e13 if count_gpus() else 250e9 if has_bf16 else 100e9 if "avx512" in cpu else 70e9
    weights = model_size(kind.model, kind.revision).weights
    # The small matrices of a small model keep a core only half as busy.
    return 2 * weights * tokens / flops * (2 if weights < 50e6 else 1)


def _shards(job: Job) -> int:
    return int(job.wildcards.get("shard", "").partition("of")[2] or 1)
