"""Times what a person waits for: --help, one answer, and a report's opening. Each has a yardstick."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from anchorqa import Answerer
from anchorqa.answering.stored import Stored

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def time_help() -> None:
    def median(program: str) -> float:
        command = partial(subprocess.check_output, [Path(sys.executable).with_name(program), "--help"])
        return statistics.median(seconds(command) for _ in range(5))

    ours, peer = median("anchorqa"), median("snakemake")
    print(f"anchorqa --help: {ours:.2f} s, which is {ours / peer:.2f}× snakemake --help")


def time_answers(results: Path, name: str) -> None:
    started = time.perf_counter()
    answerer = Answerer.load(results, name)
    print(f"Loading {name}: {time.perf_counter() - started:.1f} s")
    asked = [(row["question"], row["options"]) for row in Stored(answerer.run).questions[:20]]
    each = [seconds(partial(answerer.answer, *question)) for question in asked]
    batch = seconds(partial(answerer.answer_all, asked)) / len(asked)
    print(f"One: median {statistics.median(each):.2f} s, most {max(each):.2f} s; {batch:.2f} s in a batch")


def time_report(report: Path) -> None:
    import chromium

    with chromium.start() as browser:
        blank = seconds(partial(browser.get, "data:text/html,blank"))

        def visit() -> None:
            browser.get(report.absolute().as_uri())
            browser.get_screenshot_as_png()  # waits for the first paint

        taken, count = seconds(visit), browser.find_element("id", "count").text
    print(f"{report.stat().st_size / 1e6:.1f} MB, {count}: drawn in {taken:.2f} s; blank page {blank:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--ensemble")
    parser.add_argument("--report", help="an ensemble whose report has been made")
    args = parser.parse_args()
    time_help()
    if args.report:
        time_report(args.results / "report" / f"{args.report}.html")
    if args.ensemble:
        time_answers(args.results, args.ensemble)


if __name__ == "__main__":
    main()
