"""An editor's sheet, as editors really fill it in and save it."""

import pytest
import xlsxwriter

from gri.core.errors import InputError
from gri.lexicon.sheets import read_verdicts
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
    return said(read_verdicts(path, *RULES, None if encoding.startswith("utf-8") else encoding))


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
    assert said(read_verdicts(path, *RULES)) == EXPECTED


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
        ("вікно\twindow\t1\t\t\n", "no row has a verdict"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, HEADER + rows)
