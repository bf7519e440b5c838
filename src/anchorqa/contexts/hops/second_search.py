"""The follower that searches again with the words of a sentence. It is the control for following links."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from anchorqa.contexts.hops.chains import Follower
from anchorqa.contexts.hops.hop import Hop, Lead
from anchorqa.contexts.hops.kinds import FollowerKind


class SearchFollower(Follower):
    def hops(self, leads: Sequence[Lead]) -> list[list[Hop]]:
        return list(self.search.by_new_words(leads))


class SecondSearch(FollowerKind):
    kind: Literal["search"] = "search"

    fitted: ClassVar = {
        "start_weights": {
            "bias": -5.67,
            "hit": 3.49,
            "option": 1.05,
            "question_cosine": 3.01,
            "title": 3.41,
            "words": 0.0,
        },
        "hop_weights": {
            "bias": -10.05,
            "cue_cosine": 0.0,
            "depth": -0.98,
            "first_sentence": 1.42,
            "hit": 0.86,
            "option": 2.45,
            "question_cosine": 4.98,
            "rank": 2.03,
            "score": 3.03,
            "source_cosine": 0.94,
            "title": 2.4,
            "words": 1.46,
        },
    }

    @staticmethod
    def worker() -> type:
        return SearchFollower
