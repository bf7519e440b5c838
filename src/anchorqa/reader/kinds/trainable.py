"""What the readers share whose model runs here, and can be trained."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from anchorqa.reader.local.memory import prediction_bytes
from anchorqa.reader.settings import (
    FirstStage,
    Inherited,
    NotInherited,
    ReaderKind,
    Sample,
    Scoring,
    SecondStage,
    TrainingSchedule,
)
from anchorqa.reader.tokens.settings import Format
from anchorqa.runtime.kind import Place, Values
from anchorqa.runtime.settings import MaxLength, Precision, Pretrained


class Trainable(ReaderKind, SecondStage, Pretrained):
    """The defaults are the paper's. `reader_defaults` in config.yaml scales them down to a laptop."""

    network: ClassVar[str]  # its subclass of `local.network.Network`, as "module:Class"

    model: str = "google-bert/bert-large-uncased"
    max_length: MaxLength = 512
    """Tokens for each option, or for the whole prompt."""
    precision: Precision | Literal["int8"] = "auto"
    """`auto` is bf16 where the hardware has it. `int8` is for prompted readers on an x86 CPU."""
    first_stage: FirstStage | None = Field(default_factory=lambda: FirstStage.model_validate({}))
    """Training before the second stage. Null skips it. A null setting in it is the reader's own."""

    @staticmethod
    def worker() -> type:
        from anchorqa.reader.local.scorer import ModelScorer

        return ModelScorer

    def modules(self) -> list[str]:
        return [*super().modules(), self.network_module]

    @property
    def network_module(self) -> str:
        return self.network.partition(":")[0]

    @property
    def form(self) -> Format:
        """How its model sees a question. What a kind has no key for stays at its default."""
        return Format(**{key: value for key, value in self if key in Format.model_fields})

    @property
    def view(self) -> str:
        """The word for its form in a checkpoint's name."""
        return self.form.order.replace("|", "-")

    def step_settings(self, place: Place) -> Values:
        return Scoring(form=self.form, precision=self.precision).model_dump(mode="json")

    def identity(self) -> Values:
        return self.step_settings(Place())

    def training_settings(self) -> Values:
        """What a checkpoint depends on, beside its start, its questions and the share of them to drop."""
        schedule = TrainingSchedule(
            **{key: value for key, value in self if key in TrainingSchedule.model_fields}
        )
        mix = {"mix": self.mix.model_dump()} if self.mix else {}
        return self.identity() | {"schedule": schedule.model_dump(), **self.only(Sample).model_dump(), **mix}

    def in_first_stage(self) -> Self:
        """The reader whose only training is this one's first stage."""
        assert self.first_stage
        changes = self.first_stage.only(NotInherited).model_dump()
        changes |= self.first_stage.only(Inherited).model_dump(exclude_none=True)
        return self.model_copy(update=changes | {"drop": {}, "mix": None})

    def idle_keys(self) -> dict[str, str]:
        if self.epochs or self.first_stage:
            return {}
        reason = "on a reader that does not train"
        advice = f"{reason}. To try a few questions, use anchorqa run NAME --limit N"
        return dict.fromkeys(SecondStage.model_fields, reason) | {"max_questions": advice}

    def memory(self, model_config: Values, weight_bytes: int) -> int:
        return prediction_bytes(model_config, weight_bytes, self.form.kind, self.precision)

    @model_validator(mode="after")
    def _int8_is_for_prompts(self) -> Self:
        if self.precision == "int8" and not self.form.prompt:
            raise ValueError("'precision: int8' needs 'kind: prompted'. Set it to auto")
        return self
