import pytest

from gri.core.errors import InputError
from gri.formats.lexicon import is_lexicon, read_lexicon

HEADER = "source\trank\ttarget\tscore\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + 'кіт\t1\tcat\t0.5\nкіт\t2\t"\t-0.25\nnull\t1\tnan\t1\n',
        "\ufeff" + HEADER + 'Кіт\t2\t"\t-0.25\r\n\r\nnull\t1\tnan\t1\r\nКіт\t1\tCat\t0.5',
        'Mine\nRank;Source;Target;Score\n1;"кіт";cat;0,5\n;;;\n2;кіт;"""";-0,25\n1,0;null;nan;1\n',
    ],
)
def test_candidates_come_in_rank_order_however_the_file_was_saved(tmp_path, text):
    (tmp_path / "l.tsv").write_text(text, encoding="utf-8")
    expected = {"кіт": [("cat", 0.5), ('"', -0.25)], "null": [("nan", 1.0)]}
    assert read_lexicon(tmp_path / "l.tsv") == expected


@pytest.mark.parametrize("row", ["a\t1\tb", "a\tfirst\tb\t1", "a\t1\tb\tnan", "a\t1\t\t1"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "l.tsv").write_text(HEADER + row)
    with pytest.raises(InputError, match="line 2"):
        read_lexicon(tmp_path / "l.tsv")


def test_a_dictionary_is_not_a_lexicon(tmp_path):
    (tmp_path / "d.txt").write_text("source target\nkatze cat\n")
    assert not is_lexicon(tmp_path / "d.txt")
    with pytest.raises(InputError, match="header"):
        read_lexicon(tmp_path / "d.txt")
