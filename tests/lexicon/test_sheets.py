"""An editor's sheet, as editors really fill it in and save it."""

import pytest
import xlsxwriter

from gri.core.errors import InputError
from gri.formats.pairs import read_pairs
from gri.lexicon.lexicon import Lexicon
from gri.lexicon.sheets import read_edits
from gri.text.normalizer import Normalizer

RULES = Normalizer("uk"), Normalizer("en")
HEADER = "headword\ttranslation\tscore\tverdict\tcorrection\n"
SHEET = HEADER + (
    "вікно\twindow\t0.9\tyes\t\n"
    "осінь\tsummer\t0.5\tno\t\n"
    "ведмідь\twolf\t0.7\t\tbear\n"
    "хата\thouse\t0.6\tyes\thut; cottage\n"
    "сніг\train\t0.2\t\t\n"
    "північне сяйво\t\t\t\tnorthern lights\n"
)
EXPECTED = (
    (
        *(("вікно", "window"), ("ведмідь", "bear")),
        *(("хата", "hut"), ("хата", "cottage"), ("хата", "house")),
        ("північне сяйво", "northern lights"),
    ),
    (("осінь", "summer"), ("ведмідь", "wolf")),
)


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "sheet.tsv").write_text(text, encoding)
    return said(edits(path, None if encoding.startswith("utf-8") else encoding))


def edits(path, encoding=None):
    """Of a run that translates every word as `rain`."""
    return read_edits(path, Lexicon((), *RULES), encoding, lambda words: ["rain"] * len(words))


def said(verdicts):
    return verdicts.accepted, verdicts.rejected


@pytest.mark.parametrize(
    "saved",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\t", ",").replace("\n", "\r\n"),
        SHEET.replace("hut; cottage", '"hut; cottage"').replace("\t", ";"),
        "Glossary, second pass\n\n" + SHEET.replace(HEADER, HEADER.title()) + "\t\t\t\t\n",
        SHEET.replace("\tyes", "\t Yes ").replace("\tno\t", "\tFALSE\t"),
        SHEET + "вікно\tWindow\t0.9\ty\t\n",
    ],
)
def test_every_way_of_saving_gives_the_same_verdicts(tmp_path, saved):
    assert read(tmp_path, saved) == EXPECTED


def test_a_workbook_with_tick_boxes(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "sheet.xlsx") as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(SHEET.splitlines()):
            cells = [{"yes": True, "no": False}.get(cell, cell) for cell in line.split("\t")]
            sheet.write_row(number, 0, cells)
    assert said(edits(path)) == EXPECTED


def test_two_columns_are_enough_and_a_guarded_formula_is_text_again(tmp_path):
    verdicts = read(tmp_path, "headword,correction\n'-ість,'-ness\nз'їзд,'tis\n")
    assert verdicts == ((("-ість", "-ness"), ("з'їзд", "'tis")), ())


def test_a_correction_that_retypes_the_translation_rejects_nothing(tmp_path):
    assert read(tmp_path, HEADER + "київ\tkyiv\t1\tno\tKyiv\n") == ((("київ", "Kyiv"),), ())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("вікно\twindow\t1\tx\t\n", r"2: the verdict is 'x'; write yes or no"),
        ("вікно\t\t\tyes\t\n", "no translation for this verdict"),
        ("\twindow\t1\tyes\t\n", "no headword"),
        ("вікно\twindow\t1\tyes\t\nВікно\twindow\t1\tno\t\n", "both accepted and rejected.*line 2"),
        ("а\tb\t1\tyes\t-\nб\tb\t1\t\t?\nв\tb\t1\t\t#NAME?\n", r"(?s)2: .*3: .*4: .*error"),
        ("травень\tb\t1\t\t01/05/2026\n", "made a date"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, HEADER + rows)


@pytest.mark.parametrize(
    "sheet",
    [
        "headword,translation,verdict,correction,verdict,correction\ncasa,tent,no\nperro,cat,,,no,dog",
        "headword,translation,verdict,corrections\ncasa,tent,no,\nperro,cat,,dog",
        "perro,cat,no,dog\nheadword,translation,verdict,correction\ncasa,tent,no,",
        "headword,translation,verdict,correction\ncasa,tent,no,\nperro,dog,,\nperro,cat,no\nsol,rain",
    ],
    ids=["two editors", "renamed", "header sorted in", "retyped"],
)
def test_no_edit_is_skipped(tmp_path, sheet):
    accepted, rejected = read(tmp_path, sheet)
    assert (accepted, set(rejected)) == ((("perro", "dog"),), {("casa", "tent"), ("perro", "cat")})


def test_a_scored_translation_that_may_have_been_typed_is_named(tmp_path, caplog):
    assert read(tmp_path, HEADER + "сніг\tsnow\t0.2\t\t\n") == ((), ())
    assert "See lines 2" in caplog.text


@pytest.mark.parametrize("value", ["#NAME?", ""], ids=["an error", "a formula with no value"])
def test_a_workbooks_broken_cell_is_refused(tmp_path, value):
    with xlsxwriter.Workbook(path := tmp_path / "sheet.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["headword", "correction"])
        sheet.write(1, 0, "-ість")
        sheet.write_formula(1, 1, "=-ness", None, value)
    with pytest.raises(InputError, match="line 2: correction holds a spreadsheet's error"):
        edits(path)


def test_an_edited_sheet_is_no_dictionary(tmp_path):
    (path := tmp_path / "sheet.tsv").write_text(SHEET, "utf-8")
    with pytest.raises(InputError, match=r"line 3: .*corrections="):
        read_pairs(path)
