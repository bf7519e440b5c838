"""Runs Snakemake behind the live view, keeps its output in a log, and says what failed."""

import os
import re
import signal
import stat
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from anchorqa.commands.live import View, last_lines
from anchorqa.runtime import events
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.presence import is_alive

_START_OF_A_FAULT = re.compile(r"Error\b|\w+(Error|Exception)\b|Traceback")
_LOCKED = "If no other run is alive in this folder, go on with `anchorqa resume` in place of `anchorqa run`."
_BUSY = "Another run is alive in this folder. Wait for it, or stop it first."
SHOWN = 25  # lines of a failure


def watch(command: list[str], directory: Path) -> bool:
    """Whether the targets are made. Snakemake may have been asked for something else, as with --summary."""
    log = directory / "logs" / "runs" / f"{datetime.now():%Y-%m-%d-%H%M%S}.log"
    environment = os.environ | {events.VARIABLE: str(os.getpid())}
    output: deque[str] = deque(maxlen=2000)
    with (
        subprocess.Popen(
            command, stderr=subprocess.PIPE, env=environment, text=True, errors="replace"
        ) as child,
        View(directory, when_unread=lambda: child.send_signal(signal.SIGINT)) as view,
        _passing_signals(child) as stops,
    ):
        for line in child.stderr or ():
            text, event = events.split_line(line)
            if event:
                view.take(event)
                text += f"{event['message']}\n" if event["kind"] == "warning" else ""
            elif text.startswith("Warning: "):
                view.warn(text.rstrip())
            if text:
                output.append(text.rstrip("\n"))
                _append(log, text)
    if stops:
        view.say("Stopped. What was finished is kept, and the same command goes on from there.")
        signal.raise_signal(stops[0])
        sys.exit(128 + stops[0])  # where the signal is ignored
    if view.is_unread:
        sys.exit(128 + signal.SIGPIPE)
    if child.returncode:
        raise UserError(_failure(view, list(output), log).removeprefix("Error: "))
    is_made = view.has_plan or any(line.startswith("Nothing to be done") for line in output)
    view.say(view.closing() if is_made else "\n".join(output))
    return is_made


def relay(command: list[str]) -> NoReturn:
    """Run Snakemake with its own output. It is stopped, and never left to fail, once nobody reads that."""
    if not any(stat.S_ISFIFO(os.fstat(number).st_mode) for number in (1, 2)):
        os.execv(command[0], command)
    unread = threading.Event()

    def copy(source: Any, target: int) -> None:
        for line in source:
            try:
                if not unread.is_set():
                    os.write(target, line)
            except BrokenPipeError:
                unread.set()
                child.send_signal(signal.SIGINT)

    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child,
        _passing_signals(child),
    ):
        errors = threading.Thread(target=copy, args=(child.stderr, 2))
        errors.start()
        copy(child.stdout, 1)
        errors.join()
    sys.exit(128 + signal.SIGPIPE if unread.is_set() else child.returncode)


@contextmanager
def _passing_signals(child: subprocess.Popen[Any]) -> Iterator[list[int]]:
    """A signal to stop goes to `child`, and is listed. Only Python's main thread is given any."""
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        child.send_signal(number)

    numbers = [signal.SIGINT, signal.SIGTERM] * (threading.current_thread() is threading.main_thread())
    handlers = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield stops
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _append(log: Path, text: str) -> None:
    with suppress(OSError):  # a full disk must not hide the message that says so
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            file.write(text)


def _failure(view: View, output: list[str], log: Path) -> str:
    if not view.failed:
        start = next((number for number, line in enumerate(output) if _START_OF_A_FAULT.match(line)), 0)
        lines = output[start:] if start else output[-SHOWN:]
        advice = [_BUSY if is_alive(view.directory) else _LOCKED] * any(
            "LockException" in line for line in lines
        )
        return "\n".join([*lines, *advice, f"The run's log: {log}"])
    job, *others = view.failed.values()
    its_log = view.directory / job["log"]
    lines = _message_in(last_lines(its_log))
    lines = lines or [line for line in output if line.startswith("Error: ")][:1]
    lines = lines or ["Error: the job ended without a message, as it does if the system runs out of memory."]
    also = f" {len(others)} more failed." if others else ""
    return "\n".join(
        [*lines, f"That was in making {job['output']}.{also} Its log: {its_log}; the run's: {log}"]
    )


def _message_in(lines: list[str]) -> list[str]:
    """Of a job's log: the error for users, or else the end of a traceback."""
    starts = [number for number, line in enumerate(lines) if line.startswith("Error: ")]
    if starts:
        return lines[starts[-1] :][:SHOWN]
    has_traceback = any(line.startswith(("Traceback", '  File "')) for line in lines)
    return ["Error: the job failed unexpectedly:", *lines[-5:]] if has_traceback else []
