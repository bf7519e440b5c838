"""What a finished run stored about its questions, as `anchorqa explain` and the report show it."""

from functools import cached_property

import numpy as np

from anchorqa import paths
from anchorqa.answering.finished import Finished, Member
from anchorqa.answering.readings import Case, Reading, Readings, case_of
from anchorqa.contexts.schema import CONTEXTS, Context
from anchorqa.evaluation.schema import ANSWERS
from anchorqa.evaluation.scoring import Scores
from anchorqa.linking.schema import LINKS, LinkRow, by_question
from anchorqa.questions.schema import QUESTIONS, Q
from anchorqa.reader.predictions import PREDICTIONS, Prediction
from anchorqa.reader.tokens.sequences import Encoder
from anchorqa.runtime.errors import UserError, suggest
from anchorqa.runtime.tables import read_rows, read_table


class Stored:
    """All of the run's questions, or `only` the one with that id."""

    def __init__(self, run: Finished, only: str | None = None):
        self.run = run
        self._readings = Readings(run)
        answers = run.path(paths.ensemble(run.name, ".parquet"))
        ids = read_table(answers, ANSWERS, ["id"])["id"].to_pylist()
        if only is not None and only not in ids:
            advice = suggest(only, ids) if len(ids) <= 10 else f"Its ids look like '{ids[0]}'."
            other = "" if run.name.startswith("dev/") else f" For a dev question, name dev/{run.name}."
            raise UserError(f"{run.name} has no question '{only}'. {advice}{other}")
        self._rows = None if only is None else [ids.index(only)]
        asked = read_rows(run.path(run.recipe.questions), QUESTIONS, only=self._rows)
        self.questions = self._current(list(asked), ids if only is None else [only])
        self.answers = list(read_rows(answers, ANSWERS, only=self._rows))

    def member_scores(self, number: int) -> Scores:
        return [np.array(row["member_scores"][number]) for row in self.answers]

    @cached_property
    def candidates(self) -> dict[str, dict[str, list[LinkRow]]]:
        """The rows of each table of links, by question."""
        wanted = {row["id"] for row in self.questions}
        return {
            path: by_question(row for row in read_rows(self.run.path(path), LINKS) if row["id"] in wanted)
            for path in dict.fromkeys(linker.links for linker in self.run.recipe.linkers())
        }

    def links(self, question: str) -> list[LinkRow]:
        """The links that were made in a question, without repeats."""
        rows = (row for table in self.candidates.values() for row in table[question] if row["linked"])
        return list({(row["option"], row["start"], row["title"]): row for row in rows}.values())

    def readers_by_input(self) -> list[list[Member]]:
        """The members that read, grouped where they read the same tokens."""
        alike: dict[str, list[Member]] = {}
        for member in self.run.members:
            step = member.step
            if step.evidence or step.searches:
                model = member.result.model or member.result.reader
                key = (step.evidence, step.settings, step.first_predictions, step.below, model)
                alike.setdefault(str(key), []).append(member)
        return list(alike.values())

    def predictions(self, table: str) -> list[Prediction]:
        return list(read_rows(self.run.path(table), PREDICTIONS, only=self._rows))

    def contexts(self, member: Member) -> list[Context]:
        """The questions with the evidence that the member was given."""
        step = member.step
        rows = read_rows(self.run.path(step.contexts), CONTEXTS, only=self._rows)
        contexts = self._current(list(rows), [row["id"] for row in self.questions])
        if step.searches:  # BM25 keeps its evidence with its scores. That of the first release kept none
            given = [prediction.get("evidence") for prediction in self.predictions(member.result.predictions)]
        elif step.first_predictions:
            pairs = zip(contexts, self.predictions(step.first_predictions), strict=True)
            given = [row.get("evidence") if step.is_asked_after(first) else None for row, first in pairs]
        else:
            return contexts
        return [
            {**row, "evidence": evidence or [[] for _ in row["options"]]}
            for row, evidence in zip(contexts, given, strict=True)
        ]

    def encoder(self, member: Member) -> Encoder:
        return self._readings.encoder(member)

    def readings(self, member: Member) -> list[Reading]:
        """For each question and option, the passages of its document and how much of each the member read."""
        return self._readings.of(member, self.contexts(member))

    def cases(self) -> list[Case]:
        """Each question with its answer, and what the voting members read for that."""
        voting = {member.result.predictions for member in self.run.voters}
        readers = (it[0] for it in self.readers_by_input() if voting & {m.result.predictions for m in it})
        by_reader = [self.readings(member) for member in readers]
        return [
            case_of(question, answer["prediction"], [readings[number] for readings in by_reader])
            for number, (question, answer) in enumerate(zip(self.questions, self.answers, strict=True))
        ]

    def _current(self, rows: list[Q], ids: list[str]) -> list[Q]:
        if [row["id"] for row in rows] != ids:
            raise UserError(f"the questions have changed since {self.run.target} was made. Make it again.")
        return rows
