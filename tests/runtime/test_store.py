import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorqa.runtime import protection, shards
from anchorqa.runtime.digests import content_digest, remembered_digest
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.store import Work
from anchorqa.runtime.tables import declare, read_record, write_rows

NUMBERS = declare(1, n=pa.int64())
NESTED = declare(1, texts=pa.list_(pa.string()), pair=pa.struct({"flag": pa.bool_(), "n": pa.int32()}))
PAIRS = st.fixed_dictionaries({"flag": st.none() | st.booleans(), "n": st.integers(0, 1)})
TEXTS = st.lists(st.none() | st.sampled_from(["", "a", "aa"]), max_size=2)
ROWS = st.lists(st.fixed_dictionaries({"texts": st.none() | TEXTS, "pair": st.none() | PAIRS}), max_size=4)


@pytest.fixture(autouse=True)
def in_a_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, numbers, counts=None):
    write_rows(path := Path("results", name), NUMBERS, ({"n": n} for n in numbers), counts)
    return path


def numbers_in(path):
    return pq.read_table(path)["n"].to_pylist()


@settings(max_examples=60)
@given(ROWS, ROWS, st.integers(0, 4))
def test_digests_are_equal_exactly_when_the_rows_are(rows, others, cut):
    with tempfile.TemporaryDirectory() as folder:
        whole, first, second, other = (Path(folder, f"{name}.parquet") for name in "abcd")
        write_rows(whole, NESTED, rows)
        write_rows(first, NESTED, rows[:cut], {"a count": 1}, group_size=1)
        write_rows(second, NESTED, rows[cut:])
        write_rows(other, NESTED, others)
        assert content_digest([whole]) == content_digest([first, second])
        assert (content_digest([whole]) == content_digest([other])) == (rows == others)


def test_all_of_a_users_json_counts():
    digests = set()
    for origin in "ab":
        Path("quiz.json").write_text(f'{{"provenance": "{origin * (1 + len(digests))}"}}')
        digests.add(remembered_digest([Path("quiz.json")]))
    assert len(digests) == 2


def test_work_is_reused_for_the_same_task_and_rows_only():
    output = table("out.parquet", [7])
    Work("task", [table("in.parquet", [1, 2])], [output]).save()
    output.unlink()
    assert not Work("task", [table("in.parquet", [2, 1])], [output]).restore()
    assert not Work("other", [table("in.parquet", [1, 2])], [output]).restore()
    assert Work("task", [table("in.1of2.parquet", [1]), table("in.2of2.parquet", [2])], [output]).restore()
    assert numbers_in(output) == [7]


def test_an_output_that_is_moved_away_and_edited_is_independent_of_the_store():
    work = Work("task", [], [table("out.parquet", [7])])
    work.save()
    for _ in range(2):
        work.writes[0].replace("mine.parquet").write_bytes(b"PAR1")
        assert work.restore() and numbers_in(work.writes[0]) == [7]


def test_a_stored_output_that_was_damaged_is_not_reused():
    work = Work("task", [], [table("out.parquet", [7])])
    work.save()
    next(Path("results/.finished").rglob("1of1/out.parquet")).write_bytes(b"PAR1")
    assert not work.restore()


def test_the_last_two_versions_are_kept():
    works = [Work(task, [], [Path("results/out.parquet")]) for task in "abc"]
    for work in works:
        table("out.parquet", [1])
        work.save()
    assert [work.restore() for work in works] == [False, True, True]


def test_finished_shards_are_cut_anew_with_their_counts():
    Work("task", [], [table("out.1of2.parquet", [1, 2], {"cut": 3})]).save()
    thirds = [Path(f"results/out.{number}of3.parquet") for number in (1, 2, 3)]
    assert not Work("task", [], thirds[:1]).restore()
    Work("task", [], [table("out.2of2.parquet", [3, 4, 5], {"cut": 4})]).save()
    assert all(Work("task", [], [third]).restore() for third in thirds)
    assert [numbers_in(third) for third in thirds] == [[1], [2, 3], [4, 5]]
    assert sum(read_record(third)["counts"].get("cut", 0) for third in thirds) == 7
    table("out.3of3.parquet", [5])
    with pytest.raises(UserError, match="do not fit together"):
        shards.main(thirds, Path("results/joined.parquet"))
    with pytest.raises(UserError, match="do not fit together"):
        Work("next", thirds, [Path("results/next.parquet")]).restore()


def test_readers_with_other_names_share_work_but_no_file():
    first = Work("task", [table("contexts/a/test.parquet", [1])], [table("predictions/a/test.parquet", [7])])
    first.save()
    second = Work(
        "task", [table("contexts/b/test.parquet", [1])], [Path("results/predictions/b/dev.parquet")]
    )
    assert second.is_finished() and second.restore()
    assert numbers_in(second.writes[0]) == [7] and not second.writes[0].samefile(first.writes[0])
    shutil.rmtree("results/.finished/predictions/a")
    assert second.restore()
    other_rows = [table("contexts/c/test.parquet", [2])]
    assert not Work("task", other_rows, [Path("results/predictions/c/test.parquet")]).restore()


def test_shared_work_is_cut_into_the_shards_that_are_asked_for():
    Work("task", [], [table("predictions/a/test.parquet", [1, 2, 3])]).save()
    halves = [Path(f"results/predictions/b/test.{number}of2.parquet") for number in (1, 2)]
    assert all(Work("task", [], [half]).restore() for half in halves)
    assert list(map(numbers_in, halves)) == [[1], [2, 3]]


def test_work_is_not_shared_where_the_path_says_what_the_settings_do_not():
    Work("task", [], [table("hits/notes/top5/test.parquet", [1])]).save()
    assert not Work("task", [], [Path("results/hits/notes/top50/test.parquet")]).restore()


def test_a_checkpoint_is_shared_only_with_the_start_that_it_records():
    start, twin, first = (table(f"checkpoints/{name}/history.parquet", [1]).parent for name in "abc")
    Work("task", [start], [first]).save()
    assert not Work("task", [twin], [first.with_name("d")]).restore()
    assert Work("task", [start], [first.with_name("d")]).restore()
    assert numbers_in(first.with_name("d") / "history.parquet") == [1]


def test_forced_work_reuses_nothing_until_it_is_done_again():
    for name in ("a/test", "b/test.1of2", "b/test.2of2", "b/test"):
        (work := Work("task", [], [table(f"predictions/{name}.parquet", [1])])).save()
    work.force()
    assert not work.is_finished() and not work.restore()
    table("predictions/b/test.parquet", [8, 9])
    work.save()
    half = Path("results/predictions/b/test.1of2.parquet")
    assert Work("task", [], [half]).restore() and numbers_in(half) == [8]


def test_a_held_checkpoint_refuses_training_and_comes_back():
    checkpoint = Path("results/checkpoints/long")
    checkpoint.mkdir(parents=True)
    (checkpoint / "training.json").write_text("{}")
    protection.hold(checkpoint, "it took days")
    (checkpoint / "training.json").unlink()
    with pytest.raises(UserError, match="it took days"):
        protection.refuse_if_held(checkpoint)
    protection.release([checkpoint])
    assert (checkpoint / "training.json").read_text() == "{}"
    protection.refuse_if_held(checkpoint)


def test_a_file_behind_a_link_in_a_folder_counts():
    Path("elsewhere").mkdir()
    Path("notes").mkdir()
    Path("notes/more").symlink_to("../elsewhere")
    before = remembered_digest([Path("notes")])
    Path("elsewhere/new.txt").write_text("Ice melts.")
    assert remembered_digest([Path("notes")]) != before
