from collections import Counter

import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorqa.wikipedia import inline
from anchorqa.wikipedia.site import DEFAULT_SITE
from anchorqa.wikipedia.wikitext import render


def rendered(wikitext, title="Page"):
    return render(title, wikitext, DEFAULT_SITE, Counter())


def abstract(wikitext):
    page = rendered(wikitext)
    return page.text[: page.abstract_end]


def anchors(wikitext):
    page = rendered(wikitext)
    return list(zip(page.mentions, page.targets, strict=True))


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        ("Water boils at {{convert|100|C|F}} at sea level.", "Water boils at 100 °C at sea level."),
        ("It melts at {{formatnum:1538}} °C.", "It melts at 1538 °C."),
        ("{{CO2}}, {{chem|O|2}}, H<sub>2</sub>O", "CO2, O2, H2O"),
        ("3×10<sup>8</sup> m/s", "3×10^8 m/s"),
        ("10<sup>&minus;19</sup>, 2<sup>''n''+1</sup>, 10<sup>{{val|3}}</sup>", "10^−19, 2^(n+1), 10^3"),
        ("the 19<sup>th</sup> century<sup>[1]</sup>", "the 19th century"),
        ("Na<sup>+</sup>, Ca<sup>2+</sup>, {{chem|SO|4|2-}}", "Na+, Ca^2+, SO4^2-"),
        ("{{convert|5|to|9|km2|sqmi|0|abbr=on}}", "5 to 9 km^2"),
        ("{{cvt|6|ft|2|in|m}}, {{convert|2|e6km|mi}}", "6 ft 2 in, 2 million km"),
        ("{{convert|106460000|m|0}}, {{convert|1.5e9|kg}}", "106,460,000 m, 1.5×10^9 kg"),
        ("{{val|1.6|e=-19|u=C}}, {{val|9.8|0.1|u=m/s2}}", "1.6×10^-19 C, 9.8±0.1 m/s^2"),
        ("6.02{{e|23}} and {{frac|1|3|4}}", "6.02×10^23 and 1 3/4"),
        ("{{nowrap|{{math|1=E = mc<sup>2</sup>}}}}", "E = mc^2"),
        ("{{As of|2020|05}}, {{birth date|1879|3|14}}", "As of May 2020, 14 March 1879"),
        ("<math>E = mc^2</math>", "E = mc^2"),
        (r"<math>v = \frac{\Delta x}{t_1 - t_0}</math>", "v = (Δ x)/(t1 - t0)"),
        (r"<math>{1 \over 2}</math>, <math>3 \times 10^{8}</math>", "1/2, 3 × 10^8"),
        (r"<math>\sqrt{x^{2}}</math>, <math>|x|</math>", "√x^2, |x|"),
        (r"A matrix <math>\begin{matrix}1&2\end{matrix}</math> is wide.", "A matrix is wide."),
        ("<chem>2H2 + O2 -> 2H2O</chem>", "2H2 + O2 → 2H2O"),
        (r"2{{frac|1|2}}, 2<math>\frac{1}{2}</math>, <math>2\frac12</math>", "2 1/2, 2 1/2, 2 1/2"),
        (r"{{chem2|H2C\dCH2}}, {{chem2|HC\tCH}}, {{chem2|SO4(2-)}}", "H2C=CH2, HC≡CH, SO4^2-"),
        ("{{chem|14|6|C}}", "^14_6 C"),
        (r"{{radic|8|3}}, {{radic|2}}, <math>\sqrt[3]{8}</math>", "8^(1/3), √(2), 8^(1/3)"),
        ("{{val|1|to|5|u=kg}}, {{val|1|-|5|e=3}}", "1 to 5 kg, (1–5)×10^3"),
        ("{{ma|66|23}}, {{ma|66}}, {{ma|66|Ma}}", "66 to 23 million years ago, 66 million years ago, 66 Ma"),
        (r"{{tmath|E = mc^2}}, {{tmath|1=x^{2}}}, {{math|F = ma}}", "E = mc^2, x^2, F = ma"),
        ("It is {{physconst|c}}, and not {{physconst|Z0}}.", "It is 299,792,458 m/s, and not Z0."),
    ],
)
def test_quantities_and_formulas_are_kept(wikitext, prose):
    assert abstract(wikitext) == prose


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        (
            "'''Iron''' ({{IPAc-en|a}}; {{lang|la|ferrum}}) is a metal.<ref>Book</ref>",
            "Iron (ferrum) is a metal.",
        ),
        ("'''Ash''' {{IPAc-en|{|S}} is a residue.", "Ash is a residue."),
        ("Ash ([[IPA]]: {{IPA|a}} or {{IPA|b}}) is grey.", "Ash is grey."),
        (
            "[[File:M.jpg|thumb|A [[bar magnet]]]]A magnet attracts iron.[[de:Magnet]]",
            "A magnet attracts iron.",
        ),
        ("[[Image:M.jpg|By [http://example.org me]]]Iron.", "Iron."),
        (
            "{{Infobox metal\n| name = ''Iron\n| phase = [[solid]]\n}}\n'''Iron''' is a metal.",
            "Iron is a metal.",
        ),
        ("{{Infobox metal\n| name = Iron\n| phase = solid\n\n'''Iron''' is a metal.", "Iron is a metal."),
        ("{{About|a|b}}\n:''For the club, see [[Golf]].''\nIron is a metal.", "Iron is a metal."),
        ("For many, iron is a metal.", "For many, iron is a metal."),
        ("A\n{|\n|x\n{|\n|y\n|}\n|z\n|}\nB <table><tr><td>x</td></tr></table>", "A\nB"),
        ('A<ref name="a" /> b<ref name=c>{{cite|}}}}</ref>, c.<!-- {{ -->', "A b, c."),
        ("One\n<!-- note -->\nline.\n\nTwo:\n* a\n* b\n__TOC__", "One line.\nTwo:\na\nb"),
        ("<nowiki>[[a]] ''b''</nowiki> &lt;ref&gt; &amp;amp;&nbsp;x", "[[a]] ''b'' <ref> &amp; x"),
        ("If x<y and z>w.", "If x<y and z>w."),
        ("[[wikt:ore|Ore]] at [https://example.org the mine] [https://example.org].", "Ore at the mine."),
        ("'''Ohm''''s law", "Ohm's law"),
        ("''Voyager'''s camera", "Voyager's camera"),
        ("'''Io''' met ''Voyager'''s camera", "Io met Voyager's camera"),
        ("{|\n|x\n{{end}}\nIron is a metal.\n==Uses==\nBody.", "Iron is a metal."),
        ("Lead.\n== Uses ==\nBody.", "Lead."),
        ("Lead.\n==556== In this year.", "Lead."),
    ],
)
def test_abstracts_are_clean_prose(wikitext, prose):
    assert abstract(wikitext) == prose


def test_the_text_has_every_section_but_the_appendices():
    page = rendered("A.\n==B==\n:''Main article: [[X]]''\nB.\n==See also==\n*[[C]]\n===D===\nD.\n==E==\nE.")
    assert page.text == "A.\nB.\nE."


def test_spans_count_characters_of_the_text():
    page = rendered("🧲 '''[[magnet]]s''' pull [[Iron| Fe ]] in.\n==Ore==\n[[iron_ore#Uses|''Ore'']]")
    assert page.text == "🧲 magnets pull Fe in.\nOre"
    assert (page.starts, page.ends) == ([2, 15, 22], [9, 17, 25])
    assert page.targets == ["Magnet", "Iron", "Iron ore"]


def test_links_outside_the_prose_are_anchors_without_spans():
    wikitext = (
        "{{Infobox x|a=[[A]]}}[[File:x|[[B]]]]\n{|\n|[[C]]\n|}\nx<ref>[[R]]</ref>\n==See also==\n*[[D]]"
    )
    assert sorted(anchors(wikitext)) == [("a", "A"), ("b", "B"), ("c", "C"), ("d", "D")]
    assert rendered(wikitext).starts == []


def test_only_links_to_the_main_namespace_are_anchors():
    wikitext = (
        "[[#Uses|a]] [[:Category:B|b]] [[Help:C|c]] [[:fr:D|d]] [[Alien: Covenant]] [[AT&amp;T]] [[A%20b]]"
    )
    assert [target for _, target in anchors(wikitext)] == ["Alien: Covenant", "AT&T", "A b"]


def test_categories_and_linked_infobox_values_are_read():
    page = rendered(
        "{{Infobox element|Phase_1=[[solid|Solid]]|mass=55|image=[[File:a.png]]|uses={{hlist|[[A]]|[[B]]}}}}"
        "[[category:transition_metals|Iron]]"
    )
    assert page.categories == ["Transition metals"]
    assert (page.fields, page.values) == (["phase", "uses", "uses"], ["Solid", "A", "B"])


@pytest.mark.parametrize(
    ("title", "wikitext", "kind"),
    [
        ("Mercury", "A or B. {{Disambiguation|geo}}", "disambiguation"),
        ("Mercury", "'''Mercury''' may refer to:\n* A", "disambiguation"),
        ("Iron (disambiguation)", "A", "disambiguation"),
        ("Iron", "{{Other uses|Iron (disambiguation)}} A {{disambiguation needed}}", "article"),
        ("Cosmos (book)", "{{Italic disambiguation}} A book.", "article"),
        ("List of metals", "A", "list"),
        ("Smith", "A {{surname}}", "list"),
    ],
)
def test_kinds_of_page(title, wikitext, kind):
    assert rendered(wikitext, title).kind == kind


WORDS = st.sampled_from(["iron", "Magnet", "é", "ore 2"])
WELL_FORMED = st.one_of(
    WORDS,
    *(st.builds(form.format, WORDS) for form in ["[[{}]]", "''{}''", "<b>{}</b>", "<!--{}-->x", "{}&amp;"]),
    *(st.builds(form.format, WORDS, WORDS) for form in ["[[{}|{}]]", "x{{{{cn|{}|a={{{{b|{}}}}}}}}}"]),
)


@given(st.lists(WELL_FORMED, min_size=1, max_size=10).map(" ".join))
def test_agrees_with_mwparserfromhell(wikitext):
    code = mwparserfromhell.parse(wikitext)
    assert abstract(wikitext) == code.strip_code()
    links = [(str(link.text or link.title), str(link.title)) for link in code.filter_wikilinks()]
    assert anchors(wikitext) == [(label.lower(), title.capitalize()) for label, title in links]


MARKUP = [*"{}[]|=\n '()<>:*#a1İ", "{{", "}}", "[[", "]]", "[[a]]", "[[a|", "[[File:", "{{x}}", "{{convert|"]
MARKUP += ["<ref>", "</ref>", "<!--", "<sup>", "</sup>", "<math>", "</math>", "\n{|", "\n|}", "&#10;", "\n=="]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(MARKUP), max_size=25).map("".join))
def test_any_markup_gives_true_spans_and_no_control_characters(wikitext):
    page = rendered(wikitext)
    spans = [page.text[start:end].lower() for start, end in zip(page.starts, page.ends, strict=True)]
    assert spans == page.mentions[: len(spans)]
    assert len(page.mentions) == len(page.targets)
    assert all(character >= " " for character in page.text.replace("\n", ""))


@pytest.mark.parametrize(
    "unit", ["{{a|", "[[a|", "[[File:", "<ref>", "<sup>", "<a ", "\n{|", "({{x}}", "[//a "]
)
def test_a_page_of_unclosed_markup_keeps_its_lead(unit):
    assert abstract("Iron is a metal.\n==A==\n" + unit * 30_000) == "Iron is a metal."


def test_no_template_multiplies_its_text_when_nested():
    for name in inline._RENDERERS:
        assert len(rendered(f"{{{{{name}|" * 12 + "a" + "}}" * 12).text) < 500, name


def test_templates_nested_too_deeply_are_dropped():
    assert abstract("A " + "{{nowrap|" * 20_000 + "b" + "}}" * 20_000 + " c.") == "A c."


def test_each_heading_says_where_its_section_starts():
    page = rendered(
        "Lead.\n== Empty ==\n=== ''[[Steel|Its]]'' uses ===\nIn [[ship]]s.\n==Rust==\nRed.\n==Notes==\nNo."
    )
    assert [(it["text"], page.text[it["start"] :]) for it in page.headings] == [
        ("Its uses", "In ships.\nRed."),
        ("Rust", "Red."),
    ]
