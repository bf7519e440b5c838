"""Writes an ensemble's report: one HTML file that needs no network and no server."""

from dataclasses import dataclass
from pathlib import Path

import jinja2

from anchorqa import paths
from anchorqa.answering.finished import Finished, Member
from anchorqa.answering.stored import Stored
from anchorqa.comparisons.render import NAMES
from anchorqa.evaluation.coverage import CITATIONS, coverage_notes
from anchorqa.evaluation.summary import base_notes, fit_notes, left_out_notes, member_notes, with_folders
from anchorqa.evaluation.training_data import models_behind
from anchorqa.report import charts, figures
from anchorqa.report.browser import browser_data
from anchorqa.report.entity_map import HEIGHT, WIDTH, entity_map
from anchorqa.report.shown import Shown
from anchorqa.runtime.files import write_text
from anchorqa.runtime.provenance import provenance
from anchorqa.runtime.stage import run
from anchorqa.runtime.tables import read_rows
from anchorqa.runtime.units import as_duration

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    name: str  # NAME or dev/NAME
    has_dev: bool = False  # whether the data set has a dev split, whose report this one may point to


def contents(finished: Finished, logs: Path, has_dev: bool = False, closed_book: Path | None = None) -> Shown:
    stored = Stored(finished)
    summary = finished.summary
    citations = list(read_rows(finished.path(paths.answers(finished.name, ".parquet")), CITATIONS))
    coverage = figures.link_coverage(stored)
    calibration = figures.calibration(stored.answers)
    line = next((it.files["line"] for it in finished.recipe.linkers() if "line" in it.files), None)
    return {
        "name": finished.name,
        "summary": summary,
        "has_dev": has_dev,
        "corpora": with_folders(summary, ", ".join(summary.corpora)),
        "dataset": NAMES.get(summary.dataset, summary.dataset),
        "members": [
            dict(member.result) | {"label": member.label, "answered_by": _answered_by(member)}
            for member in finished.members
        ],
        "training_data": models_behind(summary),
        "question_notes": [
            *base_notes(summary),
            *left_out_notes(summary),
            *coverage_notes(summary, citations, stored.answers),
        ],
        "member_notes": [*fit_notes(summary), *member_notes(summary)],
        "accuracies": figures.accuracies(summary, [member.label for member in finished.members]),
        "agreement": figures.agreement(stored),
        "training": charts.training_curves(finished),
        "calibration": calibration and calibration | {"plot": charts.calibration_plot(calibration)},
        "budgets": figures.budgets(finished),
        "coverage": coverage,
        "points": entity_map(coverage["entities"], finished.path(line)) if coverage and line else [],
        "map_size": (WIDTH, HEIGHT),
        "costs": figures.stage_costs(finished, logs),
        "data": browser_data(stored, summary, citations, closed_book),
        "record": {"format_version": FORMAT_VERSION, "provenance": provenance()},
    }


def _answered_by(member: Member) -> str:
    figure = member.result
    if figure.server:
        return ", ".join(figure.server.models)
    if member.step.evidence:
        return (figure.model or figure.checkpoint or member.step.kind).split("/")[-1]
    return (
        "BM25" if member.step.searches else Path(member.step.files.get("predictions", member.step.kind)).name
    )


def render(templates: Path, values: Shown) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": lambda share: f"{100 * share:.1f}", "duration": as_duration}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html").render(values)


def main(
    settings: Settings,
    results: Path,
    logs: Path,
    templates: Path,
    output: Path,
    closed_book: Path | None = None,
) -> None:
    finished = Finished.load(results, settings.name)
    write_text(output, render(templates, contents(finished, logs, settings.has_dev, closed_book)))


if __name__ == "__main__":
    run(main)
