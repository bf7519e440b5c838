"""The ways to show a reader a question: without it, with pooled evidence, passage by passage."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_models import box_questions, passage, question, schedule

from anchorqa.contexts.schema import POOLED
from anchorqa.reader.kinds.similarity import support
from anchorqa.reader.local.packing import MODEL_TYPES
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.local.runner import Runner
from anchorqa.reader.local.scorer import ModelScorer
from anchorqa.reader.settings import Mix, Scoring
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.reader.training.loop import Training
from anchorqa.reader.training.selection import mixed
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

FACTS = ["iron is in the box", "a magnet attracts the iron door in the box.", "tin is tin."]


def form(length=64, **prompt):
    template = "{context} {question}" if prompt.get("question", True) else "{context} a"
    template += " {options}" * (prompt.get("score") == "letter")
    return Format(kind="prompted", max_length=length, prompt=Prompt(template=template, **prompt))


def scorer(folder, form):
    return ModelScorer(Scoring(form=form, precision="fp32"), folder, Hardware(), 1)


def prompt_of(reader, row):
    (example,) = reader.encoder.encode([row])
    ids = example.sequences[0].ids[: example.shared]
    return reader.runner.network.tokenizer.decode(ids, skip_special_tokens=True)


def pooled(options=("iron", "gold"), facts=FACTS, text="what?"):
    return question(options, evidence=[passage(fact, POOLED) for fact in facts], text=text)


def test_the_question_can_be_left_out(model):
    assert prompt_of(scorer(model("llama"), form(question=False)), question(["iron", "tin"])) == "a"


def test_an_unfinished_sentence_has_a_template_of_its_own(model):
    reader = scorer(model("llama"), form(unfinished="door {question}"))
    assert prompt_of(reader, question(["iron", "tin"], text="a magnet attracts")) == "door a magnet attracts"
    assert prompt_of(reader, question(["iron", "tin"], text="what?")) == "what ?"


@pytest.mark.parametrize("options", [["iron", "gold"], ["iron", "gold", "tin", "lead", "zinc"]])
def test_whole_pooled_sentences_fill_the_room_whatever_the_number_of_options(model, options):
    assert (
        prompt_of(scorer(model("llama"), form(16)), pooled(options))
        == "iron is in the box . tin is tin . what ?"
    )


def test_the_best_sentence_can_stand_next_to_the_question(model):
    reader = scorer(model("llama"), form(16, best_last=True))
    assert prompt_of(reader, pooled()) == "tin is tin . iron is in the box . what ?"


def test_passage_by_passage_the_probabilities_are_averaged(model):
    (together,) = scorer(model("llama"), form(pieces=2)).score([pooled()])
    alone = scorer(model("llama"), form()).score([pooled(facts=[fact]) for fact in FACTS[:2]])
    mean = np.exp([row["scores"] for row in alone]).mean(axis=0)
    np.testing.assert_allclose(np.exp(together["scores"]), mean, rtol=1e-3)


@pytest.mark.parametrize("family", MODEL_TYPES)
def test_a_prompt_that_is_shared_in_training_gives_the_gradient_of_separate_sequences(model, family):
    without_dropout = {"attn_pdrop": 0, "embd_pdrop": 0, "resid_pdrop": 0} if family == "gpt2" else {}
    runner = Runner.load(model(family, **without_dropout), form(), "fp32", Hardware(), 1)
    examples = list(
        runner.network.encoder().encode([pooled(["iron", "a gold door", "tin box"]), question(["a", "b c"])])
    )
    training = Training(runner, examples, [], schedule())
    assert runner.network.packs
    gradients = []
    for packs in (True, False):
        runner.network.packs = packs
        training.backward(examples, step=0)
        gradients.append(torch.cat([value.grad.flatten() for value in training.parameters.values()]))
    assert gradients[0].norm() > 0.05
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_training_contexts_are_mixed_in_the_given_shares():
    rows = box_questions(1000)
    for number, row in enumerate(rows):
        row["evidence"] = [[passage(str(number))]] * 4
    changed = list(mixed(rows, Mix(irrelevant=0.3, absent=0.1), seed=0))
    absent = sum(not row["evidence"][0] for row in changed)
    own = sum(row == before for row, before in zip(changed, rows, strict=True))
    assert (absent, own) == (pytest.approx(100, abs=30), pytest.approx(600, abs=45))
    assert [row["answer"] for row in changed] == [row["answer"] for row in rows]


def test_support_comes_from_the_passages_that_are_near_the_question():
    asked, near, far = np.array([[1, 0, 0], [0.8, 0.6, 0], [0, 0, 1]])
    assert support(asked, np.array([0, 1, 0]), [near, far]) == pytest.approx(0.6)
    assert support(asked, np.array([0, 0, 1]), [near, far]) == pytest.approx(0, abs=1e-6)
    assert support(asked, near, []) == pytest.approx(0.8)


def test_an_empty_prompt_is_refused(model):
    empty = Format(kind="prompted", max_length=64, prompt=Prompt(template="{context}", question=False))
    reader = scorer(model("gpt2"), empty)
    reader.encoder.tokenizer.backend_tokenizer.post_processor = None  # so that it adds no start token
    with pytest.raises(UserError, match="is empty"):
        list(reader.score([question(["iron", "tin"])]))


def test_two_readers_of_one_model_share_its_weights_and_keep_their_own_scores(model):
    row = pooled()
    short = scorer(model("llama"), form(16))
    alone = list(short.score([row]))
    long = ModelScorer(
        Scoring(form=form(64), precision="fp32"), model("llama"), Hardware(), 1, earlier_scorer=short
    )
    assert long.runner.network is short.runner.network
    assert list(long.score([row])) != alone == list(short.score([row]))


def test_several_letters_are_scored_as_lists_and_added_up_by_option(model):
    reader = PromptedScorer(
        Scoring(form=form(score="letter", rotations=1), precision="fp32"), model("llama"), Hardware(), 1
    )
    row = question(["gold", "iron", "tin"], None) | {"choose": 2}
    ((view,),) = reader.encoder.conversations([row])
    lists = ["A, B", "A, C", "B, A", "B, C", "C, A", "C, B"]
    (each,) = reader.runner.score(
        [reader.encoder.conversation_tokenizer.example(replace(view, replies=lists))]
    )
    expected = [
        np.log(sum(np.exp(it) for named, it in zip(lists, each, strict=True) if letter in named))
        for letter in "ABC"
    ]
    np.testing.assert_allclose(next(reader.score([row]))["scores"], expected, atol=1e-4)
