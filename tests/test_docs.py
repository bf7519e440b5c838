"""The manual's links lead somewhere, and its configs load."""

import re
import runpy
from pathlib import Path

import pytest
import yaml

from anchorqa.config.checks import idle_settings
from anchorqa.config.layers import Layer
from anchorqa.config.load import load

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_has_its_target(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


@pytest.mark.parametrize("name", ["configuration", "comparing", "readers", "how-to/measure-retrieval"])
def test_a_pages_configs_load_without_a_warning(name):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / f"docs/{name}.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        layers = [Layer.read(ROOT / "config.yaml"), Layer(name, yaml.safe_load(example))]
        assert list(idle_settings(layers, load(layers))) == []


def test_the_readme_has_the_table_of_the_kept_answers():
    table = runpy.run_path(str(ROOT / "benchmarks/figures.py"))["table"]()
    assert table.count("\n") >= 2 and table in (ROOT / "README.md").read_text()
