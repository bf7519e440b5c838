"""The built-in linker alone, also as the spaCy component `anchorqa_linker`."""

import os
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from anchorqa.answering.finished import how_to_make
from anchorqa.config.base import suggest
from anchorqa.config.load import load_for_run
from anchorqa.config.schema import Config
from anchorqa.linking.linker import Link, Linker, Settings, Tables
from anchorqa.linking.phrases import load_parser, passage_of
from anchorqa.plan.linking import built_in_settings
from anchorqa.plan.sources import SPACY_MODEL
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import build

SPANS = "anchorqa"


class LinkerComponent:
    """Puts each link in `doc.spans["anchorqa"]`, with the article's title as its `kb_id_`."""

    def __init__(self, results: Path, wiki: str | None, linker: str, configfiles: Sequence[Path | str]):
        self.results = results.absolute()
        self.config = load_for_run(self.results.parent, configfiles)
        tables = Tables.of_run(self.results, wiki or _only_wiki(self.results))
        self._require(*tables)
        self.linker = Linker(_settings(self.config, linker), tables)

    def __call__(self, doc: Doc) -> Doc:
        if not doc.has_annotation("DEP") and len(doc):
            raise UserError("anchorqa_linker needs a parsed text. Add it after a tagger and a parser.")
        (links,) = self.linker.link([[passage_of(doc)]])
        doc.spans[SPANS] = [
            span
            for link in links
            if link.linked and (span := doc.char_span(link.start, link.end, "ENTITY", link.title))
        ]
        return doc

    def candidates(self, text: str) -> list[Link]:
        """Every candidate in `text`, which is parsed with the run's own spaCy model."""
        model = self.results.parent / Path(self.config.spacy_model or SPACY_MODEL).expanduser()
        if not self.config.spacy_model:
            self._require(model)
        return self.linker.link_texts(load_parser(model), [text])[0]

    def _require(self, *paths: Path) -> None:
        if missing := [path for path in paths if not path.exists()]:
            targets = [os.path.relpath(path, self.results.parent) for path in missing]
            raise UserError(f"{missing[0]} does not exist. {how_to_make(self.results, targets)}")


@Language.factory(
    "anchorqa_linker",
    default_config={"results": "results", "wiki": None, "linker": "default", "configfiles": []},
    assigns=["doc.spans"],
)
def make_linker(
    nlp: Language, name: str, results: str, wiki: str | None, linker: str, configfiles: list[str]
) -> LinkerComponent:
    return LinkerComponent(Path(results), wiki, linker, configfiles)


def _only_wiki(results: Path) -> str:
    wikis = sorted(path.parent.name for path in results.glob("entities/*/line.parquet"))
    wikis = [wiki for wiki in wikis if "." not in wiki]
    if len(wikis) > 1 and "default" not in wikis:
        raise UserError(f"{results} holds several wikis. Choose one: {', '.join(wikis)}.")
    return "default" if "default" in wikis else next(iter(wikis), "sample")


def _settings(config: Config, name: str) -> Settings:
    built_in = {key: linker for key, linker in config.linkers.items() if linker.kind == "built-in"}
    if name not in built_in:
        raise UserError(f"linkers has no built-in linker '{name}'. {suggest(name, built_in)}")
    return build(Settings, built_in_settings(built_in[name]))
