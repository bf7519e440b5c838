"""Joins the sentences of a section into passages, each of which starts with the section's heading."""

from collections.abc import Iterable, Iterator


def passages(heading: str, sentences: Iterable[str], max_words: int) -> Iterator[str]:
    """Runs of whole sentences of at most `max_words` words. A longer sentence is a passage by itself."""
    start = f"{heading}: " if heading else ""
    run: list[str] = []
    words = 0
    for sentence in filter(None, sentences):
        length = len(sentence.split())
        if run and words + length > max_words:
            yield start + " ".join(run)
            run = []
            words = 0
        run.append(sentence)
        words += length
    if run:
        yield start + " ".join(run)
