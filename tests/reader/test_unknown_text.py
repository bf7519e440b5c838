"""Text that a tokenizer would mistake or lose."""

import transformers
from tiny_models import question
from tokenizers import Tokenizer, models, pre_tokenizers

from anchorqa.reader.predictions import ALIKE_OPTIONS
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.settings import Format, Prompt

SPECIAL = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}


def encoder_like_t5():
    """Its vocabulary itself holds the special tokens, and it knows no Greek."""
    passages = [(token, 0.0) for token in SPECIAL.values()] + [
        (chr(code), -5.0) for code in [*range(33, 127), 0x2581]
    ]
    backend = Tokenizer(models.Unigram(passages, unk_id=2))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIAL)
    return PromptEncoder(tokenizer, Format(kind="prompted", prompt=Prompt()))


def test_a_special_tokens_spelling_stays_text():
    encoder = encoder_like_t5()
    assert 1 in encoder.tokenizer("a </s>", split_special_tokens=True).input_ids
    (example,) = encoder.encode([question(["<pad>", "no"], text="Does </s> end <pad> it?")])
    assert {0, 1}.isdisjoint(token for sequence in example.sequences for token in sequence.ids)


def test_questions_whose_options_become_the_same_tokens_are_counted():
    encoder = encoder_like_t5()
    list(encoder.views([question(["α particle", "β particle", "γ particle"]), question(["α ray", "X ray"])]))
    assert encoder.counts[ALIKE_OPTIONS] == 1
