"""What is known of the data that each pretrained model has seen, as far as it bears on a score."""

import re

from anchorqa.evaluation.members import origin_of
from anchorqa.evaluation.result import Summary

UNKNOWN = "Nothing is recorded here of its training data."

_WEB = "Trained on web text. No one has shown that test questions are in it, or that they are not."
_BOOKS_AND_WIKIPEDIA = "Trained on books and Wikipedia, and on no set of questions."

# By the start of a Hub id, in lower case. The longest match counts.
KNOWN = {
    "cross-encoder/ms-marco-": "Fine-tuned on MS MARCO's web searches, which are not exam questions.",
    "cross-encoder/nli-": "Fine-tuned on SNLI and MultiNLI. Its card names no set of exam questions.",
    "distilbert/distilbert-base-": _BOOKS_AND_WIKIPEDIA,
    "distilbert/distilgpt2": _WEB,
    "facebookai/roberta-": _WEB,
    "google-bert/bert-": _BOOKS_AND_WIKIPEDIA,
    "google/flan-": (
        "HAS SEEN THE TEST: its training collection holds ARC's test questions with their answers, "
        "and questions of OpenBookQA and QASC."
    ),
    "huggingfacetb/smollm2-": _WEB,
    "huggingfacetb/smollm3-": (
        "MAY HAVE SEEN THE TEST: its chat tuning includes OpenHermes 2.5, which is said to draw on the Flan "
        "collection, and that holds ARC's test questions. Whether any reached it is not known."
    ),
    "huggingfacetb/smollm3-3b-base": _WEB,
    "openai-community/gpt2": _WEB,
    "openai-community/openai-gpt": "Trained on books, and on no set of questions.",
    "sentence-transformers/all-": (
        "Fine-tuned on a billion pairs of sentences, many from question-and-answer sites. "
        "Its card names neither ARC nor OpenBookQA."
    ),
}
# How each data set that a note names is told, in the name of a run's data set or of its sources.
_DATA_SETS = {"ARC": r"ai2_arc|arc[-_ ]?(easy|challenge)", "OpenBookQA": "openbookqa", "QASC": "qasc"}
_INSTRUCTED = " It was then tuned on instructions, which may hold exam questions."


def training_data(model: str) -> str:
    """`model` is a Hub id."""
    name = model.lower()
    matches = [start for start in KNOWN if name.startswith(start)]
    if not matches:
        return UNKNOWN
    return KNOWN[max(matches, key=len)] + (_INSTRUCTED if name.endswith("-instruct") else "")


def models_behind(summary: Summary) -> dict[str, str]:
    """The note on each model of an ensemble. A result that was stored without notes gets them too."""
    firsts = [step.first for step in summary.recipe.members if step.first] if summary.recipe else []
    origins = [
        *summary.members,
        *(origin_of(it.files.get("model")) for it in firsts),
        *summary.evidence_models,
    ]
    notes = summary.training_data | {it.model: training_data(it.model) for it in origins if it.model}
    for member in summary.members:
        if member.checkpoint and not member.model:
            notes[f"the model of {member.reader}"] = UNKNOWN
        for name in member.server.models if member.server else ():
            notes[f"{name}, as the server of {member.reader} names it"] = training_data(name)
    asked = " ".join([summary.dataset, *(source.location for source in summary.sources)])
    answered = [name for name, pattern in _DATA_SETS.items() if re.search(pattern, asked, re.IGNORECASE)]
    # A note that names data sets says nothing of other questions.
    return {
        model: note
        for model, note in notes.items()
        if any(name in note for name in answered) or not any(name in note for name in _DATA_SETS)
    }
