"""The members of a finished ensemble, loaded and ready to score."""

from collections.abc import Sequence

import numpy as np

from anchorqa.answering.evidence import Gatherer
from anchorqa.answering.finished import Finished, Record
from anchorqa.evaluation.calibration import Calibration, combine
from anchorqa.evaluation.scoring import Scores
from anchorqa.retrieval import bm25
from anchorqa.runtime.hardware import Hardware
from anchorqa.runtime.stage import build
from anchorqa.runtime.tables import Row


def vote(summary: Record, scores: dict[int, Scores]) -> Scores:
    """The ensemble's logits, from the scores of the members with the given numbers."""
    members = [summary["members"][number] for number in scores]
    calibration = Calibration(
        *([member[key] for member in members] for key in ("temperature", "voting_weight"))
    )
    return combine(summary["calibration"], list(scores.values()), calibration)


def voters(run: Finished) -> dict[int, Record]:
    """The members whose vote counts, by number."""
    return {number: member for number, member in enumerate(run.members) if member["voting_weight"] > 0}


class LoadedMember:
    def __init__(self, member: Record, gatherer: Gatherer):
        self.member, self.gatherer = member, gatherer
        if member["evidence"]:
            from anchorqa.reader.predict import Predictor, Settings

            settings, folder = build(Settings, member["settings"]), gatherer.run.path(member["checkpoint"])
            self.predictor = Predictor(settings, folder, Hardware(), gatherer.threads)

    def score(self, rows: Sequence[Row]) -> Scores:
        """`rows` are contexts. BM25 needs only their questions."""
        if not self.member["evidence"]:
            searches = self.member["searches"]
            hits = [iter(self.gatherer.hits(search, rows, {})) for search in searches]
            found = bm25.predict(rows, hits, self.gatherer.engine(searches[0]).lucene)
        elif self.member["settings"]["form"]["highlight"]:
            from anchorqa.strategies.highlight import highlighted

            found = self.predictor.predict(highlighted(self.gatherer.nlp, list(rows)))
        else:
            found = self.predictor.predict(rows)
        return [np.array(row["scores"], dtype=float) for row in found]
