"""Turns the names of runs into Snakemake's targets, and prints what came of them."""

import re
from collections.abc import Sequence
from pathlib import Path

from anchorqa import paths
from anchorqa.commands.show import show_run, show_table
from anchorqa.commands.staleness import why_stale
from anchorqa.commands.terminal import say
from anchorqa.comparisons.side_by_side import side_by_side
from anchorqa.config.closed_book import SUFFIX
from anchorqa.config.schema import Config
from anchorqa.config.trials import trial_name
from anchorqa.evaluation import recall
from anchorqa.evaluation.compare import Result
from anchorqa.runtime.errors import UserError, suggest, visible
from anchorqa.runtime.files import read_json
from anchorqa.runtime.settings import NAME

RULES = ("paper", "java", "spacy_model", "pandoc")  # that Snakemake takes by name
# The targets of an entry of each section. An ablation is always on dev.
_TARGETS = {
    "ensembles": [paths.ensemble(), paths.answers(), paths.report()],
    "sweeps": [paths.table("sweep")],
    "ablations": [paths.table("ablation", "dev/{name}")],
    "experiments": [paths.table("table1")],
}
_RUN = rf"(?P<dev>(?:dev/)?)(?P<name>{NAME})"
_OF_AN_ENSEMBLE = re.compile(rf"results/(?:ensemble|answers|report)/{_RUN}\.\w+")
_OF_A_SWEEP = re.compile(rf"results/tables/{_RUN}/sweep\.\w+")


def is_name(word: str) -> bool:
    return word not in RULES and bool(re.fullmatch(_RUN, word))


def targets_of(word: str, config: Config) -> list[str]:
    """`word` is NAME or dev/NAME."""
    dev, _, name = word.rpartition("/")
    for section, patterns in _TARGETS.items():
        if name in getattr(config, section):
            return [pattern.format(dev=dev and "dev/", name=name) for pattern in patterns]
    if name in config.datasets or name in config.readers:
        dataset, reader = (name, "default_reading") if name in config.datasets else ("DATASET", name)
        entry = f"ensembles: {{{name}: {{dataset: {dataset}, members: [{{reader: {reader}}}]}}}}"
        raise UserError(f"'{name}' is no run yet. To make it one, add this to the config:\n  {entry}")
    names = [known for section in _TARGETS for known in getattr(config, section)]
    raise UserError(f"the config has no run '{name}'. {suggest(name, names)} Is a --configfile missing?")


def as_trial(target: str, limit: int) -> str:
    if not (match := _OF_AN_ENSEMBLE.fullmatch(target) or _OF_A_SWEEP.fullmatch(target)):
        raise UserError(f"--limit is for ensembles and sweeps, and {target} is neither. Leave it out.")
    return target[: match.start("name")] + trial_name(match["name"], limit) + target[match.end("name") :]


def reports_of_baselines(targets: Sequence[str], directory: Path) -> list[str]:
    """The reports of the up-to-date ensembles whose closed-book baselines are among `targets`."""
    results = directory / "results"
    reports = set()
    for baseline in ensembles_among(targets):
        name = re.sub(rf"{SUFFIX}(?=(-first\d+)?$)", "", baseline)
        is_made = all((directory / file).is_file() for file in (paths.report(name), paths.ensemble(name)))
        if name != baseline and is_made and not why_stale(results, name):
            reports.add(paths.report(name))
    return sorted(reports)


def ensembles_among(targets: Sequence[str]) -> list[str]:
    matches = filter(None, map(_OF_AN_ENSEMBLE.fullmatch, targets))
    return list(dict.fromkeys(match["dev"] + match["name"] for match in matches))


def show_results(targets: Sequence[str], directory: Path) -> None:
    names = ensembles_among(targets)
    results = directory / "results"
    summaries = {
        name: path for name in names if (path := paths.within(results, paths.ensemble(name))).is_file()
    }
    if len(summaries) > 1 and all(read_json(path)["accuracy"] is not None for path in summaries.values()):
        runs = {name: Result.read(path) for name, path in summaries.items()}
        show_table(side_by_side(runs, by_group=False), "terminal")
        say(f"For more, with each run's files: anchorqa show {next(iter(summaries))}")
    else:
        for name, path in summaries.items():
            show_run(path, results, name)
    for path in (directory / target for target in targets if not _OF_AN_ENSEMBLE.fullmatch(target)):
        if path.is_relative_to(results / "tables") and (table := path.with_suffix(".md")).is_file():
            print(visible(table.read_text(encoding="utf-8")), end="")
            say(f"Its files: {', '.join(map(str, sorted(table.parent.glob(f'{table.stem}.*'))))}")
        elif path.exists():
            if path.is_relative_to(results / "recall"):
                say(recall.described(path))
            say(f"Up to date: {path}")
