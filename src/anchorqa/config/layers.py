"""The files that a config is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from anchorqa.paths import digest
from anchorqa.runtime.errors import UserError

OWN = "anchorqa.yaml"
WRITTEN = "anchorqa.d"  # the folder of the configs that `anchorqa answer` wrote, one for each run
# The default of earlier releases. A folder that has downloaded it keeps it, and so its results.
_EARLIER_DUMP = "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"
MAX_DEPTH = 50
MAX_BYTES = 10**6  # also with every alias written out
_BYTES_A_VALUE = 10  # for its line's indentation and punctuation
_TOO_LARGE = "with its aliases written out, the config is larger than 1 MB. Use fewer aliases and values."
_TOO_DEEP = f"the config is nested more than {MAX_DEPTH} deep. Close its brackets, or flatten it."


@dataclass(frozen=True)
class Layer:
    origin: str
    content: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Layer":
        if path.is_fifo():
            raise UserError(f"{path} is a pipe, and a config is read more than once. Save it to a file.")
        try:
            with path.open("rb") as file:
                text = file.read(MAX_BYTES + 1)
            if len(text) > MAX_BYTES:
                raise UserError(f"{path} is larger than 1 MB. Name a folder in place of a list of its files.")
            content = yaml.load(text, _Loader) or {}
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}. Correct its name.") from None
        except _PastLimitError as error:
            raise UserError(f"{path}, {error}") from None
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise UserError(
                f"{path}{line}: {error.problem}. Mend the YAML, and indent with spaces."
            ) from None
        except yaml.YAMLError:
            raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        if not isinstance(content, dict):
            raise UserError(f"{path} holds no keys. Write 'key: value', with a space after the colon.")
        return cls(str(path), content)


def standing_layers(home: Path, directory: Path, without: Path | None = None) -> list[Layer]:
    """The defaults, and the configs that lie in the run's directory."""
    files = [home / "config.yaml", *sorted((directory / WRITTEN).glob("[!.]*.yaml")), directory / OWN]
    defaults, *others = (Layer.read(path) for path in files if path != without and path.is_file())
    if (directory / "resources/downloads" / f"{digest(_EARLIER_DUMP)}-{Path(_EARLIER_DUMP).name}").exists():
        defaults.content["wikis"]["default"]["dump"] = [_EARLIER_DUMP]
    return [defaults, *others]


class _PastLimitError(Exception):
    def __init__(self, event: yaml.Event, problem: str):
        super().__init__(f"line {event.start_mark.line + 1 if event.start_mark else 1}: {problem}")


class _Loader(yaml.SafeLoader):
    """Refuses a config past its limits, and a key that comes twice, of which PyYAML would drop the first."""

    def __init__(self, text: bytes):
        super().__init__(text)
        self.depth = 0
        self.size = 0  # of all that is read so far, with its aliases written out
        self.extents: dict[Any, tuple[int, int]] = {}  # each finished node's size, and its levels

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if self.depth >= MAX_DEPTH:
            raise _PastLimitError(event, _TOO_DEEP)
        size_before = self.size
        self.depth += 1
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if not isinstance(event, yaml.AliasEvent):
            self.size += _BYTES_A_VALUE + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
            levels = 1 + max((self.extents[child][1] for child in _children(node)), default=0)
            self.extents[node] = (self.size - size_before, levels)
        elif node in self.extents:
            self.size += self.extents[node][0]
        else:
            raise _PastLimitError(event, f"the alias *{event.anchor} stands within its own value. Remove it.")
        if self.depth + self.extents[node][1] > MAX_DEPTH:
            raise _PastLimitError(event, _TOO_DEEP)
        if self.size > MAX_BYTES:
            raise _PastLimitError(event, _TOO_LARGE)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    problem = f"the key '{key.value}' comes twice in one map. Join the two"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ValueError as error:  # as for the date 2024-06-31
            problem = f"'{node.value}' cannot be read: {error}. Correct it, or put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def map_at(content: Any, *keys: str) -> Mapping[str, Any]:
    """The map under `keys` in a config that is not yet validated. Anything else there counts as empty."""
    for key in keys:
        content = content.get(key) if isinstance(content, Mapping) else None
    return content if isinstance(content, Mapping) else {}
