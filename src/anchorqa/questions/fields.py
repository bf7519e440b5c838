"""Tells from the names of a file's columns or keys which part of a question each holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from anchorqa.questions.settings import AnswerAs, Column, Columns
from anchorqa.runtime.errors import suggest

ID_NAMES = ("id", "questionid", "qid", "recordid")
# For sheets and JSON alike, after `plain`. Where a file has several of one role, the earliest here is read.
NAMES = {
    "id": ID_NAMES,
    "question": ("question", "questionstem", "stem", "questiontext", "ctx", "text", "q"),
    "options": ("choices", "options", "endings"),
    "answer": (
        *("answerkey", "answer", "key", "correct", "correctanswer", "correctoption", "label"),
        *(
            "cop",
            "answeridx",
            "answerindex",
            "rightanswer",
            "answerletter",
            "correctchoice",
            "correctindex",
            "ans",
            "correctanswers",
        ),
    ),
    "answers": ("answers", "goldenanswers", "acceptedanswers"),
    "passage": (
        *("passage", "article", "context", "premise", "narrative", "florespassage"),
        *("story", "paragraph", "scenario", "stimulus", "background", "hint"),
    ),
    "group": ("group", "subject", "subjectname", "category", "highleveldomain", "activitylabel", "topic"),
    "document": ("document",),
}
# Beside another name of their role, these are passed over with no doubt.
_WEAK = ("text", "q", *NAMES["answer"][NAMES["answer"].index("answeridx") :])
_KAHOOTS_ADVICE = re.compile(r"\s[-–]\s(?:max \d+ characters|choose at least one)", re.IGNORECASE)
OPTION_NAME = re.compile(r"(?:option|choice|answer|ending|opt|op)?([a-z]|\d{1,2})")
_WRONG_NAME = re.compile(r"(?:distractor|(?:incorrect|wrong)(?:answer|option)?)s?\d{0,2}")
# Published layouts whose answers count from 0: cais/mmlu, MedMCQA and HellaSwag.
_FROM_0 = ({"subject", "choices", "answer"}, {"opa", "cop"}, {"endings", "label"})
_LARGEST_GAP = 2  # between the labels of neighbouring options, since some exams go F, G, H, J


@dataclass(frozen=True)
class Fields:
    """The number of the column that holds each part."""

    single: dict[str, int]  # by role. Under "options" stands a column that holds the whole list
    options: dict[str, int]  # by label
    wrong: list[int]
    usually: AnswerAs | None = None  # how answers count in this layout, where the file leaves it open
    names: tuple[str, ...] = ()
    more_passages: tuple[int, ...] = ()  # read after the passage

    @property
    def has_options(self) -> bool:
        return "options" in self.single or len(self.options) > 1 or bool(self.wrong)

    @property
    def read(self) -> set[int]:
        return {*self.single.values(), *self.options.values(), *self.wrong, *self.more_passages}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its letter case, spaces and marks. "Question #" stays apart from "Question"."""
    return re.sub(r"[\W_]", "", re.sub("[#°º№]", "number", _KAHOOTS_ADVICE.sub("", name))).lower()


def find_fields(names: Sequence[str], columns: Columns) -> Fields:
    """Raise ValueError where `columns` names what is not there, or where the options are in doubt."""
    fields = _find_fields(names, columns)
    others = (index for index, name in enumerate(names) if plain(name) in NAMES["passage"])
    more = () if columns.passage else tuple(index for index in others if index not in fields.read)
    return replace(fields, names=tuple(names), more_passages=more)


def _find_fields(names: Sequence[str], columns: Columns) -> Fields:
    keys = list(map(plain, names))
    given = {column: _index(column, names) for column in columns.named}
    free = {index: key for index, key in enumerate(keys) if index not in given.values()}
    single = {role: given[column] for role, column in columns.single.items()}
    for role, known in NAMES.items():
        matches = (index for name in known for index, key in free.items() if key == name)
        if role not in single and (index := next(matches, None)) is not None:
            single[role] = index
    usually: AnswerAs | None = "from_0" if any(layout <= set(keys) for layout in _FROM_0) else None

    if isinstance(columns.options, str):
        return Fields(single | {"options": given[columns.options]}, {}, [], usually)
    if columns.options or columns.wrong:
        single.pop("options", None)
        wrong = [columns.wrong] if isinstance(columns.wrong, str) else columns.wrong or []
        options = _labelled([given[column] for column in columns.options or []], keys)
        return Fields(single, options, [given[column] for column in wrong], usually)
    candidates = {index: key for index, key in free.items() if index not in single.values()}
    options = _option_columns(candidates, names, single.get("question", -1))
    if "options" in single and len(options) < 2:
        return Fields(single, {}, [], usually)
    single.pop("options", None)
    wrong_columns = [index for index, key in candidates.items() if _WRONG_NAME.fullmatch(key)]
    return Fields(single, options, [], usually) if len(options) > 1 else Fields(single, {}, wrong_columns)


def rivals(names: Sequence[str], fields: Fields, role: str) -> list[str]:
    """Other columns whose names could as well mean `role`."""
    is_weak = plain(names[fields.single[role]]) in _WEAK
    others = (name for index, name in enumerate(names) if index not in fields.read)
    return [name for name in others if plain(name) in NAMES[role] and (is_weak or plain(name) not in _WEAK)]


def _index(column: Column, names: Sequence[str]) -> int:
    if isinstance(column, int):
        if column > len(names):
            raise ValueError(f"'columns' names column {column}, and there are {len(names)}. Correct it.")
        return column - 1
    if column in names:
        return names.index(column)
    if plain(column) and plain(column) in (keys := list(map(plain, names))):
        return keys.index(plain(column))
    raise ValueError(f"'columns' names '{column}', which is not here. {suggest(column, filter(None, names))}")


def _labelled(indices: list[int], keys: list[str]) -> dict[str, int]:
    """Options that the user lists are labelled by their headings, if those are labels, and else A, B, …."""
    matches = [OPTION_NAME.fullmatch(keys[index]) for index in indices]
    labels = [match[1].upper() for match in matches if match]
    if len(set(labels)) < len(indices):
        labels = [chr(ord("A") + number) for number in range(len(indices))]
    return dict(zip(labels, indices, strict=True))


def _option_columns(candidates: dict[int, str], names: Sequence[str], question: int) -> dict[str, int]:
    """The run of labels such as A, B, C. A lone heading such as R's X is no part of it."""
    by_label: dict[str, int] = {}
    for index, key in candidates.items():
        if match := OPTION_NAME.fullmatch(key):
            first = by_label.setdefault(match[1].upper(), index)
            if first != index:
                raise ValueError(
                    f"'{names[first]}' and '{names[index]}' mean the same. Rename or remove one."
                )
    labels = sorted(by_label, key=_rank)
    runs = [labels[:1]]
    for before, label in pairwise(labels):
        if _rank(label) - _rank(before) > _LARGEST_GAP:
            runs.append([])
        runs[-1].append(label)
    long_runs = [run for run in runs if len(run) > 1]
    if len(long_runs) > 1:
        raise ValueError(
            f"the options could be {' or '.join(', '.join(run) for run in long_runs)}. "
            f"Name them in the data set's 'columns: {{options: [...]}}'."
        )
    # Without a run, as with T and F, all that follow the question count.
    chosen = long_runs[0] if long_runs else [label for label in by_label if by_label[label] > question]
    if len(chosen) > 1 and chosen[0] in ("2", "B"):
        raise ValueError(
            f"the options begin with '{names[by_label[chosen[0]]]}', so the first is not found. Name them "
            f"in the data set's 'columns: {{options: [...]}}', or under 'wrong' if they are the wrong ones."
        )
    return {label: by_label[label] for label in chosen}


def _rank(label: str) -> int:
    return int(label) if label.isdecimal() else 1000 + ord(label)
