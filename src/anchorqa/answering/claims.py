"""Tells by their words which sentences could support an answer. The judge then scores those."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from anchorqa.contexts.relevance import all_stems, stems
from anchorqa.contexts.schema import Passage, quotation
from anchorqa.documents.paragraphs import Paragraph
from anchorqa.questions.schema import Question
from anchorqa.reader.tokens.listing import means_all, speaks_of_all
from anchorqa.retrieval.hits import MAX_QUESTION
from anchorqa.retrieval.passages import paragraph_excerpts

LONGEST_QUOTE = 400  # characters
JUDGED = 6  # sentences for a claim, at most
# No text is expected to hold these answers. Each says whether the question's words are true.
_VERDICTS = {"true": True, "yes": True, "false": False, "no": False}
_QUOTES = re.compile(rf"\S.{{0,{LONGEST_QUOTE - 1}}}(?=\s|$)|\S{{{LONGEST_QUOTE}}}", re.DOTALL)
# What must match whole: 1.5 is not 5.1, -3 is not 3, and C# is not C++.
_EXACT = re.compile(r"(?<![\w.])[-−]?\d+(?:[.,/:]\d+)*|\b[A-Za-z]+[+#]+(?!\w)")
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|except|neither|nor)\b|n['’]t\b", re.IGNORECASE)
_ASKS_WHICH_NOT = re.compile(
    r"\b(?:which|what|who)\b[^.,]*(?:\b(?:not|never|cannot)\b|n['’]t\b)|\bexcept\W*$", re.IGNORECASE
)


class Case(NamedTuple):
    question: Question
    option: int  # the one that was chosen
    passages: Sequence[Passage]  # as far as they were read


class Candidate(NamedTuple):
    claim: str  # the question and an option
    sentence: Passage
    found: (
        float  # the share of that option's words in the sentence, plus that of the question's in any passage
    )


def claims_of(case: Case) -> list[list[Candidate]]:
    """The candidates for each option that the answer says is true. "None of these" says that of none."""
    options = case.question["options"]
    if means_all(options[case.option]):
        claimed = [number for number, option in enumerate(options) if not speaks_of_all(option)]
    else:
        claimed = [] if speaks_of_all(options[case.option]) else [case.option]
    return [_candidates(case, option) for option in claimed]


def sentences_of(passage: Passage) -> Iterator[Passage]:
    """Each keeps the passage's context, and its quotation stands letter for letter in the passage's."""
    context = passage["text"][: passage.get("quote_start") or 0]
    for lead_in, sentence, _ in paragraph_excerpts(Paragraph(quotation(passage))):
        for quote in _QUOTES.findall(sentence):
            if not quote.endswith("?"):  # a review question states nothing
                yield {**passage, "text": context + lead_in + quote, "quote_start": len(context + lead_in)}


def _candidates(case: Case, option: int) -> list[Candidate]:
    question = case.question["question"][-MAX_QUESTION:]
    claim = f"{question} {case.question['options'][option]}"
    # Notes on iron may seem to answer a question on copper, but for that word, which they lack.
    known = _share(_terms(question), " ".join(passage["text"] for passage in case.passages))
    words = _own_words(case.question)
    candidates = {
        sentence["text"]: Candidate(claim, sentence, named + known)
        for passage in case.passages
        for sentence in sentences_of(passage)
        if (named := _naming(case, option, sentence, words))
    }
    nearest = sorted(candidates, key=lambda text: -len(stems(text) & stems(claim)))
    return [candidates[text] for text in nearest[:JUDGED]]


def _naming(case: Case, option: int, sentence: Passage, words: list[frozenset[str]]) -> float:
    """The share of the option's own `words` that the sentence holds. It is 0 if that speaks for another."""
    row = case.question
    denies = bool(_NEGATION.search(sentence["text"]))
    if (verdict := _VERDICTS.get(row["options"][option].lower().strip(". "))) is not None:
        return float(verdict == (denies == bool(_NEGATION.search(row["question"]))))
    if _ASKS_WHICH_NOT.search(row["question"][-MAX_QUESTION:]) and not denies:
        return 0
    named = [_share(own, sentence["text"]) for own in words]
    quoted = [_share(own, quotation(sentence)) for own in words]
    has_rival = max(named) > 2 * named[option] or (max(quoted) == 1 and not quoted[option])
    return 0 if has_rival and option == case.option else named[option]


def _own_words(row: Question) -> list[frozenset[str]]:
    """The terms that tell each option from the others. Stop words count only for one that has no more."""
    options = ["" if speaks_of_all(option) else option for option in row["options"]]
    named = [_terms(option, True) for option in options if option]
    shared = frozenset.intersection(*named) if len(named) > 1 else frozenset()
    asked = _terms(row["question"])
    return [(_terms(option) - shared - asked) or (_terms(option, True) - shared) for option in options]


def _share(terms: frozenset[str], text: str) -> float:
    return len(terms & _terms(text, True)) / max(len(terms), 1)


def _terms(text: str, with_stop_words: bool = False) -> frozenset[str]:
    exact = {_THOUSANDS.sub("", it).replace("−", "-").lower() for it in _EXACT.findall(text)}
    return (all_stems if with_stop_words else stems)(_EXACT.sub(" ", text)) | exact
