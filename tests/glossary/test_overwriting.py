"""An export replaces no work of an editor's."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

import gri
from gri.glossary.entries import Entry, Glossary
from gri.glossary.export import export_glossary
from gri.glossary.options import ExportOptions
from gri.glossary.writers.sheets import write_xlsx

pytestmark = pytest.mark.usefixtures("no_report")


def export(run, out):
    export_glossary(ExportOptions(run=run, out=out, headwords=5, examples=False))


@pytest.fixture(scope="module")
def exported(mapped, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    for suffix in ("xlsx", "tsv", "tbx", "html"):
        export(mapped, folder / f"g.{suffix}")
    return folder


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "copy")


def edit(path, change):
    book = openpyxl.load_workbook(path)
    change(book, book.active)
    book.save(path)


def assert_kept(run, path, cause="has changed since gri wrote it|edits that the run has not"):
    before = path.read_bytes()
    with pytest.raises(gri.InputError, match=cause):
        export(run, path)
    assert path.read_bytes() == before


EDITS = {
    "a retyped translation": lambda book, sheet: sheet.cell(2, 2, "house"),
    "an added row": lambda book, sheet: sheet.append(["nuevo", "new"]),
    "a headword to fill in later": lambda book, sheet: sheet.append(["nuevo"]),
    "a deleted row": lambda book, sheet: sheet.delete_rows(2),
    "a comment": lambda book, sheet: setattr(sheet["B2"], "comment", Comment("ask", "me")),
    "a note in the margin": lambda book, sheet: sheet.cell(2, 17, "check this"),
    "a formula": lambda book, sheet: sheet.cell(2, 17, "=LEN(A2)"),
    "a tab of notes": lambda book, sheet: book.create_sheet().append(["three weeks of notes"]),
    "a second editor's tab": lambda book, sheet: book.copy_worksheet(sheet).cell(2, 5, "no"),
    "a colour": lambda book, sheet: setattr(sheet["A2"], "fill", PatternFill("solid", "FFFF00")),
    "a line through": lambda book, sheet: setattr(sheet["B2"], "font", Font(strike=True)),
}


@pytest.mark.parametrize("change", EDITS.values(), ids=EDITS)
def test_an_edited_workbook_is_kept(mapped, folder, change):
    edit(folder / "g.xlsx", change)
    assert_kept(mapped, folder / "g.xlsx")


@pytest.mark.parametrize("suffix", ["tsv", "tbx", "html"])
def test_a_retyped_translation_is_kept(mapped, folder, suffix):
    path, word = folder / f"g.{suffix}", pd.read_csv(folder / "g.tsv", sep="\t")["translation"][0]
    path.write_text(path.read_text("utf-8").replace(word, "mine"), "utf-8")
    assert_kept(mapped, path)


@pytest.mark.parametrize("suffix", ["xlsx", "tsv"])
def test_verdicts_are_kept_until_the_run_has_learnt_them(mapped, folder, suffix):
    path = folder / f"g.{suffix}"
    if suffix == "xlsx":
        edit(path, lambda _, sheet: (sheet.cell(2, 5, "no"), sheet.append({1: "нове", 6: "new"})))
    else:
        sheet = pd.read_csv(path, sep="\t").assign(verdict="yes")
        sheet[::-1].to_csv(path, sep="\t", index=False, decimal=",")
    assert_kept(mapped, path, "edits that the run has not learnt")
    taught = gri.map_vectors(f"run={mapped}", f"corrections={path}", f"out={folder / 'run'}")
    before = path.read_bytes()
    export(taught.path, path)
    assert path.read_bytes() != before


def test_a_sheet_that_is_saved_during_the_export_is_kept(mapped, folder, monkeypatch):
    def make_glossary(*_):
        with (folder / "g.tsv").open("a") as sheet:
            sheet.write("perro\tcat\t\t\tno\tdog\n")
        return Glossary([])

    monkeypatch.setattr("gri.glossary.export.make_glossary", make_glossary)
    with pytest.raises(gri.InputError, match="has not learnt"):
        export(mapped, folder / "g.tsv")
    assert "dog" in (folder / "g.tsv").read_text("utf-8")


def test_every_cell_is_text_and_a_long_one_costs_no_other(tmp_path):
    entry = Entry("=1+1", "x" * 40_000, 0.5, example='{=LEN("a")}', target_example="http://a.b")
    write_xlsx(tmp_path / "g.xlsx", Glossary([entry]))
    row = [cell for cell in openpyxl.load_workbook(tmp_path / "g.xlsx").active[2] if cell.value]
    del row[-1], row[3]  # the stamp and the origin
    assert [cell.data_type for cell in row] == ["s", "s", "n", "s", "s"]
    assert [cell.value for cell in row[2:]] == [0.5, '{=LEN("a")}', "http://a.b"]


def test_a_full_disk_gives_one_line(tmp_path, monkeypatch):
    if not Path("/dev/full").exists():
        pytest.skip("there is no device that is always full")
    monkeypatch.setattr(Path, "write_bytes", lambda _, data: Path("/dev/full").write_text("x"))
    with pytest.raises(gri.InputError, match=r"g\.xlsx: cannot be written \(No space left"):
        write_xlsx(tmp_path / "g.xlsx", Glossary([]))
