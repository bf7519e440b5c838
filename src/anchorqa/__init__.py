"""The Python interface. Each name is imported on first use, so that stages and --help do not wait.

Its types are in __init__.pyi, since an import here would count in the code hash of the stages.
"""

from importlib import import_module
from typing import Any

_MODULES = {"Answerer": "answering.answerer", "UserError": "runtime.errors", "answer": "commands.answer"}
_MODULES |= {"compare": "commands.running", "run": "commands.running"}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'anchorqa' has no attribute {name!r}")
    return getattr(import_module(f"anchorqa.{_MODULES[name]}"), name)
