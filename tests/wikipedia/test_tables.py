from pathlib import Path

import pytest
from wikipedia.exports import Built, export, page, write

from anchorqa.retrieval import wiki as corpus
from anchorqa.retrieval.settings import WikiPart
from anchorqa.wikipedia import articles, heldout
from anchorqa.wikipedia.settings import HeldOut

FIRST = [
    page(
        "Iron",
        "{{Infobox x|phase=[[solid state]]|ore=[[Ore]]}}Iron 🧲.\n==A==\nB.[[Category:M]][[Category:M]]",
    ),
    page("Magnet", "[[Iron|Fe]], [[iron]], [[iron]], [[magnet]]s"),
    page("Solid", "[[Nowhere|metal]] [[Ferrum|metal]] [[Ping|metal]] [[Iron#Uses|metal]] [[Metal]]"),
    page("Metal", "A or B.{{disambig}}[[Category:D]]"),
    page("List of ores", "Ores."),
    page("Ferrum", redirect="Element 26"),
    page("Element 26", redirect="Iron"),
    page("Solid state", redirect="Solid"),
    page("Ping", redirect="Pong"),
    page("Pong", redirect="Ping"),
]
SECOND = [page("Iron", "Another [[magnet]]. [[Category:X]]"), page("Zinc", "Zinc.")]


def build(folder, **options):
    dumps = [write(folder / f"{index}.xml", export(pages)) for index, pages in enumerate([FIRST, SECOND])]
    return Built(folder, dumps, **options)


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wiki"))


def test_anchors_are_counted_over_all_targets(wiki):
    # Eleven anchors: five in Solid, four in Magnet and two in Iron's infobox.
    assert wiki.rows("anchors") == [
        ("fe", "Iron", 1, 1.0, 5 / 11),
        ("iron", "Iron", 2, 1.0, 5 / 11),
        ("magnets", "Magnet", 1, 1.0, 1 / 11),
        ("metal", "Iron", 2, 2 / 5, 5 / 11),
        ("solid state", "Solid", 1, 1.0, 1 / 11),
    ]


def test_anchors_that_reach_no_article_are_counted_by_reason(wiki):
    assert wiki.counts("anchors") == {
        "anchors to articles": 7,
        "dropped: anchors to disambiguation pages": 1,
        "dropped: anchors to missing pages": 2,
        "dropped: anchors to redirects that reach no article": 1,
        "rows": 5,
    }


def test_redirects_are_followed_to_their_end(wiki):
    assert wiki.rows("redirects") == [("Element 26", "Iron"), ("Ferrum", "Iron"), ("Solid state", "Solid")]


def test_only_articles_are_rows_and_the_first_source_wins(wiki):
    assert wiki.rows("articles", "title", "source") == [("Iron", 0), ("Magnet", 0), ("Solid", 0), ("Zinc", 1)]
    assert wiki.rows("abstracts")[0] == ("Iron", "Iron 🧲.")
    assert wiki.counts("pages")["dropped: repeated titles"] == 1


def test_articles_keep_the_links_that_reach_an_article(wiki):
    links = dict(wiki.rows("articles", "title", "links"))
    assert links["Solid"] == [
        {"start": 6, "end": 11, "title": "Iron"},
        {"start": 18, "end": 23, "title": "Iron"},
    ]
    assert links["Iron"] == links["Zinc"] == []


def test_properties_are_distinct_and_follow_redirects(wiki):
    expected = ["category:M", "infobox:ore=Ore", "infobox:phase=Solid"]
    assert wiki.rows("properties") == [("Iron", name) for name in expected]


def test_links_may_arrive_in_any_batches(tmp_path, wiki, monkeypatch):
    monkeypatch.setattr(articles, "LINK_BATCH", 2)
    assert build(tmp_path).rows("articles") == wiki.rows("articles")


def test_a_folder_name_is_no_pattern(tmp_path, wiki):
    folder = tmp_path / "it's [a]*" / "title=b"
    folder.mkdir(parents=True)
    assert build(folder).tables() == wiki.tables()


def test_a_wiki_without_pages_has_empty_tables(tmp_path):
    empty = Built(tmp_path, [write(tmp_path / "a.xml", export([]))])
    assert empty.rows("articles") == empty.rows("anchors") == []


def test_held_out_pages_give_nothing_and_stay_link_targets(tmp_path, wiki):
    text = "[[Iron|metal]] [[Zinc]]"
    dumps = [write(tmp_path / "a.xml", export([page("Iron", "[[Zinc|Zn]][[Category:M]]")]))]
    dumps.append(write(tmp_path / "b.xml", export([page("Zinc", text)])))
    held = Built(tmp_path, dumps, held_out=HeldOut(share=0.999, max_pages=9, sources=[0]))
    assert held.rows("heldout", "title", "links") == [("Iron", [{"start": 0, "end": 2, "title": "Zinc"}])]
    assert held.rows("articles", "title") == held.rows("abstracts", "title") == [("Zinc",)]
    assert held.rows("anchors", "mention", "title") == [("metal", "Iron"), ("zinc", "Zinc")]
    assert held.rows("properties") == []


def chosen(numbers, max_pages):
    pages = [{"page": n, "title": f"P{n}", "source": 0, "kind": "article"} for n in numbers]
    return {
        row["page"] for row in heldout.choose(pages, HeldOut(share=0.1, max_pages=max_pages, sources=[0]))
    }


def test_the_held_out_share_depends_on_titles_alone():
    assert 160 < len(chosen(range(2000), 999)) < 240
    assert chosen(range(1000), 999) == {n for n in chosen(range(2000), 999) if n < 1000}


def test_max_pages_caps_the_held_out_pages():
    assert len(chosen(range(2000), 50)) == 50


def test_the_sample_wiki_parses(tmp_path):
    sample = Built(tmp_path, [Path(__file__).parents[2] / "workflow" / "sample" / "wiki.xml"])
    abstracts = dict(sample.rows("abstracts"))
    assert "iron" in abstracts["Magnet"]
    assert not [text for text in abstracts.values() if not text or "{{" in text or "[[" in text]


@pytest.mark.workflow
def test_each_shard_is_a_job_that_the_held_out_wiki_shares(tmp_path, run_workflow):
    targets = ["results/wikipedia/sample/anchors.parquet", "results/wikipedia/sample.heldout/anchors.parquet"]
    jobs = run_workflow(tmp_path, "-n", *targets, config={"wikis": {"sample": {"shards": 3}}}).jobs
    assert (jobs["parse"], jobs["pages"], jobs["anchors"]) == (3, 1, 2)


@pytest.mark.parametrize("words", [None, 50])
def test_a_list_is_searchable_and_no_link_leads_to_it(tmp_path, words):
    pages = [
        page("List of ores", "This page is a list of ores.\n* Galena\n* Pyrite"),
        page("A", "[[List of ores]]"),
    ]
    built = Built(tmp_path, [write(tmp_path / "a.xml", export(pages))])
    corpus.main(WikiPart(passage_words=words), *map(built.path, ("articles", "corpus", "lists")))
    assert built.rows("corpus", "text") == [("List of ores: This page is a list of ores. Galena; Pyrite;",)]
    assert built.rows("anchors") == []
