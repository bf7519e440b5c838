"""The view of a running workflow: the stages done, and each running job's progress and time left."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from anchorqa.runtime.errors import visible
from anchorqa.runtime.events import Event, PlannedJob
from anchorqa.runtime.units import as_duration, as_size

# Each stage with its rules. Any other rule counts as the last stage's.
STAGES = {
    "Downloads": ["download", "java", "spacy_model", "pandoc", "model"],
    "Questions": ["checksum", "questions", "practice"],
    "Wiki": [
        "parse",
        "corpus_as_wiki",
        "pages",
        "held_out_titles",
        "articles",
        "lists",
        "abstracts",
        "anchors",
        "names",
        "properties",
    ],
    "Entity vectors": ["skipgram", "pretrained_vectors", "ntee", "wikidata", "graph", "line"],
    "Linking": ["mentions", "link", "mark_pages", "mark_gold"],
    "Indexing": ["corpus", "wiki_corpus", "index", "embed", "dense_index"],
    "Search": ["search", "dense_search", "rerank"],
    "Evidence": ["contexts", "highlight"],
    "Training": ["train"],
    "Scoring": ["predict", "bm25", "gather"],
    "Results": [],
}
_STAGE_OF = {rule: stage for stage, rules in STAGES.items() for rule in rules}
JOBS_SHOWN = 8


class View:
    """It writes to stderr. Away from a terminal, it writes a line for each finished stage."""

    def __init__(self, directory: Path, when_unread: Callable[[], None] = lambda: None):
        self.directory = directory
        self.has_plan = False
        self.planned: dict[int, PlannedJob] = {}
        self.running: dict[int, PlannedJob] = {}
        self.finished: set[int] = set()
        self.failed: dict[int, PlannedJob] = {}
        self._warned: set[str] = set()
        self._started = time.monotonic()
        self._lock = threading.Lock()  # rich draws from a thread of its own
        # A notebook can write over its last line, but can neither erase it nor go up to an earlier one.
        self._is_notebook = "ipykernel" in sys.modules
        self._console = Console(
            stderr=True,
            force_terminal=sys.stderr.isatty() or self._is_notebook,
            force_jupyter=False,
            soft_wrap=True,
        )

        def fall_silent() -> None:
            self._console.quiet = True
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
            when_unread()

        self._console.on_broken_pipe = fall_silent  # type: ignore[method-assign]
        self._live = Live(
            console=self._console,
            get_renderable=self._draw,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    @property
    def is_unread(self) -> bool:
        """Whether the program that read the view has ended."""
        return self._console.quiet

    def say(self, message: str) -> None:
        if message:
            self._console.print(Text(visible(message).ljust(self._console.width * self._is_notebook)))

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.say(message)

    def take(self, event: Event) -> None:
        if event["kind"] == "plan":
            self._begin(event)
        elif event["kind"] == "warning":
            self.warn(event["message"])
        elif job := self.planned.get(event.get("job", -1)):
            with self._lock:
                self.running.pop(job["id"], None)
                self.failed.pop(job["id"], None)  # it may be tried again
                if event["kind"] == "finished":
                    self.finished.add(job["id"])
                else:
                    (self.running if event["kind"] == "started" else self.failed)[job["id"]] = job
            if event["kind"] == "finished":
                self._say_if_done(_stage(job))

    def closing(self) -> str:
        return f"Finished in {as_duration(self._elapsed)}." if self.has_plan else "Everything is up to date."

    def _begin(self, plan: Event) -> None:
        self.has_plan = True
        self.planned = {job["id"]: job for job in plan["jobs"]}
        for name, size in plan["downloads"]:
            self.say(f"To download: {name} ({as_size(size) if size else 'of unknown size'})")
        self.say(f"{_counted(len(self.planned), 'job')} to run.")
        needed = sum(size or 0 for _, size in plan["downloads"])
        if needed > (free := shutil.disk_usage(self.directory).free):
            self.warn(f"Warning: the downloads need {as_size(needed)} of disk, and {as_size(free)} are free.")
        if self._console.is_terminal:
            self._live.start()

    def _say_if_done(self, stage: str) -> None:
        jobs = {number for number, job in self.planned.items() if _stage(job) == stage}
        if jobs <= self.finished:
            done = f"{stage}: done, {_counted(len(jobs), 'job')}"
            self.say(done if self._console.is_terminal else f"{done}. {self._status()}")

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _status(self) -> str:
        return f"{len(self.finished)} of {len(self.planned)} after {as_duration(self._elapsed)}."

    def _progress(self, job: PlannedJob) -> str:
        lines = last_lines(self.directory / job["log"])
        return lines[-1].rpartition(": ")[2] if lines and "/s" in lines[-1] else ""

    def _draw(self) -> Group:
        with self._lock:
            lines = [
                f"  {_stage(job)}: {self._progress(job) or 'running'}  {job['output']}"
                for job in list(self.running.values())[:JOBS_SHOWN]
            ]
            lines.append(f"Jobs: {self._status()}")
        if self._is_notebook:
            lines = [f"{lines[-1]}{''.join(lines[:-1])}".ljust(self._console.width)]
        return Group(*(Text(visible(line)[: self._console.width - 1]) for line in lines))


def last_lines(file: Path) -> list[str]:
    try:
        with file.open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - 16384, 0))
            return stream.read().decode(errors="replace").splitlines()
    except OSError:  # the job has not begun to write it
        return []


def _stage(job: PlannedJob) -> str:
    return _STAGE_OF.get(job["rule"], "Results")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
