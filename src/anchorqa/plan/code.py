"""The hash of a stage's code, which changes with its behaviour and not with its comments."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

# These only parse arguments, log and write files. Format versions speak for them.
UNHASHED = "anchorqa.runtime"
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@cache
def code_hash(*modules: str) -> str:
    """Hash `modules` and all that they import from their own packages, importing none of them."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    for module in modules:
        if module_file(module) is None:
            raise ModuleNotFoundError(f"No module named {module!r}", name=module)
    while waiting:
        module = waiting.pop()
        file = module_file(module)
        if file and module not in digests and not module.startswith(UNHASHED):
            digests[module], imports = _read(module, file)
            waiting += imports
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


@cache
def module_file(module: str) -> Path | None:
    """The source of `module`, or None if there is none, as for the `b` of `from a import b`."""
    package, *rest = module.split(".")
    spec = find_spec(package)
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        return Path(spec.origin) if not rest and spec.origin and spec.origin.endswith(".py") else None
    bases = [Path(folder, *rest) for folder in spec.submodule_search_locations]
    files = (file for base in bases for file in (base / "__init__.py", base.with_suffix(".py")))
    return next((file for file in files if file.is_file()), None)


@cache
def _read(module: str, file: Path) -> tuple[str, list[str]]:
    tree = ast.parse(file.read_bytes(), file)
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    own = [name for name in _imports(tree, package) if name.split(".")[0] == module.split(".")[0]]
    return hashlib.sha256(ascii(outline(tree)).encode()).hexdigest(), own


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)


def outline(node: Any) -> Any:
    """A syntax tree as plain values, without docstrings or what differs between Python versions."""
    if isinstance(node, list):
        return [outline(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    fields = dict(ast.iter_fields(node))
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
        fields["body"] = node.body[1:]
    if isinstance(node, ast.JoinedStr):
        # Python 3.12 leaves empty strings in format specifications.
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    kept = {name: outline(value) for name, value in fields.items() if value is not None and value != []}
    return type(node).__name__, sorted(kept.items())
