"""The reader that prompts a language model on this machine."""

from typing import ClassVar, Literal

from anchorqa.reader.kinds.shots import shots_file
from anchorqa.reader.kinds.trainable import Trainable
from anchorqa.reader.tokens.settings import Lora, Prompt
from anchorqa.runtime.kind import Files, Place, Values


class Prompted(Trainable):
    kind: Literal["prompted"] = "prompted"
    prompt: Prompt
    lora: Lora | None = None
    """Trains a LoRA adapter. Null trains all weights."""

    can_write = True
    network = "anchorqa.reader.local.prompted:PromptedNetwork"
    defaults: ClassVar[Values] = {"first_stage": None, "epochs": 0, "max_length": 512, "prompt": {}}

    @staticmethod
    def worker() -> type:
        from anchorqa.reader.local.prompted_scorer import PromptedScorer

        return PromptedScorer

    @property
    def view(self) -> str:
        return self.prompt.score

    def step_files(self, place: Place) -> Files:
        return {**super().step_files(place), **shots_file(self.prompt, self.evidence, place)}

    def training_settings(self) -> Values:
        """Some settings apply only in answering, so readers that differ in them alone share a checkpoint."""
        changes: Values = {
            "shots": None,
            "comparison_tokens": None,
            "short_answer": None,
            "rotations_for_several": None,
        }
        if self.prompt.normalise == "pmi":
            changes |= {"normalise": "none", "question_free": Prompt().question_free}
        in_training = self.model_copy(update={"prompt": self.prompt.model_copy(update=changes)})
        return Trainable.training_settings(in_training)
