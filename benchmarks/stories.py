"""Answers questions about long stories, each searched within its own story, and closed-book.

python benchmarks/stories.py quality.jsonl FOLDER    # other options go to `anchorqa answer`
"""

import argparse
import json
import subprocess
from pathlib import Path

from long_passages import questions


def write_quiz(source: Path, folder: Path) -> None:
    (folder / "stories").mkdir(parents=True, exist_ok=True)
    names: dict[str, str] = {}
    lines = []
    for row in questions(source):
        name = names.setdefault(row["passage"], f"Story {len(names) + 1}.txt")
        asked = {key: row[key] for key in ("question", "options", "answer")}
        lines.append(json.dumps(asked | {"document": name}) + "\n")
    (folder / "stories.jsonl").write_text("".join(lines))
    for story, name in names.items():
        (folder / "stories" / name).write_text(story)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="QuALITY, in L-Eval's layout")
    parser.add_argument("folder", type=Path)
    args, options = parser.parse_known_args()
    write_quiz(args.source, args.folder)
    for command in (
        ["answer", "stories.jsonl", "--from", "stories", *options],
        ["run", "stories_closed"],
        ["compare", "stories_closed", "stories"],
    ):
        subprocess.run(["anchorqa", *command], cwd=args.folder, check=True)


if __name__ == "__main__":
    main()
