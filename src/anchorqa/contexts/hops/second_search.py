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
        "start_weights": {"bias": -4.8, "hit": 3, "title": 3.2, "question_cosine": 3, "option": 1},
        "hop_weights": {
            "bias": -9,
            "question_cosine": 5,
            "depth": -1,
            "hit": 0.6,
            "title": 2,
            "option": 2.3,
            "source_cosine": 1.2,
            "rank": 1.9,
            "score": 2.7,
            "first_sentence": 1.3,
        },
    }

    @staticmethod
    def worker() -> type:
        return SearchFollower
