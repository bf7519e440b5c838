"""What a document says, and the context that each of its passages gets."""

import subprocess
import zipfile
import zlib

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from note_files import pandoc, quotes, read, texts, write_docx, write_pdf

from anchorqa.documents import pdf_lines
from anchorqa.documents.notes import NOT_UTF8
from anchorqa.documents.paragraphs import UnreadableError
from anchorqa.documents.pdf import BLANK_PAGES, RUNNING_LINES
from anchorqa.documents.program import Program
from anchorqa.documents.shown import MAX_MARKUP
from anchorqa.runtime.errors import UserError

MARKDOWN = "# Metals\n\nIron **rusts** in\n[wet air](a.md). Gold does not.\n\n## Soft\n\n- tin\n- lead\n"
HTML = """<script>var secret = 1;</script><style>p {}</style><nav>Home</nav>
<h1>Metals</h1><p>Iron <b>rusts</b> in&nbsp;wet air. Gold does not.</p>
<!-- draft --><h2>Soft</h2><ul><li>tin<li>lead</ul>"""


def note(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def converted(folder, suffix, markdown):
    file = folder / f"a.{suffix}"
    subprocess.run([pandoc() / "pandoc", "-s", "-o", file], input=markdown.encode(), check=True)
    return file


@pytest.mark.parametrize("suffix", ["md", "HTML", "docx", "odt", "epub", "rtf"])
def test_each_format_gives_the_same_sentences_under_their_headings(tmp_path, suffix):
    week = tmp_path / "week 1"
    week.mkdir()
    if suffix in ("md", "HTML"):
        note(week, f"a.{suffix}", f"---\ntitle: Draft\n---\n{MARKDOWN}" if suffix == "md" else HTML)
    else:
        converted(week, suffix, MARKDOWN)
    rows, _ = read(tmp_path)
    assert {row["document"] for row in rows} == {f"week 1/a.{suffix}"}
    assert [(row["text"], row["section"]) for row in rows] == [
        ("Metals: Iron rusts in wet air.", "Metals"),
        ("Metals: Gold does not.", "Metals"),
        ("Metals > Soft: tin", "Soft"),
        ("Metals > Soft: lead", "Soft"),
    ]


def test_a_slide_is_read_under_its_title(tmp_path):
    assert texts(converted(tmp_path, "pptx", "# Metals\n\n- tin\n- ~~wood~~ lead")) == [
        "Metals: tin",
        "Metals: lead",
    ]


def test_a_passage_is_read_with_its_context_and_quoted_without(tmp_path):
    file = note(
        tmp_path,
        "a.html",
        """<title>Chemistry</title><h1>Metals</h1><p>Iron is grey. It rusts. These are soft:
        <ul><li>tin<ul><li>when warm</ul></ul><h2>Data</h2>
        <table><tr><th>Metal<th>Melts at<tr><td>Iron<td>1538 °C. Pure.</table><h2>To do</h2>""",
    )
    assert [
        (row["text"][: row["quote_start"]], row["text"][row["quote_start"] :]) for row in read(file)[0]
    ] == [
        ("Chemistry > Metals: ", "Iron is grey."),
        ("Chemistry > Metals: Iron is grey. ", "It rusts."),
        ("Chemistry > Metals: Iron is grey. ", "These are soft:"),
        ("Chemistry > Metals: These are soft: ", "tin"),
        ("Chemistry > Metals: These are soft: tin: ", "when warm"),
        ("Chemistry > Metals > Data: ", "Metal: Iron; Melts at: 1538 °C. Pure."),
        ("Chemistry > Metals: ", "To do"),
    ]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The <script> tag runs code.\n\nBees fly.", ["The <script> tag runs code.", "Bees fly."]),
        ("If a<b and c>d, 2*3*4 is 10<sup>2</sup>.", ["If a<b and c>d, 2*3*4 is 10^2."]),
        ("~~Pluto is a planet.~~ Mars <del>too</del> is.", ["Mars is."]),
        ("Iron rusts in air.\n---\nBees fly.", ["Iron rusts in air.", "Bees fly."]),
        ("<p>It is <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>.</p>", ["It is 1/2."]),
        ("".join(f"{'  ' * depth}- at {depth}\n" for depth in range(10)), [f"at {n}" for n in range(10)]),
        ('+++\ntitle = "Draft"\n+++\nBees fly.', ["Bees fly."]),
        ("\ufeff\r\n--- \r\n# a remark\r\nkeys: [B: {\r\n\r\nmore: C\r\n---\r\nBees fly.", ["Bees fly."]),
        ("---\n\nBees fly.\n\n---\n\nAnts walk.", ["Bees fly.", "Ants walk."]),
        ('Bees fly. {{< link id="x" >}}\n\n![A bee](b.png)\n{.small}', ["Bees fly."]),
        ("It costs $5 or $6 at 1:100:2.", ["It costs $5 or $6 at 1:100:2."]),
        ("The set {a} has {b, c} and {x=1} in it.", ["The set {a} has {b, c} and {x=1} in it."]),
        (r"So $\frac{1}{ab} = x^{n+1} \times \sqrt{2}$.", ["So 1/(ab) = x^(n+1) × √(2)."]),
        (r"So $\frac{1}{2}mv^2$ is <b>it</b>.", ["So (1/2)mv^2 is it."]),
        ("Data:\n| Metal | State |\n|---|:-:|\n| tin | solid |", ["Data:", "Metal: tin; State: solid"]),
        ("Bees fly.[^1]\n\n[^1]: Most do.", ["Bees fly.", "Most do."]),
        ("Bees <b>fly</b>.[^1]\n\n[^1]: Most do.", ["Bees fly.", "Most do."]),
    ],
    ids=range(17),
)
def test_markdown_gives_its_text_without_the_markup(tmp_path, text, sentences):
    assert quotes(note(tmp_path, "a.md", text)) == sentences


@pytest.mark.parametrize(
    "old",
    [
        '<span style="text-decoration: line-through">90</span>',
        "<style>.c3{color:red;text-decoration:line-through}</style><span class=c3>90</span>",
        '<span style="DISPLAY:none">90</span><style>@media print { p {display: none} }</style>',
        "<s>90</s><span hidden>80</span>",
    ],
)
def test_a_page_gives_only_what_it_shows_as_valid(tmp_path, old):
    assert texts(note(tmp_path, "a.html", f"<p>Water boils at {old} 100 °C.")) == ["Water boils at 100 °C."]


def test_a_merged_cell_counts_for_each_row_and_column(tmp_path):
    table = """<table><tr><th>Kind<th>Name<th>State
    <tr><td rowspan=2>Metal<td>Iron<td>solid<tr><td>Mercury<td>liquid<tr><td>Gas<td colspan=2>none</table>"""
    assert texts(note(tmp_path, "a.html", table)) == [
        "Kind: Metal; Name: Iron; State: solid",
        "Kind: Metal; Name: Mercury; State: liquid",
        "Kind: Gas; Name, State: none",
    ]


def test_a_document_brings_in_no_other_file(tmp_path):
    secret = note(tmp_path, "secret.html", "<p>The key is B.")
    page = f'<p>Bees fly.</p><iframe src="{secret}"></iframe><object data="{secret}"></object>'
    assert texts(note(tmp_path, "a.html", page)) == ["Bees fly."]
    # Outside its sandbox, pandoc would follow this.
    include = f".. include:: {secret}\n".encode()
    assert "The key" not in Program(pandoc() / "pandoc").convert(include, "rst", "plain")


SAID = "The café’s ice is at 0 °C."


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
@pytest.mark.parametrize(
    ("content", "strays"),
    [
        (SAID.encode("cp1252"), 3),
        (SAID.encode().replace("°".encode(), b"\xb0"), 1),
        (SAID.encode("utf-16"), 0),
    ],
    ids=["Windows-1252", "one stray byte", "UTF-16"],
)
def test_a_note_is_read_as_its_editor_saved_it(tmp_path, name, content, strays):
    note(tmp_path, name, content)
    rows, counts = read(tmp_path)
    assert [row["text"] for row in rows] == [f"a: {SAID}"]
    assert counts[NOT_UTF8] == strays


def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path):
    page = '<meta charset="iso-8859-2"><p>Łódź is a city.'.encode("iso-8859-2")
    assert texts(note(tmp_path, "a.html", page)) == ["Łódź is a city."]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, more=""):
    return f"<w:p>{run(text)}{more}</w:p>"


def row(*cells, first=""):
    cells = [
        f"<w:tc><w:tcPr>{'' if n else first}</w:tcPr>{paragraph(it)}</w:tc>" for n, it in enumerate(cells)
    ]
    return f"<w:tr>{''.join(cells)}</w:tr>"


def table(*rows):
    return f"<w:tbl><w:tblGrid><w:gridCol/><w:gridCol/></w:tblGrid>{''.join(rows)}</w:tbl>"


def control(content):
    return f"<w:sdt><w:sdtContent>{content}</w:sdtContent></w:sdt>"


FRACTION = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
BOXED = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
BOX = f"<w:pict><v:shape><v:textbox>{BOXED}</v:textbox></v:shape></w:pict>"
MU = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        (paragraph("Boils at ", run("90 ", "<w:strike/>") + run("100 °C")), ["Boils at 100 °C"]),
        (
            paragraph("Boils at ", run("90 ", "<w:vanish/>") + run("100", '<w:vanish w:val="0"/>')),
            ["Boils at 100"],
        ),
        (paragraph("Boils at ", run("90 ", '<w:rStyle w:val="Key"/>') + run("100")), ["Boils at 100"]),
        (paragraph("It is 5 ", MU + run("m")), ["It is 5 μm"]),
        (paragraph("It is 10", run("3", '<w:vertAlign w:val="superscript"/>')), ["It is 10^3"]),
        (paragraph("The mean is ", f"<m:oMath>{FRACTION}</m:oMath>"), ["The mean is (a+b)/2"]),
        (control(paragraph("In a control")), ["In a control"]),
        (table(row("Iron", "grey"), control(row("Gold", "yellow"))), ["Iron; grey", "Gold; yellow"]),
        (table(row("", "grey", first="<w:vMerge/>"), row("Gold", "yellow")), ["grey", "Gold; yellow"]),
        (table(f"<w:tr><w:tc>{table(row('Iron', 'grey'))}<w:p/></w:tc></w:tr>"), ["Iron; grey"]),
        (paragraph("Beside", f"<w:r>{BOX}</w:r>"), ["Beside", "In a box"]),
    ],
    ids=range(11),
)
def test_a_word_file_gives_what_its_page_shows(tmp_path, body, sentences):
    document = docx.Document()
    document.styles.add_style("Key", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    namespaces = f'{nsdecls("w", "m")} xmlns:v="urn:schemas-microsoft-com:vml"'
    for block in list(parse_xml(f"<w:body {namespaces}>{body}</w:body>")):
        document.element.body.sectPr.addprevious(block)
    document.save(tmp_path / "a.docx")
    assert quotes(tmp_path / "a.docx") == sentences


def test_words_items_and_rows_get_their_lead_in_and_header(tmp_path):
    document = docx.Document()
    document.add_heading("Chemistry", 0)
    document.add_paragraph("Soft metals:")
    document.add_paragraph("tin", style="List Bullet")
    cells = document.add_table(2, 2, style="Table Grid")._cells
    for cell, text in zip(cells, ["Metal", "Melts at", "Iron", "1538"], strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == [
        "Chemistry: Soft metals:",
        "Chemistry: Soft metals: tin",
        "Chemistry: Metal: Iron; Melts at: 1538",
    ]


def test_a_limit_counts_unpacked_text_and_not_pictures(tmp_path):
    def add(name):
        with zipfile.ZipFile(tmp_path / "a.docx", "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, b" " * MAX_MARKUP)

    write_docx(tmp_path / "a.docx", "Metals", "tin")
    add("word/media/large.png")
    assert texts(tmp_path / "a.docx") == ["Metals: tin"]
    add("word/footnotes.xml")
    with pytest.raises(UserError, match=r"a\.docx cannot be read: .* unpack to over \d+ MiB\. Split it"):
        read(tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("name", "part", "limit"), [("a.html", "<p>", "500,000 tags"), ("a.md", "Ice melts. ", "4 MiB")]
)
def test_what_is_too_much_to_convert_is_refused_beforehand(tmp_path, name, part, limit):
    with pytest.raises(UserError, match=f"{limit}. Split it"):
        read(note(tmp_path, name, part * 500_001))


def test_pandoc_is_stopped_at_its_limit_on_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("anchorqa.documents.program.MAX_MEMORY", 20)
    with pytest.raises(UserError, match="takes over 20 MiB of memory"):
        read(note(tmp_path, "a.md", "a *b* " * 50_000))


def test_the_rest_go_on_after_pandoc_is_stopped_at_its_limit_on_time(tmp_path, monkeypatch):
    program = Program(pandoc() / "pandoc")
    with monkeypatch.context() as patch, pytest.raises(UnreadableError, match="takes over 0 seconds"):
        patch.setattr("anchorqa.documents.program.MAX_SECONDS", 0)
        program.convert(b"a *b* " * 500_000, "gfm", "json")
    assert program.convert(b"*a*", "gfm", "plain").strip() == "a"


def raw_pdf(content, trailer=b""):
    """One page, whose content is the given operators."""
    packed = zlib.compress(content, 1)
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources %b>>" % font,
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(packed), packed),
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R%b>>\n%%%%EOF\n" % (body, trailer)


def test_a_pdf_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    """The page is larger than any memory that earlier tests have freed, which the limit does not count."""
    monkeypatch.setattr(pdf_lines, "MAX_MEMORY", 20)
    with pytest.raises(UserError, match="unpacks to over 20 MiB"):
        read(note(tmp_path, "a.pdf", raw_pdf(b" " * 2**29)))


def test_a_locked_pdf_is_called_so(tmp_path):
    lock = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % (b"o" * 32, b"u" * 32)
    with pytest.raises(UserError, match="it is locked"):
        read(note(tmp_path, "a.pdf", raw_pdf(b"", lock)))


def test_a_power_in_a_pdf_stays_a_power(tmp_path):
    write_pdf(tmp_path / "a.pdf", [r"Light does $3 \times 10^{8}$ m in 10³ ms, and $H_2O$ does not."])
    assert texts(tmp_path / "a.pdf") == ["Light does 3 × 10^8 m in 10³ ms, and H2O does not."]
    risen = b"BT /F 10 Tf 50 400 Td (It is 10) Tj /F 7 Tf 4 Ts (-3) Tj /F 10 Tf 0 Ts ( m.) Tj ET"
    turned = b" BT /F 10 Tf 0 1 -1 0 20 100 Tm (Up the side) Tj ET"
    assert texts(note(tmp_path, "b.pdf", raw_pdf(risen + turned))) == ["It is 10^-3 m.", "Up the side"]


def test_a_pdf_is_read_by_columns_without_its_running_lines(tmp_path):
    left = ["Light moves through empty space and", "needs nothing to carry it. Sound is"]
    right = ["far slower, and it needs air or water.", "An echo is a sound that comes back to"]
    # The lines are printed across both columns.
    columns = [
        (x, 0.8 - 0.016 * n, lines[n], 10) for n in (0, 1) for x, lines in ((0.1, left), (0.55, right))
    ]
    rows = [("Medium", "Speed"), ("Air", "343"), ("Water", "1481")]
    cells = [
        (0.1 + 0.3 * n, 0.6 - 0.02 * m, it, 10) for m, row in enumerate(rows) for n, it in enumerate(row)
    ]
    pages = [[(0.1, 0.85, "Waves", 18), *columns], ["its source. Bats use it.", *cells]]
    running = [[(0.1, 0.96, "Physics notes", 10), (0.5, 0.03, f"Page {n}", 10)] for n in (1, 2)]
    write_pdf(tmp_path / "a.pdf", *(page + more for page, more in zip(pages, running, strict=True)))
    found, counts = read(tmp_path / "a.pdf")
    assert [(row["text"], row["section"]) for row in found] == [
        ("Waves: Light moves through empty space and needs nothing to carry it.", "page 1"),
        ("Waves: Sound is far slower, and it needs air or water.", "page 1"),
        ("Waves: An echo is a sound that comes back to its source.", "page 1"),
        ("Waves: Bats use it.", "page 2"),
        ("Waves: Medium; Speed", "page 2"),
        ("Waves: Medium; Speed: Air; 343", "page 2"),
        ("Waves: Medium; Speed: Water; 1481", "page 2"),
    ]
    assert counts[RUNNING_LINES] == 4


def test_a_pdf_is_cited_by_page_and_a_broken_word_is_mended(tmp_path):
    write_pdf(
        tmp_path / "a.pdf", ["Green plants make their food by photo-", "synthesis."], [], ["Ice floats."]
    )
    rows, counts = read(tmp_path / "a.pdf")
    assert [(row["text"], row["section"]) for row in rows] == [
        ("Green plants make their food by photosynthesis.", "page 1"),
        ("Ice floats.", "page 3"),
    ]
    assert counts[BLANK_PAGES] == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rtf_is_read_whatever_ends_its_lines(tmp_path, end):
    file = tmp_path / "note.rtf"
    file.write_bytes(end.join([r"{\rtf1\ansi", r"Iron rusts.\par", r"Tin is soft.\par", "}"]).encode())
    assert quotes(file) == ["Iron rusts.", "Tin is soft."]


def test_only_documents_are_read_and_each_other_file_is_named(tmp_path, caplog):
    others = ["passwords.csv", "prod.env", "key.pem", "grade.py", "notes.md~", "id_rsa", "a.log.gz"]
    for name in others:
        note(tmp_path, name, "The secret is swordfish.")
    note(tmp_path, "Iron.TXT", "It rusts.")
    assert quotes(tmp_path) == ["It rusts."]
    assert all(f"{name} is in no format of documents" in caplog.text for name in others)


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("a.md", "%% The key is `B`. %%"),
        ("a.md", "%%\nThe key is B.\n\n# Keys\n%%"),
        ("a.md", "%%\nThe key is B."),
        ("a.md", "{>> The key is B. <<}"),
        ("a.qmd", "::: {.content-hidden}\nThe key is B.\n:::"),
        ("a.rmd", "```{r include=FALSE}\nkey <- 'B'\n```"),
        ("a.qmd", "```{r}\n#| echo: false\nkey <- 'B'\n```"),
        ("a.html", "<dialog>The key is B.</dialog>"),
        ("a.mdx", "{/* The key is B. */}"),
        ("a.md", "{% comment %}The key is B.{% endcomment %}"),
        ("a.md", "[//]: # (The key is B.)"),
        ("a.tex", "% The key is B."),
        ("a.rst", ".. The key is B."),
        ("a.org", "# The key is B."),
    ],
)
def test_a_comment_is_no_evidence(tmp_path, name, hidden):
    assert quotes(note(tmp_path, name, f"Iron rusts.\n\n{hidden}\n")) == ["Iron rusts."]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("A cell ![[cell.png]] divides.", ["A cell divides."]),
        (":::tip\nOil it.\n:::", ["Oil it."]),
        (":::tip[Rust]\nOil it.\n:::", ["Rust", "Oil it."]),
        ("::: {.callout-note}\nOil it.\n:::", ["Oil it."]),
        ('!!! note "Rust"\n\n    Oil **it**.\n\nGo on.', ["Rust", "Oil it.", "Go on."]),
        ("!!! note\n    Oil it.", ["Oil it."]),
        ("> [!tip] Rust\n> Oil it.", ["Rust", "Oil it."]),
        ("```c\nif (a)\n    b = 2*3; // 5%% or 6%%\n```", ["if (a)\n    b = 2*3; // 5%% or 6%%"]),
        ("In R, 7 %% 2 is 1.\n\nAnd 8 %% 2 is 0.", ["In R, 7 %% 2 is 1.", "And 8 %% 2 is 0."]),
        ("%%time times a cell.\n\n%%bash runs one.", ["%%time times a cell.", "%%bash runs one."]),
        ("Write `%%` or `%%`.", ["Write %% or %%."]),
    ],
)
def test_markup_goes_and_code_keeps_its_lines(tmp_path, markdown, expected):
    assert quotes(note(tmp_path, "a.md", markdown)) == expected


def test_a_speakers_notes_are_read_under_the_slides_title_and_a_hidden_slide_is_not(tmp_path):
    slides = converted(
        tmp_path, "pptx", "# Metals\n\ntin\n\n::: notes\nTin is soft.\n:::\n\n# Keys\n\nIt is B."
    )
    with zipfile.ZipFile(slides) as shown, zipfile.ZipFile(tmp_path / "b.pptx", "w") as edited:
        for name in shown.namelist():
            hidden = b'<p:sld show="0" ' if name.endswith("slides/slide2.xml") else b"<p:sld "
            edited.writestr(name, shown.read(name).replace(b"<p:sld ", hidden))
    assert texts(tmp_path / "b.pptx") == ["Metals: tin", "Metals: Tin is soft.", "Slide 2"]


def test_a_style_that_is_based_on_a_hidden_one_is_hidden(tmp_path):
    document = docx.Document()
    hidden, heir = (document.styles.add_style(name, 1) for name in ("Hidden", "Key"))
    hidden.font.hidden, heir.base_style = True, hidden
    document.add_paragraph("Iron rusts.")
    document.add_paragraph("The key is B.", style=heir)
    document.save(tmp_path / "a.docx")
    assert quotes(tmp_path / "a.docx") == ["Iron rusts."]


def test_a_hidden_shape_is_not_read(tmp_path):
    slides = converted(tmp_path, "pptx", "# Metals\n\nThe key is B.\n\n::: notes\nTin is soft.\n:::")
    with zipfile.ZipFile(slides) as shown, zipfile.ZipFile(tmp_path / "b.pptx", "w") as edited:
        for name in shown.namelist():
            edited.writestr(name, shown.read(name).replace(b'"Content Placeholder 2"', b'"It" hidden="1"'))
    assert quotes(tmp_path / "b.pptx") == ["Tin is soft."]


def test_a_chemical_formula_in_latex_stays(tmp_path):
    assert quotes(note(tmp_path, "a.tex", r"Pure \ce{H2O} boils.")) == ["Pure H2O boils."]
