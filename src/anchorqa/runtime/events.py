"""How a run tells `anchorqa run` what it does: by marked lines of JSON among its other output."""

import json
import os
import sys
from contextlib import suppress
from typing import Any, TypedDict

from anchorqa.runtime.errors import visible

VARIABLE = "ANCHORQA_WATCHED"  # holds the id of the process that watches
_MARK = "\x1e"  # ASCII's record separator. `visible` keeps it out of users' text

Event = dict[str, Any]


class PlannedJob(TypedDict):
    id: int
    rule: str
    output: str
    log: str


def is_watched() -> bool:
    return os.environ.get(VARIABLE) == str(os.getppid())


def send(kind: str, **details: Any) -> None:
    sys.stderr.write(f"{_MARK}{json.dumps({'kind': kind, **details})}\n")
    sys.stderr.flush()


def warn(message: str) -> None:
    """A warning of several lines reaches the watcher as one."""
    if is_watched():
        send("warning", message=message)
    else:
        print(visible(message), file=sys.stderr)


def split_line(line: str) -> tuple[str, Event | None]:
    """The ordinary output in a line, and its event if it has one."""
    text, mark, rest = line.partition(_MARK)
    with suppress(ValueError):
        if mark and isinstance(event := json.loads(rest), dict) and "kind" in event:
            return text, event
    return line, None
