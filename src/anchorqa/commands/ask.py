"""`anchorqa ask`: an answer for people to read."""

from string import ascii_uppercase

from anchorqa.answering.answerer import Answer
from anchorqa.commands.terminal import heading, say, shortened, table

SHOWN = 5  # pieces of each kind


def show_answer(found: Answer) -> None:
    say(f"{found.label}. {found.answer}\n", "bold")
    chances = (f"{chance:6.1%}" for chance in found.probabilities)
    table(["", "Option", "Probability"], zip(ascii_uppercase, found.options, chances, strict=False))
    if found.entities:
        heading("Linked entities")
        table(
            ["In", "Mention", "Article"],
            ((e.option or "question", e.mention, e.title) for e in found.entities),
        )
    own = [piece for piece in found.evidence if piece.option == found.label]
    shown = [p for kind in ("sentence", "abstract") for p in [p for p in own if p.kind == kind][:SHOWN]]
    if shown:
        heading(f"Evidence gathered for {found.label}")
        table(
            ["Kind", "From", "Text"], ((piece.kind, piece.source, shortened(piece.text)) for piece in shown)
        )
        say("--json gives every option's evidence in full.", "dim")
