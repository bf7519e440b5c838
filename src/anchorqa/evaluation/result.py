"""An ensemble's JSON. A field with a default may be missing from the JSON of an earlier release."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from anchorqa.evaluation.migration import migrated
from anchorqa.evaluation.recipe import FORMAT_VERSION, Recipe
from anchorqa.runtime.errors import DamagedError
from anchorqa.runtime.files import read_json, write_json
from anchorqa.runtime.tables import check_version


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Accuracy(Part):
    """Both are None where no question was scored."""

    accuracy: float | None
    ci95: tuple[float, float] | None


class Origin(Part):
    """The Hub model and revision that a model's folder started from, if it came from the Hub."""

    model: str | None = None
    revision: str | None = None


class ServerCounts(Part):
    models: list[str]  # as the server names them
    by_letter_probabilities: int = 0
    by_generated_letter: int = 0
    by_likelihood: int = 0
    missing_letters: int = 0
    replies_without_letter: int = 0


class CutText(Part):
    """Tokens, added up over all of a member's inputs."""

    cut: int
    read: int


class Observations(Part):
    """What a member's table of predictions tells, beside its accuracy."""

    order_changes: float | None = None  # the share of answers that a rotation of the options changes
    alike_options: int = 0
    unanswered: dict[str, int] = {}  # questions, by reason
    cut_text: dict[str, CutText] = {}  # of "question", "option" and "passage"
    counts: dict[str, int] = {}  # those of REPORTED_COUNTS that are above zero
    server: ServerCounts | None = Field(default=None, exclude_if=lambda value: value is None)


class MemberSummary(Observations, Origin, Accuracy):
    reader: str
    weight: float
    predictions: str
    checkpoint: str | None
    seed: int | None
    order: str | None
    trained_on: list[str]
    collapsed: bool
    used: bool
    temperature: float
    voting_weight: float
    acc_norm: Accuracy | None = Field(default=None, exclude_if=lambda value: value is None)


class LogitWeights(TypedDict):
    members: list[list[float]]  # for each, the weight of its score and that of its score by characters
    length: list[float]  # of the option's characters, and of their logarithm


class Overlap(Part):
    """How many of the questions also stand elsewhere."""

    copies: int = 0  # repeat an earlier question of the split
    fitted_on: int = 0  # stand in a fitting set, and so were scored by a fit without their fold
    trained_on: int = 0  # have a key and stand in a member's training set, and so are in no accuracy


class ShortAnswers(Part):
    """Over the questions without options."""

    questions: int
    exact_match: Accuracy
    f1: Accuracy


class SourceChecksum(Part):
    location: str
    sha256: str | None


class Summary(Accuracy):
    name: str
    dataset: str
    split: str
    questions: int
    questions_with_answers: int
    short_answers: ShortAnswers | None = None
    overlap: Overlap = Field(default_factory=Overlap)
    with_trained_on: Accuracy | None = None  # over all questions with a key, where some were trained on
    unanswered: dict[str, int] = {}  # questions that no voting member answered, by reason
    left_out: dict[str, dict[str, int]] = {}  # what was not read, by data set or corpus, and by reason
    documents_with_questions: dict[str, int] = {}  # how many of the questions each one holds
    not_in_english: dict[str, int] = {}  # documents, by corpus
    chance: float
    baseline: Accuracy | None
    corpora: list[str]
    corpus_folders: dict[str, str] = {}  # the files of each corpus whose name is a digest of them
    wiki: str | None
    calibration: str
    fitted_on: str | None
    logit: LogitWeights | None = None
    members: list[MemberSummary]
    sources: list[SourceChecksum]
    evidence_models: list[Origin] = []
    training_data: dict[str, str] = {}
    recipe: Recipe | None
    digests: dict[str, str] = {}
    source_digests: dict[str, str] = {}
    format_version: int = FORMAT_VERSION

    @property
    def scored(self) -> int:
        """How many questions the accuracy is over."""
        return self.questions_with_answers - self.overlap.trained_on

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = read_json(path)
        check_version(path, stored.get("format_version", 0), FORMAT_VERSION)
        try:
            if stored.get("recipe"):
                checkpoints = [member["checkpoint"] for member in stored["members"]]
                stored["recipe"] = migrated(stored["recipe"], stored["format_version"], checkpoints)
            return cls.model_validate(stored)
        except (KeyError, TypeError) as error:
            raise DamagedError(path, f"its recipe lacks {error}") from None
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise DamagedError(path, f"its '{key}' is missing or wrong") from None

    def write(self, path: Path) -> None:
        write_json(path, self.model_dump(mode="json"), version=FORMAT_VERSION)
