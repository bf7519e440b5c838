import os
import re
import runpy
from pathlib import Path

import pytest
import yaml

from anchorqa.config.checks import idle_settings
from anchorqa.config.layers import Layer
from anchorqa.config.load import load
from anchorqa.config.merging import extended
from anchorqa.config.schema import Config
from anchorqa.kinds import KINDS
from anchorqa.reader.settings import UsersReader
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.kind import built_in
from anchorqa.runtime.settings import SourceFile

ROOT = Path(__file__).parents[2]
DEFAULTS = Layer.read(ROOT / "config.yaml")


def overlaid(*contents):
    return load([DEFAULTS, *(Layer("mine.yaml", content) for content in contents)])


def test_a_users_file_inherits_no_checksum_or_member():
    mine = [
        {"datasets": {"arc_easy": {"dev": source}}}
        for source in ({"path": "a", "member": "m"}, {"path": "b"})
    ]
    dataset = overlaid(*mine).datasets["arc_easy"]
    assert dataset.dev == SourceFile(location="b")
    assert dataset.test.sha256.startswith("6d2d5ab5")


def test_a_reader_lies_over_the_shared_defaults():
    config = overlaid({"reader_defaults": {"epochs": 7}, "readers": {"r": {"first_stage": {"epochs": 3}}}})
    reader, shared = config.readers["r"], config.reader_defaults
    assert (reader.epochs, reader.first_stage.epochs) == (7, 3)
    assert reader.first_stage.max_questions == shared.first_stage.max_questions


def test_strings_from_yaml_and_the_command_line_become_numbers_booleans_and_nulls():
    given = {
        "readers": {"r": {"learning_rate": "2e-5", "first_stage": "null"}},
        "hardware": {"compile": "false"},
    }
    config = overlaid(given)
    assert (config.readers["r"].learning_rate, config.readers["r"].first_stage) == (2e-5, None)
    assert config.hardware.compile is False


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"dataset": {}}, "dataset: unknown key. Did you mean 'datasets'?"),
        (
            {"readers": {"r": {"learning_rat": 1}}},
            "readers.r.learning_rat: 'kind: encoder' has no such key. Remove or correct it. "
            "Did you mean 'learning_rate'?",
        ),
        (
            {"reader_defaults": {"epochs": -1}},
            "reader_defaults.epochs: input should be greater than or equal to 0",
        ),
        ({"readers": {"r": {"order": "dqo"}}}, "readers.r.order: write d, q and o once each"),
        ({"reader_defaults": {"epoch": 1}}, "reader_defaults.epoch: 'kind: encoder' has no such key"),
        ({"readers": {"r": {"kind": "bert"}}}, "readers.r.kind: choose from bm25, encoder, "),
        ({"evidence": {"e": {"retrievers": [{"kind": "x"}]}}}, "evidence.e.retrievers[0].kind: choose from"),
        (
            {"ensembles": {"sample": {"members": [{"reader": "bm25", "order": "d|qo"}]}}},
            "ensembles.sample.members[0].order: its reader has 'kind: bm25'",
        ),
        ({"readers": {"r": {"unsure": {"reader": "r"}}}}, "readers.r.unsure: neither BM25 nor the reader"),
        (
            {"ensembles": {"sample": {"members": ["bm25"]}}},
            "ensembles.sample.members[0]: expected a map, as in {reader: NAME} (found 'bm25')",
        ),
        ({"readers": {"a/b": {}}}, "readers.a/b: a name holds only letters, digits, _ and -"),
        (
            {"readers": {"r": {"train_on": ["arc_eazy"]}}},
            "readers.r.train_on: datasets has no entry 'arc_eazy'",
        ),
        ({"corpora": {"c": {}}}, "corpora.c: give either 'files' or 'wiki'"),
        ({"datasets": {"d": {"test": {"member": "m"}}}}, "datasets.d.test: give either 'path' or 'url'"),
        ({"datasets": {"d": {"test": {"path": "p", "sha": "1"}}}}, "datasets.d.test.sha: unknown key"),
        (
            {"ensembles": {"sample": {"members": [{"reader": "linkd"}]}}},
            "ensembles.sample.members[0].reader: readers has no entry 'linkd'. Did you mean 'linked'?",
        ),
    ],
)
def test_a_fault_is_named_with_its_file_and_key(content, message):
    with pytest.raises(UserError, match=re.escape(f"mine.yaml: {message}")):
        overlaid(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"readers:\n  a: {}\nreaders:\n  b: {}\n", "line 3: the key 'readers' comes twice"),
        (b"readers:\n\ta: {}\n", "line 2: .* indent with spaces"),
        (b"data_dir:here", "holds no keys"),
        ("data_dir: é.".encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_faulty_yaml_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(UserError, match=f"mine.yaml.*{message}"):
        Layer.read(tmp_path / "mine.yaml")


def test_a_config_in_a_pipe_is_refused():
    reading, writing = os.pipe()
    os.write(writing, b"data_dir: here")
    os.close(writing)
    with os.fdopen(reading), pytest.raises(UserError, match=r"is a pipe.*Save it to a file"):
        Layer.read(Path(f"/dev/fd/{reading}"))


def test_a_config_from_notepad_with_an_emptied_section_is_read(tmp_path):
    (tmp_path / "mine.yaml").write_bytes(b"\xef\xbb\xbfdata_dir: here\r\n\r\nreaders:\r\n#  a: {}\r\n")
    assert load([DEFAULTS, Layer.read(tmp_path / "mine.yaml")]) == overlaid({"data_dir": "here"})


def test_the_reference_is_current_and_names_every_key():
    text = (ROOT / "docs/reference.md").read_text()
    assert text == runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"](), "run make docs"
    named = {word for code in re.findall(r"`([^`\n]+)`", text) for word in re.findall(r"\w+", code)}
    kinds = [built_in(job, name) for job in KINDS for name in KINDS[job]]
    schemas = [model.model_json_schema() for model in (Config, UsersReader, *kinds)]
    sections = [*schemas, *(section for schema in schemas for section in schema.get("$defs", {}).values())]
    keys = {key for section in sections for key in section.get("properties", ())}
    assert {"lm_weight", "key_env", "query_prefix", "title_anchors"} <= keys
    assert keys - named <= {"location", "sha256", "member"}  # configuration.md explains a source


def test_the_local_benchmark_config_sets_sources_only():
    real, default = load([DEFAULTS, Layer.read(ROOT / "benchmarks/real.yaml")]), overlaid()
    sources = dict.fromkeys(["data_dir", "corpora", "datasets"], True)
    sources |= {
        "wikis": {"default": {"dump": True, "vectors": {"relatedness"}}, "large": True}
        | {f"{corpus}_wiki": True for corpus in real.corpora},
        "linkers": {"default": {"gold"}},
    }
    sources |= {
        "evidence": {name: {"extra_corpora"} for name in ("default_articles", "default_article_chains")}
        | {"trivia_linked": True, "trivia_unlinked": True},
        "ablations": {"following"},
        "ensembles": {name for name in real.ensembles if re.search("^trivia|^following|_untrained", name)},
    }
    assert real.model_dump(exclude=sources) == default.model_dump(exclude=sources)
    for name in ("arc_challenge", "arc_easy", "openbookqa"):
        assert real.ensembles[f"{name}_untrained"].members == default.ensembles[name].members[1:]


@pytest.mark.parametrize("kind", ["nli", "prompted"])
def test_a_kind_in_the_shared_defaults_is_the_same_as_on_the_reader(kind):
    direct = overlaid({"readers": {"r": {"kind": kind, "epochs": 1}}}).readers["r"]
    assert (
        overlaid({"reader_defaults": {"kind": kind, "epochs": 1}, "readers": {"r": {}}}).readers["r"]
        == direct
    )


@pytest.mark.parametrize("count", [0, 5, 40])
def test_a_key_of_the_shared_defaults_means_the_same_however_many_stand_beside_it(count):
    shipped = DEFAULTS.content["reader_defaults"]
    beside = dict(list(shipped.items())[:count])
    given = beside | {"kind": "nli", "epochs": shipped["epochs"], "max_length": shipped["max_length"]}
    reader = overlaid({"reader_defaults": given, "readers": {"r": {}}}).readers["r"]
    assert (reader.epochs, reader.max_length) == (1, 96)


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        ({"highlight": True}, "highlight"),
        ({"kind": "bm25", "epochs": 3}, "epochs"),
        ({"kind": "my:Scorer", "model": "m"}, "model"),
        ({"options": {"a": 1}}, "options"),
        ({"kind": "prompted", "order": "q|od"}, "order"),
        ({"kind": "similarity", "lora": {"rank": 4}}, "lora"),
    ],
)
def test_a_key_of_another_kind_is_refused_unless_it_is_only_inherited(entry, key):
    kind = entry.get("kind", "encoder")
    with pytest.raises(UserError, match=f"mine.yaml: readers.r.{key}: 'kind: {kind}' has no such key"):
        overlaid({"readers": {"r": entry}})
    for under in ({"reader_defaults": {key: entry[key]}}, {"readers": {"r": {key: entry[key]}}}):
        assert not hasattr(overlaid(under, {"readers": {"r": {"kind": kind}}}).readers["r"], key)


def test_a_shared_key_goes_only_to_the_address_beside_it():
    shared = {"url": "http://127.0.0.1:1/v1", "key_env": "MINE"}
    served = {"kind": "server", "model": "m"}
    readers = {"same": served, "other": served | {"url": "http://127.0.0.1:2/v1"}}
    config = overlaid({"reader_defaults": shared, "readers": readers})
    assert [config.readers[name].key_env for name in readers] == ["MINE", None]
    as_init_wrote = shared | {"key_env": "OPENAI_API_KEY"}
    assert overlaid({"reader_defaults": as_init_wrote, "readers": readers}).readers["same"].key_env is None


def test_an_overlay_with_another_address_takes_no_key_along():
    reader = {"kind": "server", "model": "m", "url": "http://127.0.0.1:1/v1", "key_env": "MINE"}
    below = Layer("below", {"readers": {"moved": reader, "same": reader}})
    above = Layer("above", {"readers": {"moved": {"url": "http://127.0.0.1:2/v1"}, "same": {"model": "n"}}})
    readers = load([DEFAULTS, below, above]).readers
    assert (readers["moved"].key_env, readers["same"].key_env) == (None, "MINE")


def warnings_for(*layers):
    return list(idle_settings([DEFAULTS, *layers], load([DEFAULTS, *layers])))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ({"readers": {"r": {"kind": "prompted", "max_questions": 20}}}, "use anchorqa run NAME --limit N"),
        (
            {"readers": {"r": {"kind": "nli", "learning_rate": 1}}},
            "learning_rate has no effect on a reader that does not",
        ),
        (
            {"evidence": {"e": {"abstract_sentences": 1}}},
            "evidence.e.abstract_sentences has no effect without a 'linker'",
        ),
        (
            {
                "evidence": {"e": {"dense": {}, "rerank": {}}},
                "readers": {"r": {"kind": "bm25", "evidence": "e"}},
            },
            "It ignores dense, rerank of evidence.e",
        ),
        (
            {
                "readers": {
                    name: {"prompt": {"normalise": "tokens"}} for name in ("default_reading", "default_free")
                }
            },
            "readers.default_reading.prompt.normalise has no effect with 'score: letter'",
        ),
        (
            {
                "sweeps": {
                    name: {
                        "dataset": "sample",
                        "reader": name,
                        "grid": {"prompt.normalise": ["none", "tokens"]},
                    }
                    for name in ("default_reading", "quick_reading")
                }
            },
            "sweeps.default_reading.grid.prompt.normalise has no effect with 'score: letter'",
        ),
    ],
)
def test_a_given_setting_without_effect_gets_one_warning(content, warning):
    (given,) = warnings_for(Layer("mine.yaml", content))
    assert warning in given


def test_inherited_settings_and_the_shipped_files_get_no_warning():
    inheriting = {"reader_defaults": {"learning_rate": 1, "kind": "nli"}, "readers": {"r": {"kind": "bm25"}}}
    assert warnings_for(DEFAULTS, Layer("mine.yaml", inheriting)) == []
    assert warnings_for(*map(Layer.read, sorted(ROOT.glob("workflow/presets/*.yaml"), reverse=True))) == []


@pytest.mark.parametrize(
    "mine",
    [
        {"reader_defaults": {"first_stage": {"epochs": 5}}},
        {"readers": {"linked": {"first_stage": {"epochs": 5}}}},
    ],
)
def test_a_first_stage_that_default_ensembles_skip_gets_a_warning(mine):
    assert any("whose members skip it" in warning for warning in warnings_for(Layer("mine.yaml", mine)))


@pytest.mark.parametrize(
    "shared",
    [
        {"model": "me/mine", "revision": "abc", "epochs": 3, "max_length": 64},
        {"kind": "gpt", "order": "dq|o", "highlight": True, "lm_weight": 2},
        {"kind": "prompted", "prompt": {"score": "letter"}, "lora": {"rank": 4}},
        {"kind": "prompted", "prompt": {"template": "{context} Q: {question} A:"}},
    ],
)
def test_reader_defaults_leave_the_defaults_untrained_members_alone(shared):
    def what_counts(reader):
        return reader.model_dump(include={"model", "revision", "epochs", "max_length", "lora", "first_stage"})

    before, after = overlaid().readers, overlaid({"reader_defaults": shared}).readers
    for name in ("default_closed", "default_free", "default_near", "default_support", "strong_closed"):
        assert what_counts(after[name]) == what_counts(before[name])
    assert after["default_free"].prompt == before["default_free"].prompt


def test_a_copy_of_the_defaults_changes_nothing():
    assert overlaid(DEFAULTS.content) == overlaid()


def test_a_copy_of_the_earlier_default_reading_stays_the_small_reader():
    earlier = extended(DEFAULTS.content, ["readers"])["readers"]["quick_reading"]
    config = overlaid({"readers": {"default_reading": earlier}})
    assert config.readers["default_reading"] == config.readers["quick_reading"]


def test_a_date_that_does_not_exist_is_named_with_its_place(tmp_path):
    (tmp_path / "mine.yaml").write_text("wikis:\n  default: {date: 2024-06-31}\n")
    with pytest.raises(UserError, match=r"mine\.yaml, line 2: '2024-06-31' cannot be read"):
        Layer.read(tmp_path / "mine.yaml")


def test_the_readmes_configs_and_every_preset_load_without_a_warning():
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    ollama = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/servers.md").read_text(), re.DOTALL)[0]
    assert len(examples) == 2
    for text in [*examples, ollama]:
        assert warnings_for(*(Layer("README", yaml.safe_load(part)) for part in (examples[0], text))) == []
    for name in ("harness", "knowledge", "paper"):
        assert warnings_for(Layer.read(ROOT / f"workflow/presets/{name}.yaml")) == []
