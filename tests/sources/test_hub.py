"""Data sets by their Hub name. huggingface_hub's own client asks a stand-in on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants
from planning import planned

from anchorqa.commands.answer import Options, write_config
from anchorqa.config.load import load_for_run
from anchorqa.questions.read import read_questions
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.settings import HubDataset
from anchorqa.sources import checksum, download
from anchorqa.sources.hub import splits_of

COMMIT = "0123456789abcdef" * 2 + "01234567"
FILES = {
    f"{subset}/{split}-00000-of-00001.jsonl": json.dumps(
        {"question": f"Is this {subset} {split}?", "choices": ["yes", "no"], "answer": 0}
    ).encode()
    for subset in ("easy", "hard")
    for split in ("dev", "validation", "test")
}
SUBSETS = [
    {
        "config_name": subset,
        "data_files": [{"split": it, "path": f"{subset}/{it}-*"} for it in ("dev", "validation", "test")],
    }
    for subset in ("easy", "hard")
]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        content = FILES.get(path.removeprefix(f"/datasets/lab/exam/resolve/{COMMIT}/"))
        if path.removeprefix("/api/datasets/lab/exam") in ("", "/revision/refs/pr/1"):
            files = [{"rfilename": name} for name in ["README.md", *FILES]]
            info = {"id": "lab/exam", "sha": COMMIT, "siblings": files, "cardData": {"configs": SUBSETS}}
            content = json.dumps(info).encode()
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", hashlib.sha1(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if content and self.command == "GET":
            self.wfile.write(content)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield
        server.shutdown()


def test_validation_is_dev_and_the_commit_is_recorded(hub):
    plan = planned({"datasets": {"exam": {"hub": "lab/exam", "subset": "hard", "revision": "refs/pr/1"}}})
    splits = plan.config.datasets["exam"].splits
    (file,) = {plan.sources.path(source) for source in splits.values()}
    location = splits["dev"].location
    download.main(download.Settings(location), file, "datasets.exam")
    asked = [read_questions(file, splits[split].member) for split in ("dev", "test")]
    assert [row["question"] for rows in asked for row in rows] == [
        "Is this hard validation?",
        "Is this hard test?",
    ]
    with pytest.raises(UserError, match="has no split 'train', but dev, test, validation"):
        read_questions(file, splits["train"].member)
    checksum.main(checksum.Settings(location, None), file, Path("record.json"), "datasets.exam")
    assert json.loads(Path("record.json").read_text())["location"] == f"hf://datasets/lab/exam@{COMMIT}#hard"


def test_answer_pins_the_commit_and_names_only_the_splits_that_exist(hub):
    name = write_config("lab/exam", Options(subset="easy"))
    splits = load_for_run(Path(), []).datasets[name].splits
    assert (name, list(splits)) == ("lab_exam_easy", ["dev", "test"])
    assert splits["test"].location == f"hf://datasets/lab/exam@{COMMIT}#easy"
    with pytest.raises(UserError, match=r"several subsets.*easy, hard"):
        write_config("lab/exam", Options())
    with pytest.raises(UserError, match="does not give the data set lab/exan"):
        write_config("lab/exan", Options())


def test_an_overlay_from_the_hub_replaces_all_the_defaults_questions():
    first = {"datasets": {"arc_easy": {"hub": "a/b", "subset": "c", "train": None}}}
    second = {"datasets": {"arc_easy": {"dev": {"hub": "a/d", "split": "extra"}}}}
    dataset = planned(first, second).config.datasets["arc_easy"]
    assert [(source.location, source.member) for source in dataset.splits.values()] == [
        ("hf://datasets/a/d", "extra"),
        ("hf://datasets/a/b#c", "test"),
    ]
    assert dataset.corpora == ["arc"]


@pytest.mark.parametrize(
    ("subsets", "splits"),
    [
        ([], {"train": ["exam.csv"]}),
        ([], {"train": ["contest_train.csv"], "validation": ["my-dev.csv"], "test": ["test1.jsonl.gz"]}),
        ([], {"train": ["data/training/test.csv"], "test": ["data/eval/a.csv", "data/eval/b.csv"]}),
        ([], {"extra": ["data/extra-00000-of-00001.parquet"], "test": ["data/test-00000-of-00001-ab.csv"]}),
        ([{"config_name": "a", "data_files": "a/*.csv"}], {"train": ["a/x.csv"], None: ["a/b/x.csv"]}),
        (
            [{"config_name": "a", "data_dir": "a"}, {"config_name": "b", "data_dir": "b", "default": True}],
            {"test": ["b/test.csv"], None: ["a/test.csv"]},
        ),
        (
            [{"config_name": "a", "data_files": [{"split": "test", "path": ["x.csv", "**/y.csv"]}]}],
            {"test": ["a/b/y.csv", "x.csv"], None: ["test.csv"]},
        ),
    ],
)
def test_the_layouts_of_the_hubs_manual(subsets, splits):
    """The files under None are in no split."""
    files = [
        ".gitattributes",
        "README.md",
        "dataset_infos.json",
        *(it for its in splits.values() for it in its),
    ]
    assert splits_of(HubDataset(hub="a/b"), files, subsets) == {key: it for key, it in splits.items() if key}


def test_a_split_in_two_formats_is_read_once():
    files = ["test.jsonl", "data/test.parquet", "train.csv"]
    assert splits_of(HubDataset(hub="a/b"), files, []) == {
        "test": ["data/test.parquet"],
        "train": ["train.csv"],
    }


def test_the_converted_revision_keeps_its_subsets_apart():
    files = [
        f"{subset}/{split}/0000.parquet" for subset in ("easy", "hard") for split in ("partial-train", "test")
    ]
    expected = {"train": ["hard/partial-train/0000.parquet"], "test": ["hard/test/0000.parquet"]}
    assert splits_of(HubDataset(hub="a/b", subset="hard"), files, []) == expected
    with pytest.raises(UserError, match="has several subsets"):
        splits_of(HubDataset(hub="a/b"), files, [])


def test_answer_takes_a_split_under_a_name_of_its_own(hub):
    name = write_config("lab/exam", Options(subset="easy", split="validation"))
    assert name == "lab_exam_easy_validation"
    assert load_for_run(Path(), []).datasets[name].test.member == "validation"
    with pytest.raises(UserError, match="Choose one with --split"):
        write_config("lab/exam", Options(subset="easy", split="tset"))
