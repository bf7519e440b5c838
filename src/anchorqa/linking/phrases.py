"""Finds noun phrases and names with spaCy, and the shorter spans that each backs off to."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from anchorqa.entities.words import words
from anchorqa.linking.passages import Passage, Span
from anchorqa.runtime.errors import UserError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

MAX_CHARACTERS = 100_000
MAX_TOKENS = 6
MAX_NAME_TOKENS = 12
# A text this short is tagged by guesswork: as an option, "melting" is a verb to spaCy.
FRAGMENT_TOKENS = 3

# What a name may hold between its capitalised words.
_JOINERS = """
    a an and as at but by da de del der di du for from in into la le of on or the to van von with
    n't n’t 's ’s 'm 're 'll , . : - & ! ?
"""
_NOUNS = ("NOUN", "PROPN")
_MODIFIERS = (*_NOUNS, "ADJ")
_PLURALS_IN_I = "alveoli bacilli bronchi cacti foci fungi loci nuclei nucleoli octopi radii stimuli villi"
_PLURALS_IN_AE = "algae amoebae antennae formulae hyphae larvae nebulae pupae supernovae tracheae vertebrae"
_PLURALS_IN_A = "atria bacteria cilia flagella maxima minima ova paramecia phyla quanta spectra strata"
_SINGULARS = (
    *(("ies", "y"), ("ves", "f"), ("ves", "fe"), ("s", ""), ("es", "")),
    *(("ae", "a"), ("i", "us"), ("a", "um"), ("a", "on")),
)
# Plurals of science that spaCy often takes for singulars, above all where one is a whole option.
_IRREGULAR = {
    **{word: word.removesuffix("i") + "us" for word in _PLURALS_IN_I.split()},
    **{word: word.removesuffix("e") for word in _PLURALS_IN_AE.split()},
    **{word: word.removesuffix("a") + "um" for word in _PLURALS_IN_A.split()},
    "criteria": "criterion",
    "ganglia": "ganglion",
    "genera": "genus",
    "mitochondria": "mitochondrion",
    "phenomena": "phenomenon",
    "stomata": "stoma",
    "taxa": "taxon",
    "viscera": "viscus",
}


def load_parser(model: Path) -> "Language":
    import spacy

    try:
        return spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise UserError(
            f"{model} is no spaCy model: {error}. Correct spacy_model, or set it to null to have one fetched."
        ) from None


def parse(nlp: "Language", texts: Iterable[str]) -> Iterator[Passage]:
    return map(passage_of, nlp.pipe(map(within_limit, texts), batch_size=64))


def within_limit(text: str, place: str = "A text") -> str:
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            f"{place} has {len(text):,} characters, and the linker takes {MAX_CHARACTERS:,}. Shorten it."
        )
    return text


def passage_of(doc: "Doc") -> Passage:
    """The possible mentions of a tagged and parsed text."""
    sentences = [number for number, sentence in enumerate(doc.sents) for _ in sentence]
    ranges = sorted({*_phrase_spans(doc), *_fragment(doc), *_name_spans(doc)})
    spans = [_span(doc, first, last, sentences[first]) for first, last in ranges]
    return Passage(doc.text, spans, [word for word in words(doc.text) if not doc.vocab[word].is_stop])


def span_at(doc: "Doc", start: int, end: int) -> Span:
    """The span of a mention that someone has marked, whether it is a noun phrase or not."""
    tokens = doc.char_span(start, end, alignment_mode="expand") or doc[:1]
    sentence = sum(earlier.end <= tokens.start for earlier in doc.sents)
    span = _span(doc, tokens.start, tokens.end - 1, sentence)
    if (span.start, span.end) == (start, end):
        return span
    return Span(start, end, sentence, [dictionary_key(doc.text[start:end])])


def _span(doc: "Doc", first: int, last: int, sentence: int) -> Span:
    end = doc[last].idx + len(doc[last])
    return Span(doc[first].idx, end, sentence, _forms(doc, first, last))


def _phrase_spans(doc: "Doc") -> Iterator[tuple[int, int]]:
    """The first and last token of every run within a noun phrase that ends in a noun."""
    inside = _in_phrase(doc)
    for last in doc:
        if not _may_close(last):
            continue
        for first in range(last.i, max(last.i - MAX_TOKENS, -1), -1):
            if not inside[first]:
                break
            if _may_open(doc[first]):
                yield first, last.i


def _name_spans(doc: "Doc") -> Iterator[tuple[int, int]]:
    """Runs of capitalised words. A title, such as "Gone with the Wind", need not be a noun phrase."""
    for first in filter(_is_capitalised, doc):
        # Any word is capitalised at a sentence's start, and "The Sun" is no newspaper there.
        shortest = 3 if first.is_sent_start and first.is_stop else 2
        for last in doc[first.i + 1 : first.i + MAX_NAME_TOKENS]:
            may_close = _is_capitalised(last) or last.is_digit
            if last.is_sent_start or not (may_close or last.lower_ in _JOINERS.split()):
                break
            if may_close and last.i - first.i + 1 >= shortest:
                yield first.i, last.i


def _is_capitalised(token: "Token") -> bool:
    return token.text[0].isupper()


def _in_phrase(doc: "Doc") -> list[bool]:
    # The chunker drops nouns where the parse fails, and stops before "of", as in "speed of light".
    inside = [token.pos_ in _MODIFIERS or token.lower_ in ("-", "'s", "’s", *_IRREGULAR) for token in doc]
    for token in doc[1:]:
        inside[token.i] |= token.lower_ == "of" and doc[token.i - 1].pos_ in _NOUNS
    for chunk in doc.noun_chunks:
        inside[chunk.start : chunk.end] = [True] * len(chunk)
    return inside


def _fragment(doc: "Doc") -> Iterator[tuple[int, int]]:
    tokens = [token for token in doc if not (token.is_punct or token.is_space)]
    if 0 < len(tokens) <= FRAGMENT_TOKENS and tokens[-1].i - tokens[0].i < MAX_TOKENS:
        first = next((token for token in tokens if _may_open(token)), None)
        if first is not None and _has_content(tokens[-1]):
            yield first.i, tokens[-1].i


def _has_content(token: "Token") -> bool:
    return not token.is_stop and any(character.isalpha() for character in token.text)


def _may_open(token: "Token") -> bool:
    # "First" and "full" are stop words to spaCy, and open "first law" and "full moon".
    return _has_content(token) or (token.pos_ in _MODIFIERS and token.is_alpha)


def _may_close(token: "Token") -> bool:
    """Whether a noun names a thing. That of "light-year" or "living cell" only describes another."""
    hyphenated = not token.whitespace_ and token.doc[token.i + 1 : token.i + 2].text == "-"
    is_noun = token.pos_ in _NOUNS or token.lower_ in _IRREGULAR
    return is_noun and _has_content(token) and token.dep_ != "amod" and not hyphenated


def _forms(doc: "Doc", first: int, last: int) -> list[str]:
    """The span as written, then with its head noun in the singular: "states of matter" inflects "states"."""
    tokens = list(doc[first : last + 1])
    head = next((i - 1 for i, token in enumerate(tokens) if i and token.lower_ == "of"), len(tokens) - 1)
    before = "".join(token.text_with_ws for token in tokens[:head])
    after = tokens[head].whitespace_ + "".join(token.text_with_ws for token in tokens[head + 1 :])
    forms = [before + word + after for word in [tokens[head].text, *_uninflected(tokens[head])]]
    return list(dict.fromkeys(dictionary_key(form) for form in forms))


def _uninflected(token: "Token") -> list[str]:
    word = token.lower_
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    # spaCy takes "Magnets" at the start of a sentence for a name, and keeps a name's ending.
    unsure = token.tag_ in ("NNP", "VBZ") and word.endswith("s") and (token.is_sent_start or token.is_lower)
    if token.tag_ not in ("NNS", "NNPS") and not unsure:
        return []
    by_rule = [word.removesuffix(plural) + ending for plural, ending in _SINGULARS if word.endswith(plural)]
    return [form for form in [token.lemma_, *by_rule] if len(form) > 2]


def dictionary_key(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
