"""`anchorqa ask`: questions as people type them, and an answer for them to read."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from string import ascii_uppercase
from typing import TextIO

from anchorqa.answering.answerer import Answer, Citation
from anchorqa.commands.terminal import heading, say, shortened, table

SHOWN = 5  # passages of each kind


def typed_questions(stream: TextIO) -> Iterator[tuple[str, list[str]]]:
    """Each is a line, with an option on each of the next lines, up to an empty one."""
    prompt = "\nType a question, then any options, each on its own line, then an empty line. Ctrl-D ends.\n"
    prompt *= stream.isatty()
    print(prompt, end="", file=sys.stderr)
    for has_text, lines in groupby(map(str.strip, stream), key=bool):
        if has_text:
            question, *options = lines
            yield question, options
            print(prompt, end="", file=sys.stderr)


def show_answer(found: Answer) -> None:
    if found.unanswered:
        say(f"No answer: {found.unanswered}.\n", "bold")
    else:
        options = dict(zip(ascii_uppercase, found.options, strict=False))
        chosen = (f"{label}. {options[label]}" for label in found.label.split(";") if label)
        say(("\n".join(chosen) or found.answer) + "\n", "bold")
    if found.probabilities:
        chances = (f"{chance:6.1%}" for chance in found.probabilities)
        table(["", "Option", "Probability"], zip(ascii_uppercase, found.options, chances, strict=False))
    for cited in found.citations:
        say(f"Covered by {_citation(cited)}: {cited.text}")
    if found.covered is False:
        how = "contradicts" if found.verdict == "contradicted" else "does not state"
        say(f"Not covered: what was read {how} this.")
    if found.chain:
        heading("Links that were followed")
    for link in found.chain:
        say(f"{_citation(link.source)}: {link.source.text}")
        say(f"  → {link.mention or 'a second search'} → {_citation(link.target)}: {link.target.text}")
    if found.entities:
        heading("Linked entities")
        table(
            ["In", "Mention", "Article"],
            ((entity.option or "question", entity.mention, entity.title) for entity in found.entities),
        )
    by_kind = defaultdict(list)
    for passage in found.evidence:
        if passage.option == (found.label[:1] or "A"):
            by_kind[passage.kind].append(passage)
    shown = [passage for passages in by_kind.values() for passage in passages[:SHOWN]]
    if shown:
        heading(f"Evidence gathered for {found.label[:1] or 'the question'}")
        table(
            ["Kind", "From", "Text"],
            ((passage.kind, _citation(passage), shortened(passage.text)) for passage in shown),
        )
        say("--json gives every option's evidence in full.", "dim")


def _citation(passage: Citation) -> str:
    return ", ".join(filter(None, [passage.document or passage.source, passage.section]))
