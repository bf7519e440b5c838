"""Fits the temperature of one reader on finished runs, as anchorqa.evaluation.temperatures holds it.

python benchmarks/confidence.py READER RUN...    # in the runs' folder; a RUN is NAME or dev/NAME
"""

import sys

from anchorqa.answering.finished import Finished
from anchorqa.answering.stored import Stored
from anchorqa.evaluation.calibration import fit


def main(reader: str, *runs: str) -> None:
    questions, scores = [], []
    for name in runs:
        stored = Stored(Finished.load("results", name))
        member = next(member for member in stored.run.members if member.result.reader == reader)
        own = stored.member_scores(member.number)
        print(f"{name}: {len(own)} questions, {fit([own], stored.questions, [1]).temperatures[0]:.2f}")
        questions += stored.questions
        scores += own
    print(f"All: {len(scores)} questions, {fit([scores], questions, [1]).temperatures[0]:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
