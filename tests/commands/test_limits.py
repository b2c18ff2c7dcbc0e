"""Small files that unpack to far too much, and text that would command a terminal."""

import gzip
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pytest
import xlsxwriter

from gri.cli import main
from gri.core.errors import TooLarge
from gri.formats.pairs import read_pairs
from gri.formats.workbooks import workbook_rows

_WITHOUT_TORCH = (
    "import sys; sys.modules['pytorch_lightning'] = None; import gri.cli; gri.cli.main()"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "line.gz").write_bytes(gzip.compress(b"a" * 2**24, 1) * 600)
    (folder / "docs.tsv").write_text("d1\ta\n")
    terms = "".join(f"<tig><term>a{n}</term></tig>" for n in range(10_000))
    sides = "".join(f'<langSet xml:lang="{lang}">{terms}</langSet>' for lang in ("uk", "en"))
    (folder / "product.tbx").write_text(f"<martif><termEntry>{sides}</termEntry></martif>")
    with xlsxwriter.Workbook(folder / "shared.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["a" * 32_000] * 40_000)
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to its memory")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("clir index docs=shared.xlsx out=i", "shared.xlsx: the limit on an unpacked workbook"),
        ("map source=s target=t corrections=shared.xlsx", "the limit on an unpacked workbook"),
        ("clir index docs=line.gz out=i", "line.gz, line 1: the limit on a line is 50,000,000"),
        ("clir search docs=docs.tsv lexicon=line.gz query=a", "the limit on a line"),
        ("train data=files data.parallel_source=line.gz", "the limit on a line"),
        ("embed text=line.gz out=v", "the limit on a line with no space"),
        ("train data=files data.dictionary=product.tbx", "100,000,000 pairs, and the limit is"),
    ],
)
def test_an_input_over_a_limit_is_refused_in_4_gb_before_training_loads(folder, command, cause):
    done = subprocess.run(
        [sys.executable, "-c", _WITHOUT_TORCH, *command.split()],
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert cause in done.stderr


def test_a_cell_may_list_only_so_many_pairs_and_a_word_be_only_so_long(tmp_path):
    listed = "; ".join(f"a{n}" for n in range(101))
    for row, cause in [
        (f"{listed}\tb; {listed}", "10,302 pairs"),
        ("a" * 1001 + "\tb", "a word is"),
    ]:
        (tmp_path / "d").write_text(f"casa\thouse\n{row}\n")
        with pytest.raises(TooLarge, match=f"line 2: .*{cause}"):
            read_pairs(tmp_path / "d")


def test_a_workbook_that_declares_too_much_is_not_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", " " * 10_001)
    monkeypatch.setattr("gri.formats.workbooks.UNPACKED_BYTES", 10_000)
    with pytest.raises(TooLarge):
        workbook_rows(tmp_path / "a.xlsx")


def test_cells_keep_their_places_however_far_apart(tmp_path):
    book = openpyxl.Workbook()
    book.active["C4"], book.active["D4"], book.active["C1048576"] = "casa", 0, "stray"
    book.save(tmp_path / "a.xlsx")
    rows = [(4, ["", "", "casa", "0"]), (1048576, ["", "", "stray", ""])]
    assert workbook_rows(tmp_path / "a.xlsx") == rows


def test_no_escape_sequence_reaches_the_terminal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").write_text("d1\ta camel \x1b[2J\u202e\x9b\a\n", "utf-8")
    (tmp_path / "ids").write_text("d\x1b[31m\tcamel\n", "utf-8")
    (tmp_path / "lexicon").write_text("camello\t\u202ecamel\a\nsol\tsun\n", "utf-8")
    main(["clir", "search", "docs=docs", "lexicon=lexicon", "query=camello"])
    assert capsys.readouterr().out == "# camello → camel 1.00\n1\td1\t0.2877\ta **camel**\n"
    with pytest.raises(SystemExit, match=r"the id 'd\\x1b\[31m' holds a control character"):
        main(["clir", "search", "docs=ids", "query=camel"])
