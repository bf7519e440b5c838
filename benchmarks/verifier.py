"""Compares three ways to label the model-written claims of claims.csv: NLI, the reader, and their cascade.

cd FOLDER && python CHECKOUT/benchmarks/verifier.py [THREADS]
"""

import csv
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from anchorqa.config.load import load_for_run
from anchorqa.questions.question import Draft, check
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.settings import Scoring
from anchorqa.reader.verification.claims import Claim, Label
from anchorqa.reader.verification.settings import VerifierStep
from anchorqa.reader.verification.verifier import Verifier
from anchorqa.runtime.settings import Hardware


def claim_of(row: dict[str, str]) -> Claim:
    question = check(Draft("claims.csv", None, row["question"], [row["option"], "Another"]), 1)
    return Claim(
        question, row["option"], [{"kind": "sentence", "source": "", "text": row["text"], "share": None}]
    )


def report(name: str, label: Callable[[], list[Label]], rows: list[dict[str, str]]) -> None:
    start = time.process_time()
    labels = [it.value for it in label()]
    print(f"\n{name}: {(time.process_time() - start) / len(rows):.2f} CPU seconds a claim")
    print(pd.crosstab([row["label"] for row in rows], [labels], rownames=["true"], colnames=["given"]))


def main(threads: int) -> None:
    config = load_for_run(Path(), [])
    reader, step = config.readers["default_reading"], VerifierStep.of(config.verifier)
    subprocess.run(["anchorqa", "run", reader.model_folder, *step.models], check=True)
    settings = Scoring(form=reader.form, precision=reader.precision)
    scorer = PromptedScorer(settings, Path(reader.model_folder), Hardware(), threads)
    rows = list(csv.DictReader(Path(__file__).with_name("claims.csv").read_text().splitlines()))
    claims = list(map(claim_of, rows))

    def by_reader() -> list[Label]:
        odds = scorer.log_odds_of_yes([it.asking_if_stated(it.passages[0]["text"]) for it in claims])
        return [Label.SUPPORTED if it > 0 else Label.NOT_STATED for it in odds]

    report("The reader alone", by_reader, rows)
    for name, asked in (("NLI with the ranker", None), ("The cascade", scorer)):
        verifier = Verifier(step, asked, threads)
        verifier.load_models()
        report(name, lambda: [it.label for it in verifier.verify(claims)], rows)  # noqa: B023


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2)
