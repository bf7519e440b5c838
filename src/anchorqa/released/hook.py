"""An import hook that serves the old paths in `paths.py`, also to `python -m`."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from anchorqa.released.paths import EXTENDED, MOVED, RENAMED

PREFIX = "anchorqa."


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if not fullname.startswith(PREFIX):
            return None
        name = fullname.removeprefix(PREFIX)
        if name in MOVED:
            return ModuleSpec(fullname, _MovedModule(), origin=fullname, is_package=not MOVED[name])
        if name not in RENAMED and name not in EXTENDED:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if spec and spec.origin:
            spec.loader = _ChangedModule(fullname, spec.origin)
        return spec


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_look_up, module.__name__)

    def get_code(self, fullname: str) -> CodeType:
        """What `python -m` runs."""
        program = f"from anchorqa.runtime.stage import run\nfrom {fullname} import main\nrun(main)"
        return compile(program, fullname, "exec")


class _ChangedModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, module.__name__)
        for name, keeper in EXTENDED.get(module.__name__.removeprefix(PREFIX), {}).items():
            methods = vars(_imported(f"released.planning:{keeper}"))
            for method in (method for method in methods if not method.startswith("_")):
                setattr(getattr(module, name), method, methods[method])


def _look_up(fullname: str, attribute: str) -> Any:
    name = fullname.removeprefix(PREFIX)
    renamed = RENAMED.get(name, {})
    if attribute in renamed:
        return _imported(renamed[attribute])
    successors = [import_module(PREFIX + successor) for successor in MOVED.get(name, [])]
    if attribute == "__all__" and successors:
        return [*renamed, *(key for module in successors for key in vars(module) if not key.startswith("_"))]
    for module in successors:
        if attribute in vars(module) and not attribute.startswith("__"):
            return getattr(module, attribute)
    raise AttributeError(f"module {fullname!r} has no attribute {attribute!r}")


def _imported(place: str) -> Any:
    module, _, attribute = place.partition(":")
    return getattr(import_module(PREFIX + module), attribute)
