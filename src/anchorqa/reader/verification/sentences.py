"""The sentences that may be cited, among the passages that were read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from anchorqa.contexts.schema import Passage, quotation
from anchorqa.documents.paragraphs import Paragraph
from anchorqa.questions.schema import Question
from anchorqa.retrieval.passages import paragraph_excerpts

LONGEST_QUOTE = 400  # characters
_QUOTES = re.compile(rf"\S.{{0,{LONGEST_QUOTE - 1}}}(?=\s|$)|\S{{{LONGEST_QUOTE}}}", re.DOTALL)
_IN_CONTENTS = re.compile(r"(?:^|> |: )(?:table of )?contents(?::| >)|(?:\. ?){5}", re.IGNORECASE)
_OPTION_MARK = re.compile(r"(?:^|\s)(?:\(?[A-Za-z][.)]|\[ \]|☐)(?:\s|$)")
_BETWEEN_OPTIONS = re.compile(rf"{_OPTION_MARK.pattern}|\?")


def statements(passages: Sequence[Passage], question: Question) -> list[Passage]:
    """Each sentence once. A question states nothing, nor do its options, nor does a table of contents."""
    distinct = {it["text"]: it for passage in passages for it in sentences_of(passage)}
    sentences = [
        it for text, it in distinct.items() if not text.endswith("?") and not _IN_CONTENTS.search(text)
    ]
    asked = _words(question["question"])
    own_words = {"", asked, *map(_words, question["options"])}
    repeats = [
        it for it in sentences if own_words.issuperset(map(_words, _BETWEEN_OPTIONS.split(quotation(it))))
    ]
    exams = {it.get("document") for it in repeats if _OPTION_MARK.search(quotation(it))}
    # One option alone under its question is the answer, as in a list of frequent questions.
    under_question = Counter(it.get("document") for it in repeats if asked[-60:] in _words(it["text"]))
    exams |= {document for document, count in under_question.items() if count > 1}
    return [it for it in sentences if not (it in repeats and it.get("document") in exams)]


def sentences_of(passage: Passage) -> Iterator[Passage]:
    """Each keeps the passage's context, and its quotation stands letter for letter in the passage's."""
    context = _context(passage)
    for lead_in, sentence, _ in paragraph_excerpts(Paragraph(quotation(passage))):
        for quote in _QUOTES.findall(sentence):
            yield {**passage, "text": context + lead_in + quote, "quote_start": len(context + lead_in)}


def chain_to(sentence: Passage, sentences: Sequence[Passage]) -> list[Passage]:
    """The sentences that hold the links to it, and then itself."""
    by_quote = {quotation(it): it for it in sentences}
    chain = [sentence]
    while (via := chain[0].get("via")) and (source := by_quote.get(via["quote"])) and source not in chain:
        chain.insert(0, source)
    return chain


def as_text(sentences: Sequence[Passage]) -> str:
    """Those with the same context share a line."""
    lines: dict[str, list[str]] = {}
    for sentence in sentences:
        lines.setdefault(_context(sentence), []).append(quotation(sentence))
    return "\n".join(context + " ".join(quotes) for context, quotes in lines.items())


def _context(passage: Passage) -> str:
    return passage["text"][: passage.get("quote_start") or 0]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
