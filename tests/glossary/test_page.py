"""The dictionary's page in a real browser, at a phone's width and on paper."""

import base64
import io
import os
import shutil

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import gri
from gri.glossary.entries import Entry, Glossary
from gri.glossary.writers.page import write_html
from tests.glossary.test_files import ENTRIES, GLOSSARY, MARKUP

PHONE = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": True}
SPANISH = [
    Entry("águila", "eagle", 0.9, example="Como un águila, vuela."),
    Entry("madre", "mother", 1.0, origin="given", senses=("bed",)),
    Entry("nube", "cloud", 0.4),
    Entry("ñu", "gnu", 0.4),
    Entry("'ōlelo", "word", 0.4),
    Entry("padre", "mother", 0.99, ("father",)),
    Entry("rey", "king", 1.0, forms=("reyes",), origin="given", target_forms=("king", "kings")),
]


@pytest.fixture(scope="module")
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
        opened.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
        yield opened


def shown(browser):
    selector = ".searching #found .headword, body:not(.searching) #entries .headword"
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return browser.execute_script(script, selector)


def found(browser, typed):
    box = browser.find_element("name", "query")
    box.send_keys(Keys.BACKSPACE * len(box.get_property("value")), typed)
    return shown(browser)


def printed(browser):
    pdf = browser.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})["data"]
    return [page.extract_text() for page in PdfReader(io.BytesIO(base64.b64decode(pdf))).pages]


@pytest.fixture
def spanish(tmp_path, browser):
    write_html(path := tmp_path / "g.html", Glossary(SPANISH, "es", "en", left_out=90))
    browser.get(path.as_uri())
    return browser


def test_the_page_searches_both_ways_as_you_type(tmp_path, browser):
    write_html(path := tmp_path / "g.html", GLOSSARY)
    browser.get(path.as_uri())
    assert found(browser, "BOOK") == ["كتاب", "مكتبة"]  # the whole word comes before bookshop
    assert found(browser, "كَتَبَ") == ["كتاب", "مكتبة"]  # by a form, with vowel marks
    assert found(browser, "المك") == ["مكتبة"]
    assert found(browser, "<img") == ["=1+1"]
    assert browser.find_element("tag name", "mark").get_property("textContent") == MARKUP
    assert browser.title == "Arabic–English dictionary"
    Select(browser.find_element("name", "side")).select_by_value("source")
    assert found(browser, "book") == []
    assert browser.find_element("name", "count").text == "0 of 4 entries"
    assert found(browser, "") == [entry.headword for entry in ENTRIES]

    sides = browser.find_elements("css selector", "article:first-child section")
    assert [side.value_of_css_property("direction") for side in sides[:2]] == ["rtl", "ltr"]
    assert browser.get_log("browser") == []


def test_a_reader_finds_forms_and_what_a_person_gave_first(spanish):
    assert found(spanish, "kings") == found(spanish, "¿Reyes?") == ["rey"]
    assert found(spanish, "ʻolelo") == found(spanish, "olelo") == ["'ōlelo"]
    assert found(spanish, "mother") == ["madre", "padre"]
    labels = spanish.find_elements("css selector", "#found .origin")
    assert [each.text for each in labels] == ["✓ given", "guessed, 99%"]
    assert found(spanish, "agiula") == ["águila"]
    notice = spanish.find_element("id", "nothing").text
    assert "No entry has that word" in notice and "leaves out 90" in notice
    assert spanish.find_element("css selector", "#found .example b").text == "águila"


def test_every_entry_and_search_has_an_address(spanish):
    found(spanish, "mother")
    of_search = spanish.current_url
    spanish.find_element("link text", "padre").click()
    of_entry = spanish.current_url
    for address, headwords in (of_search, ["madre", "padre"]), (of_entry, ["padre"]):
        spanish.get("about:blank")
        spanish.get(address)
        assert shown(spanish) == headwords


def test_it_prints_whole_by_letter_and_with_an_index(spanish):
    found(spanish, "king")
    *pages, index = printed(spanish)
    assert len(pages) == 7
    for page, letter, entry in zip(pages, "AMNÑOPR", SPANISH, strict=True):
        assert entry.headword in page and letter in page.split()
    assert "mother madre, padre?" in index.replace(" ,", ",").replace(" ?", "?")


def test_a_runs_own_export_fits_a_phone(language, mapped, tmp_path, browser):
    keys = f"run={mapped}", "seeds=true", *language.texts
    browser.get(gri.export(*keys, f"out={tmp_path}/g.html").as_uri())
    word = language.new[0]
    assert found(browser, f"{language.stems[60]}ав")[0] == word
    assert found(browser, f"{language.right[word]}ing")[0] == word
    box = browser.find_element("css selector", "#found .translation").rect
    assert box["y"] + box["height"] < PHONE["height"]
    assert browser.execute_script("return document.documentElement.scrollWidth") <= PHONE["width"]
