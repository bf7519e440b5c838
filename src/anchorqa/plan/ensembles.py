"""The members of each ensemble, and the inputs and settings of the rule that scores it."""

from dataclasses import dataclass
from typing import Any

from anchorqa.config.base import Source
from anchorqa.config.readers import Member, Reader
from anchorqa.config.schema import Config
from anchorqa.plan.evidence import Contexts
from anchorqa.plan.job import lookup, refuse, settings
from anchorqa.plan.readers import Readers, Run, seeds_of
from anchorqa.plan.recipes import Recipes
from anchorqa.plan.sources import Sources


@dataclass(frozen=True)
class Voter:
    """A member with one seed. BM25 has no run."""

    name: str
    reader: Reader
    weight: float
    run: Run | None


class Ensembles:
    def __init__(self, config: Config, sources: Sources, contexts: Contexts, readers: Readers):
        self.config, self.sources, self.contexts, self.readers = config, sources, contexts, readers
        self._recipes = Recipes(sources, contexts, readers)
        self._voters = {
            name: self.voters(entry.members, entry.dataset) for name, entry in config.ensembles.items()
        }

    def voters(self, members: list[Member], dataset: str) -> list[Voter]:
        taken: dict[str, int] = {}
        return [
            Voter(
                member.reader,
                one,
                member.weight,
                None if one.kind == "bm25" else self.readers.run(one, dataset),
            )
            for member in members
            for one in seeds_of(member, self.config.readers[member.reader], taken)
        ]

    def members(self, name: str) -> list[Voter]:
        return lookup(self._voters, name, "ensembles")

    def split(self, dataset: str, dev: str) -> str:
        """Test where there is one, unless the target lies under dev/."""
        return "dev" if dev or not self.config.datasets[dataset].test else "test"

    def inputs(self, name: str, dev: str) -> dict[str, Any]:
        voters, dataset = self.members(name), self.config.ensembles[name].dataset
        split = self.split(dataset, dev)
        fit_on = self.calibration(name, split)[1]
        return {
            "fit_on": [fit_on["questions"], *fit_on["predictions"]] if fit_on else [],
            "questions": f"results/questions/{dataset}/{split}.parquet",
            "predictions": [self.predictions(voter, dataset, split) for voter in voters],
            "checkpoints": sorted({voter.run.checkpoint for voter in voters if voter.run}),
            "baseline": self.baseline(voters, dataset, split) or [],
            "checksums": self.sources.records(*self._sources(voters, dataset, split, fit_on)),
        }

    def settings(self, name: str, dev: str) -> str:
        voters, entry = self.members(name), self.config.ensembles[name]
        split = self.split(entry.dataset, dev)
        calibration, fit_on = self.calibration(name, split)
        return settings(
            calibration=calibration,
            fit_on=fit_on,
            recipe=self._recipes.recipe(
                [(voter.reader, voter.run) for voter in voters], entry.dataset, split
            ),
            name=name,
            dataset=entry.dataset,
            split=split,
            corpora=self.corpora(voters, entry.dataset),
            wiki=", ".join(self.wikis(voters, entry.dataset)) or None,
            include_collapsed=entry.collapsed == "include",
            members=[self.describe(voter, entry.dataset, split) for voter in voters],
        )

    def calibration(self, name: str, split: str) -> tuple[str, dict[str, Any] | None]:
        """How the members are put on one scale, and the dev set to fit on. That is never simply `split`."""
        entry, voters = self.config.ensembles[name], self.members(name)
        if entry.borrow:
            lender = self.config.ensembles[entry.borrow]
            if _identities(self.members(entry.borrow)) != _identities(voters):
                refuse(
                    f"ensembles.{name}.borrow: {entry.borrow} has other members. Give both the same, in the "
                    f"same order, and give a reader that trains its 'train_on'."
                )
            if lender.dataset != entry.dataset:
                if not self.config.datasets[lender.dataset].dev:
                    refuse(
                        f"ensembles.{name}.borrow: {entry.borrow} answers {lender.dataset}, which has no dev "
                        f"set to fit on. Borrow from another, or remove the key."
                    )
                return "borrowed", self._fitting_set(entry.borrow)
        elif not (_mixes_scales(voters) if entry.calibrate == "auto" else entry.calibrate):
            return "none", None
        if not {"dev", "test"} <= self.config.datasets[entry.dataset].splits.keys():
            return "standardised", None
        return "fitted" if split == "test" else "cross-validated", self._fitting_set(name)

    def _fitting_set(self, name: str) -> dict[str, Any]:
        dataset = self.config.ensembles[name].dataset
        return {
            "dataset": dataset,
            "questions": f"results/questions/{dataset}/dev.parquet",
            "predictions": [self.predictions(voter, dataset, "dev") for voter in self.members(name)],
        }

    def describe(self, voter: Voter, dataset: str, split: str) -> dict[str, Any]:
        run = voter.run
        return {
            "reader": voter.name,
            "weight": voter.weight,
            "predictions": self.predictions(voter, dataset, split),
            "checkpoint": run and run.checkpoint,
            "seed": run and voter.reader.seed,
            "order": None if voter.reader.prompt else run and voter.reader.order,
            "trained_on": run.trained_on if run else [],
        }

    def predictions(self, voter: Voter, dataset: str, split: str) -> str:
        if voter.run:
            return voter.run.predictions(dataset, split)
        advice = f"Set datasets.{dataset}.corpora."
        return self.baseline([voter], dataset, split) or refuse(
            f"{voter.name} is BM25, and has no corpus. {advice}"
        )

    def baseline(self, voters: list[Voter], dataset: str, split: str) -> str | None:
        """BM25 alone, on all the corpora that these members search."""
        corpora = "+".join(self.corpora(voters, dataset))
        return f"results/predictions/bm25/{corpora}/{dataset}/{split}.parquet" if corpora else None

    def corpora(self, voters: list[Voter], dataset: str) -> list[str]:
        return sorted(
            {name for voter in voters for name in self.contexts.corpora(voter.reader.evidence, dataset)}
        )

    def wikis(self, voters: list[Voter], dataset: str) -> list[str]:
        wikis = (self.contexts.wiki(voter.reader.evidence, dataset) for voter in voters if voter.run)
        return sorted(set(filter(None, wikis)))

    def _sources(
        self, voters: list[Voter], dataset: str, split: str, fit_on: dict[str, Any] | None
    ) -> list[Source]:
        """The files behind the score: its questions, the sets trained and fitted on, corpora and dumps."""
        config = self.config
        trained = {name for voter in voters if voter.run for name in voter.run.trained_on}
        found = [
            config.datasets[dataset].splits.get(split),
            config.datasets[fit_on["dataset"]].dev if fit_on else None,
            *(config.datasets[name].train for name in trained),
        ]
        found += [file for name in self.corpora(voters, dataset) for file in config.corpora[name].files]
        wikis = [
            *self.wikis(voters, dataset),
            *(config.corpora[name].wiki for name in self.corpora(voters, dataset)),
        ]
        found += [file for name in wikis if name for file in config.wikis[name].dump]
        distinct = {source.location: source for source in found if source}
        return [distinct[location] for location in sorted(distinct)]


def _identities(voters: list[Voter]) -> list[str]:
    return [voter.run.name if voter.run else voter.name for voter in voters]


def _mixes_scales(voters: list[Voter]) -> bool:
    """Trained heads give logits that compare, as in the paper. Any other member has a scale of its own."""
    return len({"logits" if voter.reader.kind in ("encoder", "gpt") else voter.name for voter in voters}) > 1
