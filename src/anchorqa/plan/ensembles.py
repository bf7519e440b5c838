"""The inputs and settings of the rules that score an ensemble and show it."""

import re
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any

from anchorqa import paths
from anchorqa.config.closed_book import SUFFIX
from anchorqa.config.trials import whole_name
from anchorqa.evaluation.recipe import Recipe
from anchorqa.plan.fitting import fit_of
from anchorqa.plan.job import code, lookup
from anchorqa.plan.members import Voter, describe, readers_of, trained_on, voters_of
from anchorqa.plan.models import checked_model
from anchorqa.plan.readers import Predictor, Readers
from anchorqa.plan.retrieval import BM25
from anchorqa.plan.sources import JAVA
from anchorqa.questions.schema import Question
from anchorqa.reader.score import check_all_have_options
from anchorqa.reader.verification.settings import VerifierStep
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import Values, as_json
from anchorqa.runtime.settings import SourceFile

QUICKLY_READ = 1e6  # bytes of a file of questions


class Ensembles:
    """`dev` is a wildcard: "dev/" for a target that must not read test, and else empty."""

    def __init__(self, readers: Readers):
        self.readers = readers
        self.contexts = readers.contexts
        self.sources = readers.steps.sources
        self.config = readers.config
        self._voters = {
            name: voters_of(readers, entry.members, entry.dataset)
            for name, entry in self.config.ensembles.items()
        }

    def voters(self, name: str) -> list[Voter]:
        return lookup(self._voters, name, "ensembles")

    def dataset(self, name: str) -> str:
        return lookup(self.config.ensembles, name, "ensembles").dataset

    def split(self, name: str, dev: str) -> str:
        """Test where there is one, unless the target lies under dev/."""
        has_test = self.config.datasets[self.dataset(name)].test
        return self.config.ensembles[name].split or ("test" if has_test and not dev else "dev")

    def answered(self, name: str, dev: str) -> str:
        """The table of the questions that the ensemble answers."""
        dataset = self.dataset(name)
        return paths.questions(dataset, self.split(name, dev))

    def recipe(self, name: str, dev: str) -> Recipe:
        dataset = self.dataset(name)
        split = self.split(name, dev)
        members = [self.readers.step(voter.predictor, dataset, split) for voter in self.voters(name)]
        scorers = [scorer for member in members for scorer in (member.first, member) if scorer]
        names = dict.fromkeys(scorer.evidence for scorer in scorers if scorer.evidence)
        evidence = {name: self.contexts.recipe(name, dataset, split) for name in names}
        links = any(entry.linker for entry in evidence.values())
        highlights = any(scorer.form and scorer.form.highlight for scorer in scorers)
        return Recipe(
            questions=paths.questions(dataset, split),
            java=f"{JAVA}/home",
            spacy_model=self.sources.spacy_model() if links or highlights else None,
            evidence=evidence,
            members=members,
            verifier=VerifierStep.of(self.config.verifier) if self.config.verifier else None,
        )

    def inputs(self, name: str, dev: str) -> dict[str, Any]:
        voters = self.voters(name)
        dataset = self.dataset(name)
        split = self.split(name, dev)
        fit = fit_of(self.config, self.voters, name, split)
        splits = [(dataset, split), *((fit.dataset, fitted) for fitted in fit.splits)]
        tables = [*splits, *((trained, "train") for trained in trained_on(voters))]
        files = self.recipe(name, dev).files()
        corpora = self.corpora(voters, dataset)
        return {
            "questions": paths.questions(dataset, split),
            "tables": sorted(
                {*(paths.questions(*table) for table in tables), *map(paths.sentences, corpora)}
            ),
            "predictions": [file for answered in splits for file in self._predictions(voters, *answered)],
            "recipe": files,
            "baseline": self.baseline(voters, dataset, split) or [],
            "checksums": self.sources.records(
                *self._sources(tables, corpora, self.wikis(voters, dataset), files)
            ),
        }

    def report_inputs(self, name: str, dev: str) -> list[str]:
        """What the report may open beside the ensemble's own files."""
        voters = self.voters(name)
        dataset = self.dataset(name)
        checkpoints = (it for voter in voters for it in self.readers.trainings.chain(voter.predictor.model))
        predictions = self._predictions(voters, dataset, self.split(name, dev))
        return sorted({*self.recipe(name, dev).files(), *predictions, *checkpoints})

    def verifier_models(self, name: str, dev: str) -> list[str]:
        """They are not fetched for a run that can have nothing to cite."""
        if not self.config.verifier:
            return []
        if not any(map(self.readers.has_text, readers_of(self.voters(name)))):
            questions = self._questions_if_quickly_read(name, dev)
            if questions is not None and not any(row["passage"] for row in questions):
                return []
        return list(map(checked_model, VerifierStep.of(self.config.verifier).models))

    def verifying_readers(self, name: str) -> list[Predictor]:
        """Those of which the verifier may ask one."""
        is_asked = self.config.verifier and self.config.verifier.ask_reader
        prompts = ((it.predictor, getattr(it.predictor.reader, "prompt", None)) for it in self.voters(name))
        return [predictor for predictor, prompt in prompts if is_asked and prompt and prompt.chat]

    def answers_code(self, name: str) -> str:
        modules = {module for it in self.verifying_readers(name) for module in it.reader.modules()}
        return code("report.answers", *sorted(modules))

    def check_readers_can_write(self, name: str, dev: str) -> None:
        for voter in self.voters(name):
            if not voter.predictor.reader.can_write:
                return check_all_have_options(
                    voter.predictor.entry, self._questions_if_quickly_read(name, dev) or []
                )

    def _questions_if_quickly_read(self, name: str, dev: str) -> list[Question] | None:
        dataset = self.config.datasets[self.dataset(name)]
        source = dataset.splits[self.split(name, dev)]
        if not (file := self.sources.path(source)).is_file() or file.stat().st_size > QUICKLY_READ:
            return None
        from anchorqa.questions.read import read_questions  # most runs need not wait for the import

        with suppress(UserError):  # its job will say why
            return read_questions(file, source.member, dataset.columns)
        return []

    def report_settings(self, name: str, dev: str) -> str:
        return as_json(name=dev + name, has_dev=bool(self.config.datasets[self.dataset(name)].dev))

    def closed_book_answers(self, name: str, dev: str, targets: Container[str]) -> list[str]:
        """An input of the report if they are asked for or up to date, so that no report starts that run."""
        whole = whole_name(self.config, name)
        if (closed := whole + SUFFIX + name.removeprefix(whole)) not in self._voters:
            return []
        table = paths.ensemble(dev + closed, ".parquet")
        files = (table, *(path(dev + closed) for path in (paths.ensemble, paths.answers, paths.report)))
        is_asked_for = any(file in targets for file in files)
        return [table] if is_asked_for or (Path(table).exists() and self._is_current(closed, dev)) else []

    def _is_current(self, name: str, dev: str) -> bool:
        from anchorqa.answering.finished import Finished  # most runs need not wait for the import

        dataset = self.dataset(name)
        predictions = self._predictions(self._voters[name], dataset, self.split(name, dev))
        with suppress(UserError):
            run = Finished.load("results", dev + name)
            return [it.predictions for it in run.summary.members] == predictions and not run.changed_file()
        return False

    def settings(self, name: str, dev: str) -> str:
        voters = self.voters(name)
        dataset = self.dataset(name)
        split = self.split(name, dev)
        fit = fit_of(self.config, self.voters, name, split)
        sets: list[Values] = [
            {
                "dataset": fit.dataset,
                "questions": paths.questions(fit.dataset, fitted),
                "predictions": list(self._predictions(voters, fit.dataset, fitted)),
            }
            for fitted in fit.splits
        ]
        return as_json(
            name=name,
            dataset=dataset,
            split=split,
            calibration=fit.method,
            fit_on=sets[0] if sets else None,
            logit=fit.logit and {"penalty": fit.logit.penalty, "sets": sets},
            recipe=self.recipe(name, dev),
            corpora=self.corpora(voters, dataset),
            corpus_folders=self._folders(self.corpora(voters, dataset)),
            wiki=", ".join(self.wikis(voters, dataset)) or None,
            include_collapsed=self.config.ensembles[name].collapsed == "include",
            members=[describe(self.readers, voter, dataset, split) for voter in voters],
        )

    def _folders(self, corpora: list[str]) -> dict[str, str]:
        """Of those that `anchorqa answer` named."""
        return {
            name: ", ".join(Path(file.location).name for file in self.config.corpora[name].files)
            for name in corpora
            if re.search(r"-[0-9a-f]{8}$", name)
        }

    def overlap(self, name: str) -> dict[str, list[str]]:
        """The corpora and the training sets that might hold the ensemble's questions."""
        voters = self.voters(name)
        return {"corpora": self.corpora(voters, self.dataset(name)), "training_sets": trained_on(voters)}

    def baseline(self, voters: list[Voter], dataset: str, split: str) -> str | None:
        """BM25 alone, on all the corpora that these voters search by BM25."""
        corpora = {
            search.corpus
            for reader in (voter.predictor.reader for voter in voters)
            if reader.reads != "questions"
            for search in self.contexts.retrieval.searches(self.contexts.entry(reader.evidence), dataset)
            if search.has_corpus and (reader.reads == "hits" or search.retriever.needs_java)
        }
        return self.readers.by_hits(BM25.kind, sorted(corpora), dataset, split) if corpora else None

    def corpora(self, voters: list[Voter], dataset: str) -> list[str]:
        evidence = (reader.evidence for reader in readers_of(voters) if reader.reads != "questions")
        return sorted({corpus for name in evidence for corpus in self.contexts.corpora(name, dataset)})

    def wikis(self, voters: list[Voter], dataset: str) -> list[str]:
        evidence = (reader.evidence for reader in readers_of(voters) if reader.reads == "contexts")
        return sorted({wiki for name in evidence if (wiki := self.contexts.wiki(name, dataset))})

    def _predictions(self, voters: list[Voter], dataset: str, split: str) -> list[str]:
        return [self.readers.predictions(voter.predictor, dataset, split) for voter in voters]

    def _sources(
        self, tables: list[tuple[str, str]], corpora: list[str], wikis: list[str], step_files: list[str]
    ) -> list[SourceFile]:
        """The files behind a score: those of its questions, its corpora, its wikis and its steps."""
        entries = [self.config.corpora[name] for name in corpora]
        all_wikis = [*wikis, *(corpus.wiki for corpus in entries if corpus.wiki)]
        files = [
            *(self.config.datasets[dataset].splits.get(split) for dataset, split in tables),
            *(file for corpus in entries for file in corpus.files),
            *(file for wiki in all_wikis for file in self.config.wikis[wiki].dump),
            *self.readers.steps.sources_among(step_files),
        ]
        distinct = {source.location: source for source in files if source}
        return [distinct[location] for location in sorted(distinct)]
