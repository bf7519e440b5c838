from itertools import permutations

import numpy as np
import pytest
from tiny_models import encode, load, passage, question

from anchorqa.reader.tokens.sequences import HIGHLIGHTED, OUTSIDE, PLAIN, Encoder
from anchorqa.reader.training.selection import choose

ROW = question(["iron", "gold"], evidence=[passage("a magnet"), passage("attracts")], text="what ?")
PARTS = {"d": "a magnet attracts", "q": "what ?", "o": "iron"}


def segments(runner, row):
    sequence = encode(runner, [row])[0].sequences[0]
    words = runner.network.tokenizer.convert_ids_to_tokens(sequence.ids.tolist())
    return " ".join(words[: sequence.first_segment]), " ".join(words[sequence.first_segment :])


@pytest.mark.parametrize("boundary", [1, 2, 3])
@pytest.mark.parametrize("names", ["".join(order) for order in permutations("dqo")])
def test_every_order_and_boundary(model, names, boundary):
    runner = load(model(), order=f"{names[:boundary]}|{names[boundary:]}")
    closed = [f"{PARTS[name]} [SEP]" for name in names]
    assert segments(runner, ROW) == (" ".join(["[CLS]", *closed[:boundary]]), " ".join(closed[boundary:]))


@pytest.mark.parametrize(
    ("family", "kind", "order", "expected"),
    [
        ("roberta", "encoder", "d|qo", "[CLS] a magnet attracts [SEP] [SEP] what ? [SEP] [SEP] iron [SEP]"),
        ("xlnet", "encoder", "d|qo", "a magnet attracts [SEP] what ? [SEP] iron [SEP] [CLS]"),
        ("openai-gpt", "gpt", "dq|o", "[start] a magnet attracts what ? [delimiter] iron [end]"),
        ("openai-gpt", "gpt", "o|qd", "[start] iron [delimiter] what ? a magnet attracts [end]"),
    ],
)
def test_each_family_has_its_own_special_tokens(model, family, kind, order, expected):
    assert " ".join(segments(load(model(family), kind, order), ROW)) == expected


def test_a_special_token_in_a_question_stays_text(model):
    assert segments(load(model()), ROW | {"question": "[SEP]"})[1] == "[ sep ] [SEP] iron [SEP]"


def overflowing(share):
    evidence = [passage("door " * 20, share=share)] * 90 + [passage("magnet " * 200, "abstract", share)]
    return question(["iron gold", "tin"], evidence=evidence)


def test_a_long_context_leaves_question_option_and_some_abstract_and_is_counted(model):
    runner = load(model(), length=64)
    document, rest = segments(runner, overflowing(0.5))
    assert rest == "what is in the box ? [SEP] iron gold [SEP]"
    assert (document.count("door"), document.count("magnet")) == (26, 26)
    encoder = Encoder(runner.network.tokenizer, runner.network.form)
    (example,) = encoder.encode([overflowing(0.5)])
    assert [sequence.cut for sequence in example.sequences] == [2000 - 52, 2000 - 53]
    assert encoder.counts["sentence tokens cut"] + encoder.counts["abstract tokens cut"] == 4000 - 105
    assert encoder.counts["question tokens cut"] == 0


def test_appending_lets_sentences_crowd_out_the_abstract(model):
    document, _ = segments(load(model(), length=64), overflowing(None))
    assert (document.count("door"), document.count("magnet")) == (52, 0)


def test_a_passage_is_the_document(model):
    row = {key: value for key, value in ROW.items() if key != "evidence"} | {"passage": "the door"}
    assert segments(load(model()), row)[0] == "[CLS] the door [SEP]"


def test_highlights_mark_document_tokens_only_and_follow_the_cut(model):
    evidence = [passage("a magnet attracts iron " * 3, share=0.5), passage("iron door " * 9, "abstract", 0.5)]
    row = question(["iron"], evidence=evidence, text="magnet ?") | {"highlights": [[[2, 8, 18, 22], [0, 4]]]}
    (example,) = encode(load(model("gpt2"), "gpt", "o|qd", 16, highlight=True), [row])
    sentence, abstract = [PLAIN, HIGHLIGHTED, PLAIN, HIGHLIGHTED, PLAIN], [HIGHLIGHTED, *[PLAIN] * 4]
    assert example.sequences[0].marks.tolist() == [*[OUTSIDE] * 5, *sentence, *abstract, OUTSIDE]


def test_a_dropped_share_follows_the_seed():
    kept = choose(4957, 0.546, None, seed=1)
    assert len(set(kept)) == 2250
    assert np.array_equal(kept, choose(4957, 0.546, None, seed=1))
    assert not np.array_equal(kept, choose(4957, 0.546, None, seed=2))
    assert set(choose(4957, 0.546, 100, seed=1)) < set(kept)
