"""Times the default reader on the same questions with options and without, and prints the ratio.

cd FOLDER && python CHECKOUT/benchmarks/short_answers.py    # in the folder that multihop.py made
"""

import argparse
import subprocess
import time
from pathlib import Path

from anchorqa import paths
from anchorqa.config.load import load_for_run
from anchorqa.contexts.schema import CONTEXTS
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.settings import Scoring
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.tables import read_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--limit", type=int, default=40, help="dev questions")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    reader = load_for_run(Path(), []).readers["default_reading"]
    tables = [paths.contexts(reader.evidence, dataset, "dev") for dataset in ("2wiki", "2wiki_open")]
    subprocess.run(["anchorqa", "run", *tables, reader.model_folder], check=True)
    choices, short = ({row["id"]: row for row in read_rows(Path(table), CONTEXTS)} for table in tables)
    settings = Scoring(form=reader.form, precision=reader.precision)
    scorer = PromptedScorer(settings, Path(reader.model_folder), Hardware(), args.threads)
    warm_up, *ids = list(choices)[: args.limit + 1]
    list(scorer.score([choices[warm_up], short[warm_up]]))
    seconds = []
    for rows in (choices, short):
        start = time.perf_counter()
        list(scorer.score([rows[it] for it in ids]))
        seconds.append((time.perf_counter() - start) / len(ids))
    print(f"Seconds a question: {seconds[0]:.2f} with options, and {seconds[1]:.2f} without")
    print(f"Ratio: {seconds[1] / seconds[0]:.2f}")


if __name__ == "__main__":
    main()
