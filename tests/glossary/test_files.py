"""Each kind of file, as another program reads it."""

import csv
import os
import shutil

import openpyxl
import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from translate.storage.tbx import tbxfile

from gri.formats.pairs import read_pairs
from gri.glossary.entries import Entry, Glossary
from gri.glossary.writers.page import write_html
from gri.glossary.writers.sheets import write_tsv, write_xlsx
from gri.glossary.writers.termbase import write_tbx
from gri.lexicon.sheets import read_verdicts
from gri.text.normalizer import Normalizer

MARKUP = '</script><img src=x onerror="document.title=1">'
ENTRIES = [
    Entry("مكتبة", "library", 0.5, ("bookshop",), 30, ("المكتبة", "مكتبة"), example="هذه مكتبة."),
    Entry(
        *("كتاب", "book", 1.0, ("volume", "letter"), 1200, ("الكتاب", "كتاب", "كتب")),
        given=("book", "volume"),
        accepted=True,
        example='قرأت "كتاب" الأمس.',
        target_example="- A book & a <pen>.",
    ),
    Entry("=1+1", "@sum", 1.0, (MARKUP,), given=("@sum",), accepted=True),
    Entry("مجهول", "", None),
]
GLOSSARY = Glossary(ENTRIES, "ar", "en")
ACCEPTED = ("كتاب", "book"), ("=1+1", "@sum")


def test_the_tsv_is_quoted_for_csv_and_holds_no_formula(tmp_path):
    write_tsv(path := tmp_path / "g.tsv", GLOSSARY)
    with path.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    assert rows[1] == {
        **{"headword": "كتاب", "translation": "book", "score": "1.0", "count": "1200"},
        **{"alternatives": "volume; letter", "forms": "الكتاب; كتاب; كتب"},
        **{"example": 'قرأت "كتاب" الأمس.', "target_example": "'- A book & a <pen>."},
        **{"verdict": "yes", "correction": ""},
    }
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert (rows[3]["score"], rows[3]["count"]) == ("", "")
    assert read_verdicts(path, Normalizer(), Normalizer()).accepted == ACCEPTED


def test_the_workbook_has_a_frozen_header_filters_and_a_list_of_verdicts(tmp_path):
    write_xlsx(path := tmp_path / "g.xlsx", GLOSSARY)
    sheet = openpyxl.load_workbook(path).worksheets[0]
    columns = {cell.value: cell.column_letter for cell in sheet[1]}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:J5")
    (choices,) = sheet.data_validations.dataValidation
    assert choices.formula1 == '"yes,no"'
    assert f"{columns['verdict']}5" in choices and f"{columns['correction']}5" not in choices
    assert (sheet[f"{columns['score']}2"].value, sheet[f"{columns['count']}3"].value) == (0.5, 1200)
    assert (sheet["A4"].value, sheet["A4"].data_type) == ("=1+1", "s")
    assert read_verdicts(path, Normalizer(), Normalizer()).accepted == ACCEPTED


def test_another_tool_reads_the_termbase(tmp_path):
    write_tbx(path := tmp_path / "g.tbx", GLOSSARY)
    units = tbxfile.parsestring(path.read_bytes()).units
    pairs = [("مكتبة", "library"), ("كتاب", "book"), ("=1+1", "@sum")]
    assert [(unit.source, unit.target) for unit in units] == pairs
    assert "Score: 0.5000. Alternatives: bookshop" in units[0].getnotes()
    contexts = units[1].xmlelement.xpath("langSet[@xml:lang='en']//descrip[@type='context']/text()")
    assert contexts == ["- A book & a <pen>."]
    assert set(read_pairs(path, langs=("ar", "en"))) == {*pairs, ("كتاب", "volume")}


def test_a_termbase_of_unnamed_languages_still_has_two(tmp_path, caplog):
    write_tbx(path := tmp_path / "g.tbx", Glossary([Entry("a\x01b", "c", 0.5)]))
    assert read_pairs(path) == [("ab", "c")]
    assert "source_lang=" in caplog.text


@pytest.fixture
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not both on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--disable-component-update"]
    for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):  # or it refuses to run as root
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def test_the_page_searches_both_ways_as_you_type(tmp_path, browser):
    write_html(path := tmp_path / "g.html", GLOSSARY)
    browser.get(path.as_uri())

    def found(typed):
        box = browser.find_element("name", "query")
        box.send_keys(Keys.BACKSPACE * len(box.get_property("value")), typed)
        shown = browser.find_elements("class name", "headword")
        return [each.get_property("textContent") for each in shown]

    assert found("BOOK") == ["كتاب", "مكتبة"]  # the whole word comes before bookshop
    assert found("كَتَبَ") == ["كتاب", "مكتبة"]  # by a form, with vowel marks
    assert found("المك") == ["مكتبة"]
    assert found("<img") == ["=1+1"]
    assert browser.find_element("tag name", "mark").get_property("textContent") == MARKUP
    assert browser.title == "Arabic–English dictionary"
    Select(browser.find_element("name", "side")).select_by_value("source")
    assert found("book") == []
    assert browser.find_element("name", "count").text == "0 of 4 entries"
    assert found("") == [entry.headword for entry in ENTRIES]

    sides = browser.find_elements("css selector", "article:first-child section")
    assert [side.value_of_css_property("direction") for side in sides] == ["rtl", "ltr"]
    assert browser.get_log("browser") == []
