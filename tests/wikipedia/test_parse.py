import bz2
import gzip
import random
import zipfile

import pyarrow.parquet as pq
import pytest
from wikipedia.exports import Built, export, page, parse_shards, write

from anchorqa.runtime.errors import UserError
from anchorqa.wikipedia import chunks

_random = random.Random(0)
PAGES = [
    page(f"P{n}", f"Pé {_random.randbytes(2000).hex()} [[P{n // 2}|<page>]] [[R]] [[Category:C{n % 3}]]")
    for n in range(60)
]
PAGES += [page("R", redirect="P7"), page("P3", "A second P3, with [[P1]]."), page("Talk:P1", "[[P1]]", ns=1)]
XML = export(PAGES)


def multistream(xml):
    return b"".join(bz2.compress(xml[start : start + 30_000]) for start in range(0, len(xml), 30_000))


FORMS = {
    "schema 0.11": {"a.xml": export(PAGES, "0.11")},
    "bz2": {"a.xml.bz2": bz2.compress(XML, 1)},
    "multistream": {"a.xml.bz2": multistream(XML)},
    "gzip": {"a.xml.gz": gzip.compress(XML)},
    "parts": {"a.xml.bz2": bz2.compress(export(PAGES[:25])), "b.xml": export(PAGES[25:])},
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    tables = Built(folder, [write(folder / "a.xml", XML)]).tables()
    assert tables["articles"]["title"] == [f"P{n}" for n in range(60)]
    return tables


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "BZ2_CHUNK_BYTES", 9_000)
    monkeypatch.setattr(chunks, "XML_CHUNK_BYTES", 3_001)


def titles(shards):
    return [title for shard in shards for title in pq.ParquetFile(shard).read()["title"].to_pylist()]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("shards", "threads"), [(1, 1), (7, 2)])
def test_every_form_and_split_gives_the_same_tables(tmp_path, expected, small_chunks, form, shards, threads):
    dumps = [write(tmp_path / name, content) for name, content in FORMS[form].items()]
    assert Built(tmp_path, dumps, shards, threads).tables() == expected


def test_a_shard_may_end_at_any_byte(tmp_path, monkeypatch):
    xml = export([page(title, "é") for title in "ABC"])
    monkeypatch.setattr(chunks, "XML_CHUNK_BYTES", xml.index(b"<page>"))
    for padding in range(chunks.XML_CHUNK_BYTES):
        dump = write(tmp_path / "a.xml", xml.replace(b"</siteinfo>", b"</siteinfo>" + b" " * padding))
        assert titles(parse_shards(tmp_path, [dump], shards=3)) == list("ABC")


def test_shards_share_one_bz2_file(tmp_path, small_chunks):
    shards = parse_shards(tmp_path, [write(tmp_path / "a.xml.bz2", multistream(XML))], shards=3)
    assert all(10 < len(titles([shard])) < 30 for shard in shards)


def test_an_archive_member_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.xml", export([page("A", "a")]))
        archive.writestr("b.xml", export([page("B", "b")]))
    assert titles(parse_shards(tmp_path, [tmp_path / "a.zip"], member="b.xml")) == ["B"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml.bz2", bz2.compress(XML, 1)[:-5000], "cut short"),
        ("a.xml.bz2", bz2.compress(XML[:100_000]), "cut short"),
        ("a.xml.bz2", multistream(XML)[:100_000] + multistream(XML)[100_001:], "bad bz2 data"),
        ("a.xml.bz2", XML, "not bz2"),
        ("a.xml.gz", gzip.compress(XML)[:-5000], "cut short"),
        ("a.xml", XML[:-5000], "cut short"),
        ("a.xml", XML.replace(b"P9</title>", b"P9</titel>"), "malformed XML at or after the page 'P9'"),
        ("a.xml", b"<html></html>", "no MediaWiki XML export"),
        ("a.xml", b"", "no MediaWiki XML export"),
    ],
    ids=range(9),
)
def test_a_bad_dump_is_named_and_leaves_no_output(tmp_path, small_chunks, name, content, message):
    dump = write(tmp_path / name, content)
    with pytest.raises(UserError, match=message) as raised:
        parse_shards(tmp_path, [dump], threads=2)
    assert str(dump) in str(raised.value)
    assert list(tmp_path.iterdir()) == [dump]


def test_a_page_past_the_limit_is_refused(tmp_path, small_chunks, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_XML_BYTES", 10_000)
    with pytest.raises(UserError, match="pages-articles"):
        parse_shards(tmp_path, [write(tmp_path / "a.xml", export([page("A", "a" * 20_000)]))])


def test_namespaces_and_case_come_from_siteinfo(tmp_path):
    elements = [
        page("eisen", "[[Datei:a.png|Bild]][[eisen]] [[Eisen]] [[Kategorie:Metall]]"),
        page("Eisen", "E"),
    ]
    namespaces = '<namespace key="6">Datei</namespace><namespace key="14">Kategorie</namespace>'
    wiki = Built(
        tmp_path, [write(tmp_path / "a.xml", export(elements, "0.10", "case-sensitive", namespaces))]
    )
    assert wiki.rows("abstracts") == [("Eisen", "E"), ("eisen", "eisen Eisen")]
    assert wiki.rows("anchors", "title", "count") == [("Eisen", 1), ("eisen", 1)]
    assert wiki.rows("properties") == [("eisen", "category:Metall")]


def test_old_schemas_give_namespaces_in_titles_and_redirects_in_text(tmp_path):
    elements = [page("Iron", "a"), page("Talk:Iron", "b"), page("Fe", "#redirect [[iron#Uses]]")]
    wiki = Built(tmp_path, [write(tmp_path / "a.xml", export(elements, "0.3").replace(b"<ns>0</ns>", b""))])
    assert wiki.rows("pages", "title", "article") == [("Iron", "Iron"), ("Fe", "Iron")]


@pytest.mark.parametrize(
    "name",
    ["multistream.xml.bz2", "no-siteinfo.xml.bz2", "schema-0.10.xml.bz2", "schema-0.3.xml", "schema-0.8.xml"],
)
def test_real_formats_open(tmp_path, shared_data, name):
    dump = shared_data / "wikipedia" / "formats" / name
    xml = bz2.decompress(dump.read_bytes()) if name.endswith(".bz2") else dump.read_bytes()
    wiki = Built(tmp_path, [dump])
    assert wiki.counts("shard-0")["pages"] == xml.count(b"</page>")
    assert any(abstract.endswith(".") for _, abstract in wiki.rows("abstracts"))
