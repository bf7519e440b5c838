import itertools
import math
import random
import re
import threading
import time
from collections import Counter
from functools import partial
from types import SimpleNamespace

import httpx2
import openai
import pytest
from pydantic import ValidationError
from stand_in import chat_reply, picks_a_mentioned_option, questions_asked, serving
from tiny_models import passage, question

from anchorqa.reader import predictions
from anchorqa.reader.servers.identity import known_model_state, served_model_state
from anchorqa.reader.servers.replies import read_letter
from anchorqa.reader.servers.scorer import ServerScorer
from anchorqa.reader.servers.settings import Server, ServerScoring
from anchorqa.reader.tokens.settings import Format, Prompt
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import Hardware

KEY = "sk-not-a-real-key"
ROWS = [
    question(["tin", "iron"], evidence=[passage("Iron it is.")], text=f"Box {n}?", name=str(n))
    for n in range(5)
]
BY_LETTER = {"score": "letter", "chat": True, "rotations": 1}


def scorer(server, kept=None, prompt=BY_LETTER, hardware=None, **settings):
    form = Format(kind="server", prompt=Prompt(**prompt))
    scoring = ServerScoring(url=server.url, model="mine", form=form, **settings)
    return ServerScorer(scoring, Hardware(**{"retries": 0} | (hardware or {})), kept_replies=kept)


def scores(scorer, rows=ROWS[:1]):
    return [row["scores"] for row in scorer.score(rows)]


def test_letters_are_mapped_back_from_the_sorted_list_and_the_model_is_recorded():
    with serving() as server:
        reader = scorer(
            server, prompt=BY_LETTER | {"system": "Be brief."}, request={"temperature": None, "seed": 1}
        )
        assert scores(reader) == [[-3, -1.5]]
    (request,) = server.requests
    assert request["path"] == "/v1/chat/completions"
    assert request["body"]["seed"] == 1 and "temperature" not in request["body"]
    system, user = request["body"]["messages"]
    assert system == {"role": "system", "content": "Be brief."}
    assert user["content"].startswith("Iron it is.\n\nQuestion: Box 0?\nA. iron\nB. tin\n")
    assert reader.counts[predictions.SERVED_BY + "stand-in-7b"] == 1


def read(reply):
    counts = Counter()
    return read_letter(reply["choices"][0], "ABC", counts).scores, +counts


def test_the_list_counts_and_not_the_sampled_token_and_a_missing_letter_is_counted():
    found, counts = read(chat_reply("A", {"B": math.log(0.3), " B": math.log(0.2), "A": -1, "a": -4}))
    assert found == pytest.approx([-1, math.log(0.5), -4 - math.log(2)])
    assert counts == {predictions.BY_LISTED_LETTERS: 1, predictions.MISSING_LETTERS: 1}


def test_the_list_is_read_where_the_reply_names_its_letter():
    tokens = [
        ("Answer", {"Answer": -0.1, "A": -3}),
        (":", {":": 0}),
        (" C", {" C": -0.5, " A": -1, " B": -2}),
    ]
    assert read(chat_reply("Answer: C", tokens=tokens))[0] == [-1, -2, -0.5]


def predict(reply, **settings):
    """The prediction for one question, whose options tin and iron are listed as B and A."""
    with serving(reply if callable(reply) else lambda body: reply) as server:
        return next(scorer(server, **settings).score(ROWS[:1]))


def test_the_list_is_read_at_the_verdict_and_not_in_the_thoughts():
    early, late = {" B": -0.1, " A": -3}, {"B": -0.5, "A": -1, "C": -2}
    tokens = [("Is it", {}), (" B", early), ("?", {}), ("</think>", {}), ("B", late), (". Vitamin", {})]
    tokens += [(" B", early), (" B", early), ("ecause", {}), ("<|im_end|>", {})]
    apart = chat_reply("B. Vitamin B Because", tokens=tokens, reasoning_content="Is it B?")
    inline = chat_reply("Is it B?</think>B. Vitamin B Because", tokens=tokens)
    assert read(apart)[0] == read(inline)[0] == [-1, -0.5, -2]
    assert predict(apart)["scores"] == [-0.5, -1]


@pytest.mark.parametrize("listed", [None, {"B": -0.2}])
def test_a_letter_without_rivals_is_bare(listed):
    row = predict(chat_reply("B", listed))
    assert (row["scores"], row["is_bare"], row["unanswered"]) == ([0, -5], True, None)
    assert not predict(picks_a_mentioned_option)["is_bare"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (chat_reply(None), predictions.NO_VERDICT),
        (chat_reply("I cannot say", {"I": -0.1, "A": -9}), predictions.NO_VERDICT),
        (chat_reply("A magnet", tokens=[("A", {"A": 0, "B": -9})]), predictions.NO_VERDICT),
        (chat_reply("", tokens=[("Hm", {"Hm": -1, "B": -1})], reasoning="Hm"), predictions.NO_VERDICT),
        (chat_reply("A", {"A": 0, "B": -9}, finish="length"), predictions.CUT_SHORT),
        (chat_reply("The answer is B.", finish="length"), predictions.CUT_SHORT),
        (chat_reply("B", finish="content_filter"), predictions.FILTERED),
        (chat_reply(None, refusal="I cannot help."), predictions.FILTERED),
        ({"error": {"code": 403, "message": "Your input was flagged"}}, predictions.FILTERED),
    ],
)
def test_what_is_no_answer(reply, reason):
    row = predict(reply)
    assert (row["scores"], row["unanswered"]) == ([0, 0], reason)


def test_a_reply_with_no_letter_is_scored_if_it_might_well_have_begun_with_one():
    assert read(chat_reply("Iron", {"Iron": -1, "A": -3, "B": -1.5, "C": -4}))[0] == [-3, -1.5, -4]


def test_a_filtered_question_does_not_stop_the_others():
    def reply(body):
        is_filtered = "Box 2" in body["messages"][0]["content"]
        return (
            (400, {}, {"error": {"code": "content_filter"}})
            if is_filtered
            else picks_a_mentioned_option(body)
        )

    with serving(reply) as server:
        reasons = [row["unanswered"] for row in scorer(server).score(ROWS)]
    assert reasons == [None, None, predictions.FILTERED, None, None]


def test_a_rotation_with_no_answer_has_no_vote():
    replies = iter([chat_reply("A", {"A": -1, "B": -3}), chat_reply("A", finish="length")])
    row = predict(lambda body: next(replies), prompt=BY_LETTER | {"rotations": 2})
    assert (row["scores"], row["unanswered"]) == ([-3, -1], None)


def test_a_model_that_thinks_gets_room_and_its_thoughts_are_stored():
    def reply(body):
        if body["max_tokens"] < 3000:
            return chat_reply("", finish="length", reasoning="Is it")
        return chat_reply("B", reasoning="Is it A? No.")

    row = predict(reply)
    assert (row["scores"], row["reply"]) == ([0, -5], "<think>Is it A? No.</think>\nB")
    assert predict(reply, request={"max_tokens": 100})["unanswered"] == predictions.CUT_SHORT


def test_content_in_parts_is_read():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "A?"}]},
        {"type": "text", "text": "B"},
    ]
    assert predict(chat_reply(parts))["reply"] == "<think>A?</think>\nB"


def test_plain_text_always_runs_on_and_is_read_at_its_start():
    def plain(text, logprobs=None):
        reply = {"choices": [{"text": text, "finish_reason": "length", "logprobs": logprobs}]}
        return predict(reply, prompt=BY_LETTER | {"chat": False})

    assert plain(" B\n\nAnswer: A")["scores"] == [0, -5]
    assert plain(" B. tin is", {"tokens": [" B"], "top_logprobs": [{" B": -1, " A": -2}]})["scores"] == [
        -1,
        -2,
    ]
    assert plain(" A")["unanswered"] == predictions.CUT_SHORT


def hosted(refusals):
    """`refusals` gives, for a field, the most that it may be, the status, and the words."""

    def reply(body):
        for name, (most, status, words) in refusals.items():
            if name in body and (most is None or body[name] > most):
                return status, {}, {"error": {"message": words}}
        return picks_a_mentioned_option(body) if "logprobs" in body else chat_reply("A")

    return reply


REASONING_MODEL = {
    "max_tokens": (None, 400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    "temperature": (None, 400, "'temperature' does not support 0 with this model."),
    "logprobs": (None, 403, "You are not allowed to request logprobs from this model"),
}


@pytest.mark.parametrize(
    ("refusals", "counted", "expected"),
    [
        (
            REASONING_MODEL,
            {predictions.WITH_OTHER_LIMIT, predictions.WITHOUT_TEMPERATURE, predictions.WITHOUT_LOGPROBS},
            [-5, 0],
        ),
        (
            {"top_logprobs": (5, 400, "top_logprobs is at most 5")},
            {predictions.WITH_FEWER_LISTED},
            [-3, -1.5],
        ),
        (
            dict.fromkeys(["max_tokens", "max_completion_tokens"], (4000, 400, "'max_tokens' is too large")),
            {predictions.WITHOUT_LIMIT},
            [-3, -1.5],
        ),
    ],
)
def test_requests_are_adapted_and_counted_also_from_kept_replies(refusals, counted, expected, tmp_path):
    with serving(hosted(refusals)) as server:
        for _ in range(2):
            reader = scorer(server, tmp_path)
            assert scores(reader, ROWS) == [expected] * 5
            counts = {
                name: reader.counts[name] for name in predictions.REPORTED_COUNTS if reader.counts[name]
            }
            assert counts == dict.fromkeys(counted, 5)
    assert len(questions_asked(server)) <= 5 + 4


def test_a_field_of_the_users_is_never_dropped():
    with pytest.raises(UserError, match=r"temperature.*Change the reader's 'request'"):
        predict(hosted(REASONING_MODEL), request={"temperature": 0.5})


def ollama(context, tokens_per_word):
    """Drops the first turns of a chat that does not fit, and then cuts it."""

    def reply(body):
        turns = [len(message["content"].split()) * tokens_per_word for message in body["messages"]]
        while sum(turns) > context and len(turns) > 1:
            turns.pop(0)
        usage = {"prompt_tokens": min(sum(turns), context)}
        return chat_reply("B") | {"usage": usage, "system_fingerprint": "fp_ollama"}

    return reply


@pytest.mark.parametrize(("context", "tokens_per_word"), [(16, 1), (2048, 200)])
def test_a_prompt_that_was_cut_is_an_error_until_there_is_room(context, tokens_per_word):
    with pytest.raises(UserError, match=f"to {context:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        predict(ollama(context, tokens_per_word))
    assert predict(ollama(100_000, tokens_per_word))["scores"] == [0, -5]


@pytest.mark.parametrize(
    "fault",
    [{"error": {"code": 502, "message": "down"}}, {"error": "down"}, chat_reply("B", finish="error")],
)
def test_an_error_under_status_200_is_tried_again(fault):
    faults = [(200, {"Retry-After": "0.01"}, fault)]
    row = predict(
        lambda body: faults.pop() if faults else picks_a_mentioned_option(body), hardware={"retries": 1}
    )
    assert row["scores"] == [-3, -1.5]


def echo(body):
    """As vLLM does, with a start token in the offsets. Each token's log-probability is minus its length."""
    tokens = ["<s>", *re.findall(r"\s*\S+", body["prompt"]), " next"]
    offsets = [sum(map(len, tokens[:number])) for number in range(len(tokens))]
    values = [None, *(-len(token) for token in tokens[1:])]
    return {"choices": [{"logprobs": {"tokens": tokens, "text_offset": offsets, "token_logprobs": values}}]}


@pytest.mark.parametrize(
    ("normalise", "expected"), [("none", [-4, -7]), ("tokens", [-4, -3.5]), ("pmi", [0, 0])]
)
def test_likelihood_is_that_of_the_options_own_tokens(normalise, expected):
    with serving(echo) as server:
        assert scores(scorer(server, prompt={"normalise": normalise}), [question(["tin", "a door"])]) == [
            expected
        ]


def test_likelihood_is_refused_where_the_prompt_is_not_echoed(tmp_path):
    with (
        serving(lambda body: chat_reply("x", {"x": -1})) as server,
        pytest.raises(UserError, match="'letter'"),
    ):
        scores(scorer(server, tmp_path, prompt={}), ROWS)
    assert len(questions_asked(server)) == 1 and not list(tmp_path.glob("*/*/*.json"))


def test_retry_after_is_honoured():
    faults = [(429, {"Retry-After": "1"}, {}), (503, {"Retry-After": "0.01"}, {})]
    with serving(lambda body: faults.pop(0) if faults else picks_a_mentioned_option(body)) as server:
        assert scores(scorer(server, hardware={"retries": 2})) == [[-3, -1.5]]
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


def test_requests_run_side_by_side():
    together = threading.Barrier(4, timeout=20)

    def reply(body):
        if "Box 0" not in body["messages"][0]["content"]:
            together.wait()
        return picks_a_mentioned_option(body)

    with serving(reply) as server:
        assert scores(scorer(server), ROWS) == [[-3, -1.5]] * 5


def test_a_stopped_run_pays_for_nothing_twice_and_the_key_is_kept_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)

    def reply(body):
        is_last = "Box 4" in body["messages"][0]["content"]
        return (401, {}, {"error": f"bad key {KEY}"}) if is_last else picks_a_mentioned_option(body)

    with serving(reply) as server:
        with pytest.raises(UserError, match=r"401.*bad key \[the key\].*MY_KEY"):
            scores(scorer(server, tmp_path, key_env="MY_KEY"), ROWS)
        server.reply = picks_a_mentioned_option
        assert scores(scorer(server, tmp_path, key_env="MY_KEY"), ROWS) == [[-3, -1.5]] * 5
    assert [request["key"] for request in questions_asked(server)] == [f"Bearer {KEY}"] * 6
    assert [KEY in file.read_text() for file in tmp_path.rglob("*.json")] == [False] * 6


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((404, {}, {"error": "no such model"}), "404.*serves 'mine'"),
        ((500, {}, "oops"), "500: oops Run again later"),
        ((429, {"Retry-After": "180"}, {}), "Retry-After is '180'"),
        ((400, {}, {"error": "too long"}), "too long.*max_length"),
        ((200, {"Content-Type": "text/html"}, "<html>"), "gave no completion.*<html>"),
        ({"choices": []}, "gave no completion"),
        ({"error": {"code": 429, "message": "slow down"}}, "429.*slow down.*Run again later"),
        ((401, {}, {"error": "who are you"}), "No key was sent.*add 'key_env: MY_KEY'"),
    ],
)
def test_a_fault_is_named_with_what_to_do(reply, message):
    with serving(lambda body: reply) as server, pytest.raises(UserError, match=message):
        scores(scorer(server))


def test_a_server_that_is_down_is_named():
    with serving() as server:
        reader = scorer(server)
    with pytest.raises(UserError, match="cannot be reached"):
        scores(reader)


@pytest.fixture
def secrets(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-header\nAuthorization: Bearer secret-other"
    )
    monkeypatch.setenv("MY_KEY", KEY)


@pytest.mark.parametrize(("key_env", "sent"), [(None, None), ("MY_KEY", f"Bearer {KEY}")])
def test_a_server_gets_only_the_key_that_its_reader_names(secrets, key_env, sent):
    with serving() as server:
        scores(scorer(server, key_env=key_env))
    (request,) = server.requests
    assert request["key"] == sent and "secret" not in request["headers"]


@pytest.mark.parametrize(
    ("url", "is_openai"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example.org/v1", False),
        ("https://example.org/api.openai.com/v1", False),
    ],
)
def test_only_openais_own_address_gets_its_key(secrets, monkeypatch, url, is_openai):
    sent = []

    def reply(request):
        sent.append(request.headers)
        return httpx2.Response(200, json=chat_reply("B"))

    offline = partial(openai.DefaultHttpxClient, transport=httpx2.MockTransport(reply), trust_env=False)
    monkeypatch.setattr(openai, "DefaultHttpxClient", offline)
    scores(scorer(SimpleNamespace(url=url)))
    found = [sent[0].get(name) for name in ("Authorization", "OpenAI-Organization", "OpenAI-Project")]
    assert found == (
        ["Bearer secret-API_KEY", "secret-ORG_ID", "secret-PROJECT_ID"] if is_openai else [None] * 3
    )


def test_a_redirect_is_not_followed(secrets):
    with serving() as other, pytest.raises(UserError, match=r"307.*final address"):
        predict((307, {"Location": f"{other.url}/chat/completions"}, ""), key_env="MY_KEY")
    assert not other.requests


def test_a_key_that_a_reply_quotes_is_not_stored(secrets):
    assert predict(chat_reply(f"B\n{KEY}"), key_env="MY_KEY")["reply"] == "B\n[the key]"


@pytest.mark.parametrize(
    "settings",
    [
        {"request": {"api_key": "hunter2"}},
        {"request": {"apiKey": "hunter2"}},
        {"request": {"extra_headers": {"X-Mine": "hunter2"}}},
        {"request": {"fallbacks": [{"access_token": "hunter2"}]}},
        {"request": {"user": "sk-hunter2-hunter2"}},
        {"url": "http://me:hunter2@localhost/v1"},
        {"url": "http://localhost/v1?key=hunter2"},
    ],
)
def test_a_secret_in_the_settings_is_refused_and_not_repeated(settings):
    with pytest.raises(ValidationError, match="key_env") as error:
        Server(**settings)
    assert "hunter2" not in str(error.value)


def test_usual_fields_are_no_secrets_and_the_defaults_stay_out_of_names():
    request = {"max_tokens": 9, "stop_token_ids": [2], "eos_token": "x", "prompt_cache_key": "quiz"}
    assert Server(request=request, key_env=None).model_dump() == {"request": request}


def model(text="A", listed=None, noise=0.0, name="stand-in-7b", fingerprints=("fp",)):
    """With no `text`, it samples its words. Its machines take turns."""
    draws, machines = random.Random(0), itertools.cycle(fingerprints)

    def reply(body):
        noisy = listed and {token: value + draws.gauss(0, noise) for token, value in listed.items()}
        said = chat_reply(text or f"A. For reason {draws.random()}", noisy)
        return said | {"model": name, "system_fingerprint": next(machines)}

    return reply


LIKES_A, LIKES_A_MORE = {"A": -0.5, "B": -1, "C": -3}, {"A": -0.1, "B": -3, "C": -5}


def planned_run(server, folder):
    """The state that planning finds, and how many questions the job then asks."""
    before = len(server.requests)
    state = served_model_state(scorer(server).settings, folder)
    assert len(server.requests) <= before + 1
    server.requests.clear()
    scores(scorer(server, folder, model_state=state), ROWS[:2])
    assert known_model_state(scorer(server).settings, folder) == state
    return state, len(questions_asked(server))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"listed": LIKES_A, "noise": 0.1, "fingerprints": "xyz"}, {"listed": LIKES_A_MORE}),
        ({"listed": LIKES_A}, {"listed": LIKES_A, "name": "stand-in-8b"}),
        ({"listed": LIKES_A}, {}),
        ({"fingerprints": "xyz"}, {"text": "B"}),
        ({}, {"fingerprints": ["new"]}),
        ({"text": None}, {"text": None, "fingerprints": ["new"]}),
        ({"text": None, "fingerprints": "xyz"}, {"text": None, "name": "stand-in-8b"}),
    ],
)
def test_another_model_is_asked_anew_and_the_same_one_is_not(first, second, tmp_path):
    with serving(model(**first)) as server:
        assert [planned_run(server, tmp_path) for _ in range(3)] == [("", 2), ("", 0), ("", 0)]
        server.reply = model(**second)
        assert [planned_run(server, tmp_path) for _ in range(2)] == [("1", 2), ("1", 0)]
        settings = scorer(server).settings
    assert served_model_state(settings, tmp_path) == "1"  # the server is down


def test_one_odd_reply_costs_no_question(tmp_path):
    with serving(model()) as server:
        planned_run(server, tmp_path)
        odd = [chat_reply("B")]
        server.reply = lambda body: odd.pop() if odd else model()(body)
        assert planned_run(server, tmp_path) == ("1", 0)
        assert scores(scorer(server, tmp_path)) == [[-5, 0]]  # a run that was made before still answers


def test_a_model_that_refuses_what_the_last_one_took_is_another(tmp_path):
    with serving() as server:
        planned_run(server, tmp_path)
        server.reply = hosted(REASONING_MODEL)
        assert [planned_run(server, tmp_path)[0] for _ in range(2)] == ["1", "1"]


def test_a_finished_run_does_not_answer_with_another_model(tmp_path):
    with serving(model()) as server:
        reader = scorer(server, tmp_path)
        scores(reader)
        server.reply = model("B")
        with pytest.raises(UserError, match=r"another model.*Run the ensemble again"):
            scores(reader)
        assert planned_run(server, tmp_path) == ("1", 2)


def test_a_model_that_changes_during_a_job_fails_it(tmp_path):
    def reply(body):
        if "Box 1" in body["messages"][0]["content"]:
            server.reply = model("B")
        return chat_reply("A")

    with serving(reply) as server, pytest.raises(UserError, match="another model"):
        scores(scorer(server, tmp_path), ROWS)


def test_a_small_letter_is_the_answer_whatever_capitals_are_listed():
    assert read(chat_reply("b", {"b": -0.1, "A": -3, "C": -4}))[0] == [-5, 0, -5]


def test_a_log_probability_of_minus_9999_is_missing():
    found, counts = read(chat_reply("A", {"A": -0.5, "B": -1, "C": -9999.0}))
    assert found == pytest.approx([-0.5, -1, -1 - math.log(2)]) and counts[predictions.MISSING_LETTERS] == 1
    assert read(chat_reply("C", {"A": -5, "B": -6, "C": -9999.0}))[0] == [-5, -5, 0]


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_a_minute_of_429_is_waited_out(monkeypatch, headers):
    clock = [0.0]
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with serving(
        lambda body: (429, headers, {}) if clock[0] < 65 else picks_a_mentioned_option(body)
    ) as server:
        assert scores(scorer(server, hardware={"retries": 8})) == [[-3, -1.5]]


def test_a_question_whose_options_are_too_long_for_the_server_alone_is_unanswered():
    def reply(body):
        is_long = len(body["messages"][-1]["content"]) > 3000
        return (400, {}, "past the context length") if is_long else picks_a_mentioned_option(body)

    with serving(reply) as server:
        rows = scorer(server).score([question(["tin", "iron " * 1000]), ROWS[0]])
        assert [row["unanswered"] for row in rows] == [predictions.TOO_LONG, None]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("A, C", "AC"),
        ("The correct answers are A and C. B and D are liquids.", "AC"),
        ("<think>A and B?</think>The answers are **B** and **C**.", "BC"),
        ("A. gold\nC. tin", "AC"),
        ("B", "B"),
    ],
)
def test_several_letters_are_read_from_a_reply(reply, chosen):
    with serving(lambda _: chat_reply(reply)) as server:
        (found,) = scores(scorer(server), [question(["gold", "iron", "tin"], None) | {"choose": 2}])
    assert found == [0 if letter in chosen else -5 for letter in "ABC"]
    assert "all their letters" in server.requests[-1]["body"]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (chat_reply("Well.\n**Answer:** The U.S.\nSince"), "The U.S."),
        (chat_reply("Iron."), "Iron"),
        (chat_reply("Ir", finish="length"), None),
    ],
)
def test_a_server_writes_a_short_answer(reply, text):
    with serving(lambda _: reply) as server:
        (prediction,) = scorer(server).score([question([""], None)])
    assert (prediction["text"], bool(prediction["unanswered"])) == (text, not text)


def test_a_server_verifies_by_its_own_letters():
    with serving(lambda _: chat_reply("B", {"A": -3, "B": -1})) as server:
        assert scorer(server).log_odds_of_yes(["Is {it} so?"]) == [-2]
