"""Each kind of file, as another program reads it."""

import csv

import openpyxl
from translate.storage.tbx import tbxfile

from gri.formats.pairs import read_pairs
from gri.glossary.entries import Entry, Glossary
from gri.glossary.writers.sheets import write_tsv, write_xlsx
from gri.glossary.writers.termbase import write_tbx
from gri.lexicon.lexicon import Lexicon
from gri.lexicon.sheets import read_edits

MARKUP = '</script><img src=x onerror="document.title=1">'
ENTRIES = [
    Entry("مكتبة", "library", 0.5, ("bookshop",), 30, ("المكتبة", "مكتبة"), example="هذه مكتبة."),
    Entry(
        *("كتاب", "book", 1.0, ("letter",), 1200, ("الكتاب", "كتاب", "كتب")),
        origin="accepted",
        senses=("volume",),
        example='قرأت "كتاب" الأمس.',
        target_example="- A book & a <pen>.",
    ),
    Entry("=1+1", "@sum", 1.0, (MARKUP,), origin="accepted"),
    Entry("مجهول", "", None),
]
GLOSSARY = Glossary(ENTRIES, "ar", "en")


def test_the_tsv_is_quoted_for_csv_and_holds_no_formula(tmp_path):
    write_tsv(path := tmp_path / "g.tsv", GLOSSARY)
    with path.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    assert rows[1].pop("exported")
    assert rows[1] == {
        **{"origin": "accepted", "senses": "volume", "part_of_speech": "", "note": ""},
        **{"headword": "كتاب", "translation": "book", "score": "1.0", "count": "1200"},
        **{"alternatives": "letter", "forms": "الكتاب; كتاب; كتب"},
        **{"example": 'قرأت "كتاب" الأمس.', "target_example": "'- A book & a <pen>."},
        **{"verdict": "yes", "correction": ""},
    }
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert (rows[3]["score"], rows[3]["count"]) == ("", "")
    assert not read_edits(path, Lexicon())


def test_the_workbook_has_a_frozen_header_filters_and_a_list_of_verdicts(tmp_path):
    write_xlsx(path := tmp_path / "g.xlsx", GLOSSARY)
    sheet = openpyxl.load_workbook(path).worksheets[0]
    columns = {cell.value: cell.column_letter for cell in sheet[1]}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:O5")
    (choices,) = sheet.data_validations.dataValidation
    assert choices.formula1 == '"yes,no"'
    assert f"{columns['verdict']}5" in choices and f"{columns['correction']}5" not in choices
    assert (sheet[f"{columns['score']}2"].value, sheet[f"{columns['count']}3"].value) == (0.5, 1200)
    assert (sheet["A4"].value, sheet["A4"].data_type) == ("=1+1", "s")
    assert not read_edits(path, Lexicon())


def test_another_tool_reads_the_termbase(tmp_path):
    write_tbx(path := tmp_path / "g.tbx", GLOSSARY)
    units = tbxfile.parsestring(path.read_bytes()).units
    pairs = [("مكتبة", "library"), ("كتاب", "book"), ("=1+1", "@sum")]
    assert [(unit.source, unit.target) for unit in units] == pairs
    assert "Origin: guessed. Score: 0.5000. Alternatives: bookshop" in units[0].getnotes(
        "developer"
    )
    write_tbx(other := tmp_path / "other.tbx", Glossary(ENTRIES[::-1], "ar", "en"))
    again = tbxfile.parsestring(other.read_bytes()).units
    assert [unit.getid() for unit in again] == [unit.getid() for unit in units][::-1]
    contexts = units[1].xmlelement.xpath("langSet[@xml:lang='en']//descrip[@type='context']/text()")
    assert contexts == ["- A book & a <pen>."]
    assert set(read_pairs(path, langs=("ar", "en"))) == {*pairs, ("كتاب", "volume")}


def test_a_termbase_of_unnamed_languages_still_has_two(tmp_path, caplog):
    write_tbx(path := tmp_path / "g.tbx", Glossary([Entry("a\x01b", "c", 0.5)]))
    assert read_pairs(path) == [("ab", "c")]
    assert "source_lang=" in caplog.text
