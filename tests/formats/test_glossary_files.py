"""Workbooks and TBX."""

import zipfile
from datetime import date
from html import escape

import openpyxl
import pytest
import xlsxwriter

from gri.core.errors import InputError
from gri.formats.lexicon import is_lexicon, read_lexicon
from gri.formats.pairs import ListedPair, read_contents, read_pairs
from gri.formats.tables import numbers, read_table


def xlsx(path, *sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def ods(path, *sheets):
    def cell(value):
        if isinstance(value, str):
            text = "".join(f"<text:p>{escape(line)}</text:p>" for line in value.split("\n"))
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        if isinstance(value, bool):
            kind = f'"boolean" office:boolean-value="{str(value).lower()}"'
        else:
            kind = f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}/>"

    tables = "".join(
        f'<table:table table:name="Sheet{number}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for number, rows in enumerate(sheets, 1)
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content>{body}</office:document-content>"
        )
    return path


@pytest.fixture(params=[xlsx, ods])
def save(request, tmp_path):
    return lambda *sheets: request.param(tmp_path / f"мій.{request.param.__name__}", *sheets)


def test_sheets_under_one_header_are_all_read_and_others_refused(save):
    first = [["word", "meaning"], ["agua", "water"]]
    second = [["N to Z"], ["Word", "Meaning"], ["sol", "sun"]]
    assert read_pairs(save(first, second)) == [("agua", "water"), ("sol", "sun")]
    with pytest.raises(InputError, match="Sheet1 and Sheet2 do not start with the same header"):
        read_pairs(save(first, [["sol", "sun"]]))


def test_a_word_that_became_a_date_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["agua", "water", date(2026, 3, 1)])
    book.save(tmp_path / "a.xlsx")
    assert read_pairs(tmp_path / "a.xlsx") == [("agua", "water")]
    book.active.append(["marzo", date(2026, 3, 1)])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"line 2: the spreadsheet has made a date.*2026-03-01"):
        read_pairs(tmp_path / "a.xlsx")


def termbase(path, source, target, root="martif"):
    """One concept: the term `a`, and `target`'s terms, which are (tag, XML)."""
    sides = (source, "<tig><term>a</term></tig>"), target
    sections = "".join(f'<langSet xml:lang="{tag}">{terms}</langSet>' for tag, terms in sides)
    path.write_text(f'<{root} xmlns:b="urn:b"><termEntry>{sections}</termEntry></{root}>')
    return path


@pytest.mark.parametrize(
    ("root", "status"),
    [
        ("martif", '<termNote type="administrativeStatus">forbidden</termNote>'),
        ("martif", '<termNote type="administrativeStatus">Obsolete</termNote>'),
        ("tbx", '<termNote type="administrativeStatus">notRecommended</termNote>'),
        ("tbx", "<b:administrativeStatus>deprecatedTerm-admn-sts</b:administrativeStatus>"),
        ("TBX", "<termStatus>notRecommended</termStatus>"),
    ],
)
def test_a_forbidden_term_is_no_pair(tmp_path, root, status):
    terms = f"<tig><term>wrong</term>{status}</tig><tig><term>right</term></tig>"
    assert read_pairs(termbase(tmp_path / "t", "es", ("en", terms), root)) == [("a", "right")]


@pytest.mark.parametrize(
    ("lang", "tag"), [("cak", "cak-GT"), ("ceb", "ceb-PH"), ("no", "nb-NO"), ("uk", "ukr")]
)
def test_a_termbases_language_is_found_under_any_tag(tmp_path, lang, tag):
    path = termbase(tmp_path / "t", tag, ("en-US", "<tig><term>b</term></tig>"))
    assert read_pairs(path, langs=("en", lang)) == [("b", "a")]


@pytest.mark.parametrize(
    ("header", "langs", "pair"),
    [
        ("Kaqchikel,Spanish,English", ("cak", "en"), ("ixim", "maize")),
        ("Kaqchikel,Spanish,English", (None, "en"), ("ixim", "maize")),
        ("Kaqchikel,Español,English", ("es", "cak-GT"), ("maíz", "ixim")),
        ("cak,es,en", ("cak", "en"), ("ixim", "maize")),
    ],
)
def test_a_small_language_heads_its_column(tmp_path, header, langs, pair):
    (tmp_path / "d.csv").write_text(f"{header}\nixim,maíz,maize\n", "utf-8")
    assert read_pairs(tmp_path / "d.csv", langs=langs) == [pair]


def test_another_languages_column_does_not_stand_in(tmp_path):
    (path := tmp_path / "d.csv").write_text("Spanish,English\nmaíz,maize\n", "utf-8")
    with pytest.raises(InputError, match="no column is headed Kaqchikel, and Spanish is not it"):
        read_pairs(path, langs=("cak", "en"))
    assert read_pairs(path, columns=[1, 2], langs=("cak", "en")) == [("maíz", "maize")]
    path.write_text("Nahuatl,English\natl,water\n")
    for lang in ("nhe", "qaa", "und"):
        assert read_pairs(path, langs=(lang, "en")) == [("atl", "water")]


def test_a_glossary_is_read_from_the_first_filled_sheet(save, caplog):
    rows = [
        ["Glossary"],
        [""],
        ["", "Spanish", "English"],
        ["# checked"],
        ["", "casa", "house, home"],
    ]
    rows += [["", "verdadero", True], ["", "diez", 10], ["", "suma", "=1+1"]]
    pairs = read_pairs(save([], rows, [["notes"]]))
    assert [target for _, target in pairs] == ["house", "home", "true", "10", "=1+1"]
    assert "taken for notes, as they hold no table: Sheet3" in caplog.text
    assert "skipped" not in caplog.text


def test_a_table_keeps_ids_numbers_and_row_numbers(save):
    path = save([["May"], ["Topic", "X IDF", "note"], ["024", 0.125, "a\nb"], [25, "1,5", ""]])
    table = read_table(path, ["topic", "x_idf"])
    assert table["topic"].to_dict() == {3: "024", 4: "25"}
    assert numbers(table, "x_idf", path).tolist() == [0.125, 1.5]
    assert table["note"].tolist() == ["a\nb", ""]


def test_a_lexicon_saved_as_a_workbook_is_a_lexicon(save):
    path = save([["source", "rank", "target", "score"], ["кіт", 1, "cat", 0.5]])
    assert is_lexicon(path)
    assert read_lexicon(path) == {"кіт": [("cat", 0.5)]}


def test_an_empty_or_cut_workbook_is_named(save):
    path = save([])
    with pytest.raises(InputError, match="the workbook is empty"):
        read_pairs(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not a workbook that can be opened"):
        read_pairs(path)


TBX_2008 = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry>
  <langSet xml:lang="es"><tig><term>niño</term></tig></langSet>
  <langSet xml:lang="en-US">
    <ntig><termGrp><term>small <hi>boy</hi></term></termGrp></ntig>
    <tig><term>brat</term><termNote type="administrativeStatus">deprecatedTerm</termNote></tig>
  </langSet>
  <langSet xml:lang="en-GB"><tig><term>lad</term></tig></langSet>{more}
</termEntry>
<termEntry><langSet xml:lang="es"><tig><term>solo</term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_2019 = (
    TBX_2008.replace('<martif type="TBX"', '<tbx xmlns="urn:iso:std:iso:30042:ed-2"')
    .replace("martif", "tbx")
    .replace("termEntry", "conceptEntry")
    .replace("langSet", "langSec")
    .replace("ntig", "termSec")
    .replace("tig", "termSec")
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("form", [TBX_2008, TBX_2019], ids=["2008", "2019"])
def test_tbx_gives_the_terms_in_use(form, encoding, tmp_path, caplog):
    (tmp_path / "terms").write_text(form.format(encoding=encoding, more=""), encoding)
    assert read_contents(tmp_path / "terms").listed == [
        ListedPair("niño", "small boy"),
        ListedPair("niño", "lad"),
    ]
    assert "1 without two words" in caplog.text


def test_of_three_languages_two_must_be_chosen(tmp_path):
    path, more = tmp_path / "a.tbx", '<langSet xml:lang="de"><tig><term>Kind</term></tig></langSet>'
    path.write_text(TBX_2008.format(encoding="utf-8", more=more), "utf-8")
    assert read_pairs(path, langs=("de", "es")) == [("Kind", "niño")]
    assert read_pairs(path, columns=["en-GB", "German"]) == [("lad", "Kind")]
    with pytest.raises(InputError, match="languages are es, en-us, en-gb, de; choose two"):
        read_pairs(path)
    with pytest.raises(InputError, match="nothing is in language uk"):
        read_pairs(path, langs=("uk", "en"))
    path.write_text(path.read_text("utf-8")[:-20], "utf-8")
    with pytest.raises(InputError, match="damaged"):
        read_pairs(path)
