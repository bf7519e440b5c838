"""Makes a corpus's excerpts, each of which starts with its context: title, headings and lead-ins."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from anchorqa.documents.paragraphs import LONGEST_HEADING, Link, Paragraph
from anchorqa.retrieval.splitting import LONGEST_SENTENCE, short_sentences

MAX_LEAD_INS = 3  # the innermost
_PRONOUN = re.compile(r"(?:It|Its|They|Their|This|These|He|His|She|Her)\b")


class Excerpt(NamedTuple):
    lead_in: str  # what must be read before it, with its closing mark
    quote: str
    links: tuple[Link, ...] = ()


def heading_line(title: str, headings: Iterable[str]) -> str:
    """Such as "Metals > Iron: ". A page's title often repeats its first heading."""
    names = dict.fromkeys(_shortened(name).rstrip(":") for name in (title, *headings) if name)
    return f"{' > '.join(names)}: " if names else ""


def paragraph_excerpts(paragraph: Paragraph) -> Iterator[Excerpt]:
    """A sentence that starts with a pronoun is led in by the last one that does not."""
    lead_ins = [sentences[-1] for text in paragraph.lead_ins if (sentences := list(short_sentences(text)))]
    lead_in = _closed(lead_ins[-MAX_LEAD_INS:])
    if paragraph.is_whole and len(paragraph.text) <= LONGEST_SENTENCE:
        yield Excerpt(lead_in, paragraph.text, paragraph.links)
        return
    subject = ""
    sentences = list(short_sentences(paragraph.text))
    # An anchor with a full stop in it may have been split, and would hold up those after it.
    waiting = [link for link in paragraph.links if any(anchor_places([link[0]], it) for it in sentences)]
    for sentence in sentences:
        links = tuple(waiting.pop(0) for _ in anchor_places([text for text, _ in waiting], sentence))
        if _PRONOUN.match(sentence):
            yield Excerpt(lead_in + subject, sentence, links)
        else:
            yield Excerpt(lead_in, sentence, links)
            subject = _closed([sentence])


def anchor_places(anchors: Iterable[str], text: str) -> list[int]:
    """Where these anchors start in the text, one after another, as far as it holds them."""
    places = []
    end = 0
    for anchor in takewhile(lambda anchor: anchor in text, anchors):
        # A plural's s may stand outside the link.
        if not (found := re.compile(rf"(?<!\w){re.escape(anchor)}(?!\w\w)").search(text, end)):
            break
        places.append(found.start())
        end = found.end()
    return places


def passages(sentences: Iterable[Excerpt], max_words: int) -> Iterator[Excerpt]:
    """Runs of whole sentences of at most `max_words` words. A longer sentence is a passage by itself."""
    run: list[Excerpt] = []
    words = 0
    for sentence in sentences:
        length = len(sentence.quote.split())
        if run and words + length > max_words:
            yield _joined(run)
            run = []
            words = 0
        run.append(sentence)
        words += length
    if run:
        yield _joined(run)


def _joined(run: list[Excerpt]) -> Excerpt:
    links = tuple(link for sentence in run for link in sentence.links)
    return Excerpt(run[0].lead_in, " ".join(sentence.quote for sentence in run), links)


def _closed(lead_ins: list[str]) -> str:
    texts = map(_shortened, lead_ins)
    return "".join(f"{text} " if text.endswith((".", ":", "!", "?", "…")) else f"{text}: " for text in texts)


def _shortened(text: str) -> str:
    return textwrap.shorten(text, LONGEST_HEADING, placeholder="…") if len(text) > LONGEST_HEADING else text
