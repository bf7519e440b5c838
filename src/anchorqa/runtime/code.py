"""The hash of a stage's code. A user's code counts whole, and anchorqa's own without its wording."""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

PACKAGE = "anchorqa"
# Settings are compared by value. The others measure, log, or choose the hardware.
UNHASHED = re.compile(
    r"anchorqa\.((\w+\.)+settings|kinds|paths|runtime\.(costs|errors|hardware|presence|progress|provenance))"
)
# A checkpoint depends on its tables by content, and on this code. Of the rest, training uses only plumbing.
_TRAINING = "anchorqa.reader.training.train"
_TRAINING_CODE = re.compile(
    r"anchorqa\.(reader\.training\.\w+|reader\.local\.(?!memory)\w+|reader\.tokens\.(?!parts)\w+"
    r"|models\.(loading|special_tokens|weights))"
)
_WHOLE = "whole-"  # starts the hash of a user's code, unless an earlier release took it


@cache
def code_hash(*modules: str) -> str:
    """Hash `modules`, and what they import from anchorqa or from beside them. None of them is imported."""
    return _combined(_files(modules))


def own_code_hash(module: str) -> str:
    """The hash of a user's module and what it imports from beside it, whichever anchorqa is installed."""
    return _WHOLE + _combined(_own_files(module))


def is_same_code(module: str, recorded: str, result: Path) -> bool:
    """Whether a user's module is the one whose hash `result` recorded.

    Earlier releases hashed only a part of the code, in another way. For their results the dates decide.
    """
    try:
        if recorded.startswith(_WHOLE):
            return own_code_hash(module) == recorded
        return all(file.stat().st_mtime <= result.stat().st_mtime for file in _own_files(module).values())
    except SyntaxError:
        return False


def _combined(files: dict[str, Path]) -> str:
    digests = sorted((module, _read(module, file)[0]) for module, file in files.items())
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:16]


def _own_files(module: str) -> dict[str, Path]:
    return {name: file for name, file in _files((module,)).items() if _top(name) != PACKAGE}


def _files(modules: tuple[str, ...]) -> dict[str, Path]:
    """The source of each of `modules`, and of each module that counts with them."""
    for module in modules:
        if module_file(module) is None:
            raise ModuleNotFoundError(f"No module named {module!r}", name=module)
    files: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        file = module_file(module)
        counts = modules[0] != _TRAINING or _TRAINING_CODE.fullmatch(module)
        if file and counts and module not in files and not UNHASHED.fullmatch(module):
            files[module] = file
            waiting += _read(module, file)[1]
    return files


@cache
def module_file(module: str) -> Path | None:
    """The source of `module`, or None if there is none, as for the `b` of `from a import b`."""
    package, *rest = module.split(".")
    # The path comes first, since a module of the same name may have been imported before it was set.
    spec = PathFinder.find_spec(package) or find_spec(package)
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        return Path(spec.origin) if not rest and spec.origin and spec.origin.endswith(".py") else None
    bases = [Path(folder, *rest) for folder in spec.submodule_search_locations]
    files = (file for base in bases for file in (base / "__init__.py", base.with_suffix(".py")))
    return next((file for file in files if file.is_file()), None)


@cache
def _read(module: str, file: Path) -> tuple[str, list[str]]:
    """The digest of one module, and the modules that it imports and that count with it."""
    source = file.read_bytes()
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    root = file.parents[package.count(".") + 1 if package else 0]
    is_installed = root.name in ("site-packages", "dist-packages") or root == Path(ast.__file__).parent

    def counts(name: str) -> bool:
        if _top(name) in (PACKAGE, _top(module)):
            return True
        is_beside = (root / _top(name)).is_dir() or (root / f"{_top(name)}.py").is_file()
        return is_beside and not is_installed and _top(module) != PACKAGE

    if _top(module) == PACKAGE:
        behaviour, imported = _outlined(file, source, package)
    else:
        behaviour, imported = source, list(_imports(ast.parse(source, file), package))
    imports = list(filter(counts, imported))
    if package and _top(module) != PACKAGE:
        imports += [package, package.rpartition(".")[0] or package]  # their __init__.py runs first
    # A module may run a Java program that lies beside it.
    programs = [path for path in sorted(file.parent.glob("*.java")) if path.name.encode() in source]
    content = b"".join([behaviour, *map(Path.read_bytes, programs)])
    return hashlib.sha256(content).hexdigest(), imports


def _outlined(file: Path, source: bytes, package: str) -> tuple[bytes, list[str]]:
    """A module's outline and imports. They are kept beside its bytecode, which saves each run a second."""
    kept = file.parent / "__pycache__" / f"{file.stem}.outline.json"
    key = hashlib.sha256(source + package.encode() + Path(__file__).read_bytes()).hexdigest()
    with suppress(OSError, ValueError, KeyError):
        text, imports = json.loads(kept.read_bytes())[key]
        return text.encode(), imports
    tree = ast.parse(source, file)
    text, imports = ascii(outline(tree)), list(_imports(tree, package))
    with suppress(OSError):  # as in an installation that is not ours to write to
        kept.write_text(json.dumps({key: [text, imports]}))
    return text.encode(), imports


def _top(module: str) -> str:
    return module.partition(".")[0]


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = resolve_name("." * node.level + (node.module or ""), package)
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)
    elif not isinstance(node, ast.expr):  # most nodes are, and an expression holds no import
        for child in ast.iter_child_nodes(node):
            yield from _imports(child, package)


def outline(node: Any) -> Any:
    """A syntax tree as plain values, without docstrings or the text of errors and of log lines."""
    if isinstance(node, list):
        return [outline(item) for item in node if not (isinstance(item, ast.Expr) and _is_text(item.value))]
    if not isinstance(node, ast.AST):
        return node
    fields = dict(ast.iter_fields(node))
    if isinstance(node, ast.Call) and _takes_a_message(node.func):
        fields["args"] = [argument for argument in node.args if not _is_text(argument)]
    if isinstance(node, ast.JoinedStr):
        # Python 3.12 leaves empty strings in format specifications.
        fields["values"] = [part for part in node.values if getattr(part, "value", None) != ""]
    filled = {name: outline(value) for name, value in fields.items() if value is not None and value != []}
    return type(node).__name__, sorted(filled.items())


def _takes_a_message(function: ast.expr) -> bool:
    match function:
        case ast.Name(name):
            return name.endswith("Error")
        case ast.Attribute(ast.Name("log")):
            return True
    return False


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))
