"""The temperatures that make the default readers' confidence true where there is no dev set to fit on.

benchmarks/confidence.py fits them, and docs/results.md names the questions.
"""

from anchorqa.evaluation.members import Member, origin_of
from anchorqa.reader.tokens.settings import Format

# By the model on the Hub, and by the prompt's `score` and `normalise`.
FITTED = {
    ("HuggingFaceTB/SmolLM3-3B", "letter", "none"): 2.25,
    ("HuggingFaceTB/SmolLM2-360M", "likelihood", "tokens"): 2.39,
}


def shipped_temperature(member: Member, form: Format | None) -> float:
    """It is 1 for any other reader, and for one that was trained or that reasons."""
    if not form or not form.prompt or form.prompt.reasoning_tokens or member.trained_on:
        return 1.0
    return FITTED.get(
        (origin_of(member.checkpoint).model or "", form.prompt.score, form.prompt.normalise), 1.0
    )
