"""The source that shows each option the sentences that were retrieved for it."""

from collections.abc import Iterator, Sequence
from typing import Literal

from anchorqa.contexts.gather import Findings, Text
from anchorqa.contexts.kinds import SourceKind


class RetrievedSentences:
    def gather(self, batch: Sequence[Findings]) -> Iterator[list[list[Text]]]:
        for findings in batch:
            yield [
                [{"source": corpus, "text": text} for corpus, text in ranking]
                for ranking in findings.rankings
            ]


class Sentences(SourceKind):
    kind: Literal["sentences"] = "sentences"

    passages = "sentence"

    @staticmethod
    def worker() -> type:
        return RetrievedSentences
