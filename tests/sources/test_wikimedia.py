"""Content exports, from a server on loopback that is laid out as Wikimedia's is."""

import bz2
import hashlib
import threading
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from wikipedia.exports import Built, export, page

from anchorqa.config.load import load_for_run
from anchorqa.installation import home
from anchorqa.plan.sources import Sources
from anchorqa.runtime.errors import UserError
from anchorqa.runtime.files import read_json, write_text
from anchorqa.runtime.settings import SourceFile
from anchorqa.sources import checksum, download
from anchorqa.sources.wikimedia import LISTING, dated_addresses

PARTS = {
    "wiki-p10p20.xml.bz2": [page("Zinc", "Zinc is like [[iron]].")],
    "wiki-p2p9.xml.bz2": [page("Iron", "Iron rusts."), page("Talk:Iron", "No.", ns=1)],
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address of `latest`, and the folder of last month's export. This month's is not finished."""
    monkeypatch.chdir(tmp_path)
    folder = Path("site", dated_addresses(f"w/latest{LISTING}", date.today())[1]).parent
    folder.mkdir(parents=True)
    for name, pages in PARTS.items():
        (folder / name).write_bytes(packed := bz2.compress(export(pages, "0.11")))
        with (folder / "SHA256SUMS").open("a") as listing:
            listing.write(f"{hashlib.sha256(packed).hexdigest()}  {name}\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/w/latest{LISTING}", folder
        server.shutdown()


def test_latest_looks_back_over_the_turn_of_the_year():
    days = [url.split("/")[1] for url in dated_addresses(f"w/latest{LISTING}", date(2027, 1, 2))]
    assert days == ["2027-01-01", "2026-12-01", "2026-11-01", "2026-10-01"]
    assert dated_addresses(f"w/2026-06-01{LISTING}", date.today()) == [f"w/2026-06-01{LISTING}"]


def test_the_newest_whole_export_is_parsed_as_one_dump_and_its_date_is_recorded(site):
    url, folder = site
    download.main(download.Settings(url), dump := Path("export.xml.bz2"), "dump")
    built = Built(Path(), [dump])
    assert built.rows("articles", "title") == [("Iron",), ("Zinc",)]
    assert built.rows("anchors", "mention", "title") == [("iron", "Iron")]
    checksum.main(checksum.Settings(url, None), dump, record := Path("record.json"), "dump")
    assert read_json(record)["location"] == url.replace("latest", folder.parts[2])


def test_a_part_with_another_checksum_is_refused(site):
    url, folder = site
    (folder / "wiki-p10p20.xml.bz2").write_bytes(b"other")
    with pytest.raises(UserError, match="arrived with SHA-256"):
        download.main(download.Settings(url), Path("export.xml.bz2"), "dump")
    assert not Path("export.xml.bz2").exists()


def test_the_default_is_an_export_but_a_folder_keeps_the_dump_that_it_has(tmp_path):
    config = load_for_run(tmp_path, [])
    (default,) = config.wikis["default"].dump
    assert "mediawiki_content_current/simplewiki/" in default.location
    assert Sources(config, home()).path(default).suffix == ".bz2"
    earlier = SourceFile.model_validate(
        "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"
    )
    write_text(tmp_path / Sources(config, home()).path(earlier), "")
    assert load_for_run(tmp_path, []).wikis["default"].dump == [earlier]
