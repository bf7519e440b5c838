"""A step of a recipe: a class, its settings and its files. The workflow and `ask` both load steps here."""

import inspect
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from anchorqa.runtime.errors import UserError
from anchorqa.runtime.stage import build

_LARGEST_FLOAT32 = 3.4e38


class Step(TypedDict):
    kind: str  # the class, as "module:Class"
    settings: dict[str, Any]
    files: dict[str, str]  # by the name of the class's argument
    code: NotRequired[str]  # the hash of a user's own code


def load_step(
    step: Step, method: str, offered: Mapping[str, Any], locate: Callable[[str], Path] = Path
) -> Any:
    """Make the step's class, which must have `method`.

    It is given its files and its settings by name, and those of the `offered` values that it has a parameter
    for. A class whose parameter `settings` is annotated gets the settings whole, as that type.
    """
    kind = _find_class(step["kind"], method)
    signature = inspect.signature(kind)
    arguments = {name: value for name, value in offered.items() if name in signature.parameters}
    arguments |= {name: locate(path) for name, path in step["files"].items()}
    whole = signature.parameters.get("settings")
    if whole and whole.annotation is not whole.empty and "settings" not in step["settings"]:
        arguments["settings"] = build(typing.get_type_hints(kind.__init__)["settings"], step["settings"])
    else:
        arguments |= step["settings"]
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise UserError(
            f"{step['kind']} cannot be made: {error}. It is given {', '.join(arguments) or 'nothing'}. "
            f"Correct its entry in the config, or its __init__."
        ) from None
    return kind(**arguments)


def _find_class(name: str, method: str) -> Any:
    module, _, attribute = name.partition(":")
    kind = getattr(import_module(module), attribute, None)
    if not inspect.isclass(kind):
        raise UserError(f"The module {module} has no class '{attribute}'. Correct 'kind' in the config.")
    if not callable(getattr(kind, method, None)):
        raise UserError(f"{name} has no method '{method}'. Add it: see docs/extending.md.")
    return kind


def counts_of(instance: object, step: Step) -> Mapping[str, float] | None:
    """What a built-in class tallies for its table's record. A user's `counts` may be anything."""
    return None if "code" in step else getattr(instance, "counts", None)


def name_of(instance: object) -> str:
    return f"{type(instance).__module__}:{type(instance).__name__}"


def one_each(returned: Any, count: int, place: str, unit: str) -> list[Any]:
    """What a step returned, as a list. It must have an item for each of `count` questions or options."""
    is_listed = isinstance(returned, Iterable) and not isinstance(returned, str | Mapping)
    items = list(returned) if is_listed else None
    if items is None or len(items) != count:
        got = f"{returned!r:.60}" if items is None else len(items)
        raise UserError(f"{place}: expected a list with an item for each of {count} {unit}, and got {got}.")
    return items


def as_numbers(returned: Any, count: int, place: str, unit: str) -> list[float]:
    """The scores that a step returned, as a list. An array or a tensor will do."""
    listed = returned.tolist() if hasattr(returned, "tolist") else returned
    items = one_each(listed, count, f"{place}, scores", unit)
    with suppress(TypeError, ValueError):
        numbers = [float(item) for item in items]
        if all(abs(number) < _LARGEST_FLOAT32 for number in numbers):
            return numbers
    raise UserError(f"{place}: every score must be a finite number, and these are {items!r:.60}.")
