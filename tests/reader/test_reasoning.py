"""Local readers that write out their reasoning."""

from itertools import pairwise

import numpy as np
import pytest
import torch
import transformers
from tiny_models import SPECIAL, WORDS, make_model, passage, question
from tokenizers import normalizers

from anchorqa.reader.local import reasoning
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.local.saving import PROGRESS
from anchorqa.reader.predictions import CUT_SHORT, NO_VERDICT
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens.answer_type import answer_type
from anchorqa.reader.tokens.comparisons import is_comparison
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.runtime import provenance
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

VOCABULARY = [*WORDS, "A", "B", "C", "think", "close", "answer"]
# The question's last word decides the reply. [SEP] ends it.
REPLIES = [
    ["iron", "think", "A", "close", "answer", "is", "B", "[SEP]"],
    ["tin", "door", "[SEP]"],
    ["zinc"] * 2,
]
ROWS = [
    question(["gold", "lead", "box"], text=text, name=text)
    for text in ("what is in the iron", "tin", "a zinc")
]


@pytest.fixture(scope="module")
def reciter(tmp_path_factory):
    """A model whose next token depends on the last one alone, and whose own settings would sample."""
    ids = {word: index for index, word in enumerate([*SPECIAL, *VOCABULARY])}
    spelt = [{"think": "<think>", "close": "</think>"}.get(word, word) for word in VOCABULARY]
    folder = make_model(tmp_path_factory.mktemp("reciter"), "llama", spelt, hidden_size=36)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.backend_tokenizer.normalizer = normalizers.Sequence([])
    tokenizer.chat_template = "[CLS] {{ messages[0].content }}"
    tokenizer.save_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    for layer in model.model.layers:
        layer.self_attn.o_proj.weight.zero_()
        layer.mlp.down_proj.weight.zero_()
    model.model.embed_tokens.weight.copy_(torch.eye(len(ids), 36) * 99)  # which the last norm scales to 6
    logits = model.lm_head.weight.zero_()
    for word, following in (pair for reply in REPLIES for pair in pairwise(reply)):
        logits[ids[following], ids[word]] = 3
    logits[ids["C"], ids["is"]] = 2
    logits /= 6
    model.generation_config.update(do_sample=True, temperature=5.0)
    model.save_pretrained(folder)
    return folder


def scorer(folder, tokens=8, **hardware):
    prompt = Prompt(
        score="letter",
        chat=True,
        reasoning_tokens=tokens,
        template="{options} {question}",
        sort=False,
        rotations=1,
    )
    form = Format(kind="prompted", max_length=64, prompt=prompt)
    return PromptedScorer(Scoring(form=form, precision="fp32"), folder, Hardware(**hardware), 1)


def test_the_letters_are_scored_at_the_verdict_and_the_reply_is_kept(reciter):
    answered, *_ = scorer(reciter).score(ROWS)
    assert (answered["reply"], answered["unanswered"]) == ("<think> A </think> answer is B", None)
    others = len(SPECIAL) + len(VOCABULARY) - 2
    expected = np.array([0, 3, 2]) - np.log(np.exp(3) + np.exp(2) + others)
    np.testing.assert_allclose(answered["scores"], expected, atol=1e-3)


def test_a_reply_without_a_verdict_or_an_end_is_no_answer(reciter):
    _, vague, endless = scorer(reciter).score(ROWS)
    assert (vague["unanswered"], vague["reply"], vague["scores"]) == (NO_VERDICT, "door", [0, 0, 0])
    assert (endless["unanswered"], endless["reply"]) == (CUT_SHORT, " ".join(["zinc"] * 8))
    (cut,) = scorer(reciter, tokens=6).score(ROWS[:1])
    assert cut["reply"].endswith("answer is B")
    assert (cut["unanswered"], cut["scores"]) == (CUT_SHORT, [0, 0, 0])


def test_a_reply_does_not_depend_on_its_batch(tmp_path):
    (make_model(tmp_path, "llama") / "chat_template.jinja").write_text("[CLS] {{ messages[0].content }}")
    together, alone = ([row["reply"] for row in scorer(tmp_path, micro_batch=n).score(ROWS)] for n in (3, 1))
    assert together == alone
    assert len(set(together)) == 3


def test_a_stopped_job_goes_on_in_the_middle_of_a_reply(reciter, tmp_path, monkeypatch):
    expected = list(scorer(reciter).score(ROWS))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(provenance, "_job", {"key": "abc"})
    monkeypatch.setattr(reasoning, "SAVE_SECONDS", 0)
    reader = scorer(reciter)
    steps = []

    def stop_at_the_fifth(*_):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt

    reader.runner.network.model.register_forward_pre_hook(stop_at_the_fifth)
    with pytest.raises(KeyboardInterrupt):
        reader.score(ROWS)
    assert list(reader.score(ROWS)) == expected
    assert len(steps) == 8 + 1
    assert not list(PROGRESS.iterdir())


def test_a_limit_that_the_model_has_no_room_for_is_refused(reciter):
    with pytest.raises(UserError, match="reads at most 8 before its reply"):
        scorer(reciter, tokens=2040).score(ROWS)


def writer(folder, **prompt):
    form = Format(kind="prompted", max_length=64, prompt=Prompt(**prompt))
    return PromptedScorer(Scoring(form=form, precision="fp32"), folder, Hardware(), 1)


def test_a_short_answer_ends_at_its_quotation_mark_beside_questions_with_options(reciter, monkeypatch):
    monkeypatch.setattr(reasoning.Writer, "_reply", lambda *_: reasoning.Reply('Tin." It is', False))
    short, chosen = writer(reciter, chat=True).score([question([""], None, name="short"), ROWS[0]])
    assert (short["text"], short["unanswered"], len(chosen["scores"])) == ("Tin", None, 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where was the man who built St. Mary born?", "place"),
        ("In which year did it open?", "year"),
        ("Which poet wrote it?", "poet"),
        ("Which liquid cools the kiln?", "liquid"),
        ("Ice was heated. Who saw it?", "person"),
        ("When did it open?", "date"),
        ("When does a cell divide?", None),
        ("What causes rust?", None),
        ("Which of these is a gas?", None),
        ("What is its name?", None),
        ("Whose is it?", None),
    ],
)
def test_the_type_of_answer_is_told_by_the_first_words(text, expected):
    assert answer_type(text) == expected


def test_each_short_answer_begins_with_its_own_type(reciter, monkeypatch):
    reader = writer(reciter, chat=True)
    tokenizer = reader.encoder.tokenizer
    prompts = []
    monkeypatch.setattr(
        reasoning.Writer,
        "replies",
        lambda self: prompts.extend(self.prompts) or [reasoning.Reply("tin", True)] * len(self.prompts),
    )
    list(reader.score([question([""], None, text=text, name=text) for text in ("which door?", "gold?")]))
    for prompt, start in zip(prompts, ['The door is "', 'The answer is "'], strict=True):
        ids = tokenizer(start, add_special_tokens=False)["input_ids"]
        assert prompt[-len(ids) :] == ids


def test_a_short_answer_comes_after_the_thoughts(reciter):
    reader = writer(reciter, chat=True, score="letter", reasoning_tokens=8, short_answer="{question}")
    whole, cut = reader.score([question([""], None, text=text, name=text) for text in ("iron", "zinc")])
    assert (whole["text"], cut["text"], cut["unanswered"]) == ("answer is B", None, CUT_SHORT)


def test_an_encoder_decoder_writes_too(tmp_path):
    (written,) = writer(make_model(tmp_path, "t5")).score([question([""], None)])
    assert bool(written["text"]) != bool(written["unanswered"])


def test_only_a_comparison_is_answered_from_the_facts_that_were_written(reciter, monkeypatch):
    reader = writer(reciter, score="letter", chat=True, comparison_tokens=4, rotations=1)
    evidence = [passage("gold is in the box")]
    rows = [
        question(["gold", "tin"], evidence=evidence, text=text, name=text)
        for text in ("which is older, gold or tin?", "which is old?")
    ]
    prompts = []
    monkeypatch.setattr(reasoning.Writer, "_reply", lambda *_: reasoning.Reply("zinc door", True))
    reader.runner.network.model.base_model.register_forward_pre_hook(
        lambda _, __, inputs: prompts.extend(reader.encoder.tokenizer.batch_decode(inputs["input_ids"])),
        with_kwargs=True,
    )
    compared, plain = reader.score(rows)
    assert (compared["reply"], plain.get("reply")) == ("zinc door", None)
    (final,) = (prompt for prompt in prompts if "zinc door" in prompt)
    assert "box" not in final


@pytest.mark.parametrize(
    ("text", "options", "compares"),
    [
        ("Which kiln is hotter, the north or the south?", ["the north", "the south"], True),
        ("Which kiln is hotter, the north or the south?", [""], True),
        ("Are tin and zinc in the same group?", ["Yes", "No"], True),
        ("In a storm, what protects a mast or a tower?", ["A rod", "A fuse"], False),
        ("Does tin rust?", ["Yes", "No"], False),
    ],
)
def test_a_comparison_is_told_by_its_form(text, options, compares):
    assert is_comparison(question(options, text=text)) == compares
