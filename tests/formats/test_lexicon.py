import pytest

from gri.core.errors import InputError
from gri.formats.lexicon import has_probabilities, is_lexicon, read_lexicon
from gri.text.normalizer import Normalizer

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


@pytest.mark.parametrize(
    ("heading", "says"), [("probability", True), ("Similarity", False), ("score", None)]
)
def test_only_the_heading_says_what_the_scores_are(heading, says, tmp_path):
    (tmp_path / "l.tsv").write_text(f"source\trank\ttarget\t{heading}\na\t1\tb\t0.5\n")
    assert has_probabilities(tmp_path / "l.tsv") is says
    assert read_lexicon(tmp_path / "l.tsv") == {"a": [("b", 0.5)]}


def test_each_side_follows_its_language_and_respellings_are_counted(tmp_path, caplog):
    text = 'source,rank,target,score\nIlık,1,Island,"0,5"\nılık,1,tepid,"0,4"\n'
    (tmp_path / "l.csv").write_text(text, encoding="utf-8")
    lexicon = read_lexicon(tmp_path / "l.csv", None, Normalizer("tr"), Normalizer("en"))
    assert lexicon == {"ılık": [("island", 0.5)]}
    assert "1 source words, such as 'ılık'" in caplog.text
