"""Chat templates, shots, PMI, and options that are tokenised in their place."""

import numpy as np
import pytest
import transformers
from tiny_models import make_model, passage, question
from tokenizers import Tokenizer, models, normalizers

from anchorqa.contexts.schema import CONTEXTS
from anchorqa.reader.local.packing import MODEL_TYPES
from anchorqa.reader.local.prompted_scorer import PromptedScorer
from anchorqa.reader.predictions import TOO_LONG
from anchorqa.reader.settings import Scoring
from anchorqa.reader.tokens.conversation import Conversation
from anchorqa.reader.tokens.prompts import PromptEncoder
from anchorqa.reader.tokens.settings import Format, Prompt, Shots
from anchorqa.reader.tokens.shots import ShotPool
from anchorqa.reader.tokens.tokenising import ConversationTokenizer
from anchorqa.reader.tokens.words import WordTokenizer
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware
from anchorqa.runtime.tables import write_rows

CHAT = (
    "{% for message in messages %}[CLS] {{ message.role }} {{ message.content }} [SEP] {% endfor %}"
    "{% if add_generation_prompt %}[CLS] assistant {% endif %}"
)
TRAIN = [
    question(["iron", "gold"], "A", [passage("iron attracts.")], "what is a magnet?", "1"),
    question(["tin", "a door"], "B", [passage("a door is tin.")], "what is tin?", "2"),
    question(["lead", "zinc"], "B", [passage("zinc is zinc.")], "what is in the door?", "3"),
    question(["lead", "zinc"], None, text="what has no answer?", name="4"),
]
ROWS = [
    question(["iron", "a gold door", "tin box"], evidence=[passage("iron is in the box.")]),
    question(["zinc", "the lead"], text="what?", name="r"),
    question(["zinc", "the lead"], text="What is  TIN?", name="s"),
]


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    write_rows(path := tmp_path_factory.mktemp("shots") / "train.parquet", CONTEXTS, TRAIN)
    return path


@pytest.fixture(scope="module")
def chat_model(tmp_path_factory):
    words = ["system", "user", "assistant", "iron", "tin", "what", "?", "[", "]", "sep", "a", "b", "box"]
    folder = make_model(tmp_path_factory.mktemp("chat"), "llama", words)
    (folder / "chat_template.jinja").write_text(CHAT)
    return folder


def form(length=64, **prompt):
    return Format(
        kind="prompted", max_length=length, prompt=Prompt(**{"template": "{context} {question}"} | prompt)
    )


def scorer(folder, form, shots=None):
    return PromptedScorer(Scoring(form=form, precision="fp32"), folder, Hardware(), 1, shots=shots)


def scores(scorer, rows=ROWS):
    return np.concatenate([row["scores"] for row in scorer.score(rows)])


def test_a_chat_is_tokenised_as_the_tokenizer_itself_would(chat_model):
    reader = scorer(chat_model, form(chat=True, system="a box"))
    (example,) = reader.encoder.encode([question(["iron", "tin box"], text="what?")])
    messages = [{"role": "system", "content": "a box"}, {"role": "user", "content": "what?"}]
    tokenizer = reader.encoder.tokenizer
    expected = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert example.sequences[1].ids.tolist() == expected + tokenizer.convert_tokens_to_ids(["tin", "box"])
    assert example.shared == len(expected)


@pytest.mark.parametrize("text", ["[SEP]", "\ue0000\ue001 [SEP]", "{{ 1 }} [SEP] [CLS]"])
def test_a_users_text_in_a_chat_never_becomes_a_special_token(chat_model, text):
    reader = scorer(chat_model, form(chat=True, system=text))
    (example,) = reader.encoder.encode([question([text, "tin"], evidence=[passage(text)], text=text)])
    tokens = reader.encoder.tokenizer.convert_ids_to_tokens(example.sequences[0].ids.tolist())
    assert (tokens.count("[CLS]"), tokens.count("[SEP]"), tokens.count("sep")) == (3, 2, 4)


def test_a_model_without_a_chat_template_is_refused(model):
    with pytest.raises(UserError, match="has no chat template"):
        scores(scorer(model("llama"), form(chat=True)))


def chat_text(chat_model, template, **prompt):
    tokenizer = transformers.AutoTokenizer.from_pretrained(chat_model)
    tokenizer.chat_template = template
    asked = Conversation("1", [], "what?", ["A", "B"], 0)
    return ConversationTokenizer(tokenizer, Prompt(chat=True, score="letter", **prompt))._text(asked)


def test_a_template_that_asks_for_the_date_gets_the_same_one_every_day(chat_model):
    template = "{% if strftime_now is defined %}{{ 'On ' + strftime_now('%d %B %Y, %Y-%m-%d') }}{% endif %}"
    assert chat_text(chat_model, template + TURNS) == "On 01 January 2025, 2025-01-01<user>what?<assistant>"


TURNS = "{% for message in messages %}<{{ message.role }}>{{ message.content }}{% endfor %}"
OPENING = TURNS + "{% if add_generation_prompt %}<assistant>"
CHANNELS = TURNS.replace("}}>", "}}>{{ '<final>' if message.role == 'assistant' }}")


@pytest.mark.parametrize(
    ("template", "answering", "thinking"),
    [
        (OPENING + "{{ '<think>\\n' }}{% endif %}", "<think>\n\n</think>\n\n", "<think>\n"),
        (OPENING + "[THINK]{% endif %}", "[THINK]\n[/THINK]\n\n", "[THINK]"),
        (OPENING + "{{ '<think></think>' if not enable_thinking }}{% endif %}", "<think></think>", ""),
        (CHANNELS + "{% if add_generation_prompt %}<assistant>{% endif %}", "<final>", ""),
    ],
)
def test_a_letter_is_never_scored_inside_a_thought(chat_model, template, answering, thinking):
    assert chat_text(chat_model, template) == f"<user>what?<assistant>{answering}"
    assert chat_text(chat_model, template, reasoning_tokens=9) == f"<user>what?<assistant>{thinking}"


@pytest.mark.parametrize("added", ["", "<system>Be kind.", "<system>Be kind.<end>"])
def test_the_system_message_that_a_template_adds_can_be_left_out(chat_model, added):
    turns = "{% for message in messages %}<{{ message.role }}>{{ message.content }}<end>{% endfor %}"
    template = added + turns + "{{ '<assistant>' if add_generation_prompt }}"
    assert chat_text(chat_model, template) == f"{added}<user>what?<end><assistant>"
    assert chat_text(chat_model, template, default_system=False) == "<user>what?<end><assistant>"


def test_the_reply_can_be_begun_for_the_model_and_for_its_shots(chat_model, train):
    prompt = {"chat": True, "score": "letter", "template": "{question} {options}", "reply_start": "box"}
    reader = scorer(chat_model, form(**prompt, option="{letter} {text}", shots=2), train)
    (example,) = reader.encoder.encode([question(["iron", "tin"], text="what?")])
    text = reader.encoder.tokenizer.decode(example.sequences[1].ids)
    assert text.endswith("user what ? a iron b tin [SEP] [CLS] assistant box b")
    assert text.count("assistant box") == 3
    assert example.shared == example.length - 1


def test_text_that_questions_or_rotations_start_with_is_computed_once(model):
    template = "a magnet attracts iron . {context} {question} {options}"
    reader = scorer(model("llama"), form(score="letter", template=template, option="{letter} {text}"))
    rows = [
        question(["iron", "gold", "tin"], evidence=[passage(f"{word} " * 20)]) for word in ("door", "box")
    ]
    read = []
    embeddings = reader.runner.network.model.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, inputs, __: read.append(inputs[0].numel()))
    found = [row["rotations"] for row in reader.score(rows)]
    # [CLS] and the template's words; the evidence, the question and "A"; the rest of each list, and [SEP].
    assert read == [6, 2 * (20 + 6 + 1 + 3 * 6)]
    reader.runner.network.packs = False
    np.testing.assert_allclose(found, [row["rotations"] for row in reader.score(rows)], atol=1e-4)


def test_feed_forward_blocks_skip_padding_and_the_last_what_predicts_nothing(model):
    reader = scorer(model("llama"), form())
    computed = []
    for layer in reader.runner.network.model.model.layers:
        layer.mlp.up_proj.register_forward_hook(lambda _, inputs, __: computed.append(inputs[0].shape[:-1]))
    scores(
        reader, [question(["iron", "tin"], text="what?"), question(["iron", "tin"], text="is a box a door?")]
    )
    assert computed[-2:] == [(3 + 7,), (2,)]


def sentencepiece(merges=()):
    """Like the tokenizers of Phi-3 and Mistral, it puts a word's mark before every text."""
    tokens = ["▁", "a", "b", ":", *("".join(pair) for pair in merges)]
    backend = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, list(merges)))
    backend.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend)


def endings(tokenizer):
    example = ConversationTokenizer(tokenizer, Prompt()).example(Conversation("1", [], "ab:", ["a", "b"], 0))
    return [
        tokenizer.convert_ids_to_tokens(tokens.ids[example.shared :].tolist()) for tokens in example.sequences
    ]


def test_an_option_gains_no_spurious_mark():
    tokenizer = sentencepiece([("▁", "a"), ("▁", "b")])
    assert tokenizer.tokenize(" a") == ["▁", "▁a"]
    assert endings(tokenizer) == [["▁a"], ["▁b"]]


def test_a_token_that_fuses_with_one_option_is_scored_with_all():
    assert endings(sentencepiece([("▁", "a"), ("▁", "b"), (":", "▁a")])) == [[":▁a"], [":", "▁b"]]


def texts(train, row, **prompt):
    settings = form(**prompt)
    encoder = PromptEncoder(WordTokenizer(), settings, ShotPool(settings.prompt.shots, train))
    return next(encoder.conversations([row]))[0]


def test_shots_are_answered_examples_before_the_question(train):
    *shots, asked = texts(train, ROWS[1], shots=3).text().split("\n\n")
    assert asked == "what?"
    assert sorted(shots) == [
        "a door is tin. what is tin? a door",
        "iron attracts. what is a magnet? iron",
        "zinc is zinc. what is in the door? zinc",
    ]


def test_a_shot_by_letter_names_the_place_of_its_answer_in_the_sorted_list(train):
    shots = texts(train, ROWS[1], shots=3, score="letter", template="{question}\n{options}").shots
    assert ("what is tin?\nA. a door\nB. tin", "A") in shots


def test_the_seed_chooses_the_shots_and_the_question_is_never_one(train):
    pools = [ShotPool(Shots(count=2, seed=seed), train) for seed in range(12)]
    assert len({tuple(shot["id"] for shot in pool.for_question(ROWS[0])) for pool in pools}) > 2
    assert {shot["id"] for pool in pools for shot in pool.for_question(ROWS[2])} == {"1", "3"}
    with pytest.raises(UserError, match="has 2 answered questions beside question s"):
        ShotPool(Shots(count=3), train).for_question(ROWS[2])


def test_shots_displace_no_evidence(train):
    row = question(["iron", "tin"], evidence=[passage("door " * 50)], text="what?")
    assert texts(train, row, shots=3, length=16).asked == "door " * 13 + "what?"


@pytest.mark.parametrize("family", MODEL_TYPES)
def test_shots_that_are_computed_once_give_the_scores_of_whole_prompts(model, train, family):
    reader = scorer(model(family), form(shots={"count": 2, "seed": 3}), train)
    lengths = []
    embeddings = reader.runner.network.model.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, inputs, __: lengths.append(inputs[0].numel()))
    reader.runner.micro_batch = 1
    shared = scores(reader, ROWS * 2)
    assert sum(lengths) < sum(example.tokens for example in reader.encoder.encode(ROWS * 2)) - 60
    reader.runner.micro_batch = 4
    np.testing.assert_allclose(scores(reader, ROWS * 2), shared, atol=1e-3)
    reader.runner.network.packs = False
    np.testing.assert_allclose(scores(reader, ROWS * 2), shared, atol=1e-3)


def test_shots_past_a_sliding_window_are_scored_rightly(model, train):
    reader = scorer(model("mistral", sliding_window=16), form(16, shots=2), train)
    found = scores(reader)
    reader.runner.network.packs = False
    np.testing.assert_allclose(found, scores(reader), atol=1e-3)


def test_shots_that_the_model_has_no_room_for_are_refused(model, train):
    with pytest.raises(UserError, match="reads at most 20"):
        scores(scorer(model("gpt2", n_positions=20), form(16, shots=2), train))


def test_pmi_is_the_likelihood_less_that_with_no_question(model):
    plain = scores(scorer(model("llama"), form()))
    free = scores(scorer(model("llama"), form(template="the box", question=False)))
    found = scores(scorer(model("llama"), form(normalise="pmi", question_free="the box")))
    np.testing.assert_allclose(found, plain - free, atol=1e-4)


def test_a_template_that_reads_only_a_list_of_parts_gets_one(chat_model):
    template = TURNS.replace(
        "{{ message.content }}", "{% for part in message.content %}{{ part.text }}{% endfor %}"
    )
    assert chat_text(chat_model, template) == "<user>what?<assistant>"


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        ("Hello", {}),
        (TURNS.replace("messages", "messages if message.role != 'system'"), {"system": "Be brief."}),
    ],
)
def test_a_template_that_drops_a_message_is_refused(chat_model, template, prompt):
    with pytest.raises(UserError, match="drops or changes a part of the prompt"):
        chat_text(chat_model, template, **prompt)


@pytest.mark.parametrize(
    ("head", "kept"),
    [
        ("[gMASK]<system>Be nice.", "[gMASK]"),
        ("<system>Be nice.<tools>none", "<tools>none"),
        ("[gMASK]", "[gMASK]"),
    ],
)
def test_only_the_default_system_message_is_left_out(chat_model, head, kept):
    assert chat_text(chat_model, head + TURNS, default_system=False) == f"{kept}<user>what?<assistant>"


@pytest.mark.parametrize("prompt", [{}, {"score": "letter", "template": "{context} {question} {options}"}])
def test_long_options_lengthen_the_prompt_and_past_the_models_limit_only_they_are_unanswered(
    tmp_path, prompt
):
    folder = make_model(tmp_path, "llama", max_position_embeddings=300)
    evidence = [passage("iron is in the box.")]
    rows = [question(["tin", "gold " * words], evidence=evidence, name=str(words)) for words in (1, 100, 400)]
    short, long, too_long = scorer(folder, form(**prompt)).score(rows)
    assert max(short["tokens_read"]) < 64 < max(long["tokens_read"])
    assert long["tokens_cut"] == [0, 0]
    assert [row.get("unanswered") for row in (short, long, too_long)] == [None, None, TOO_LONG]
