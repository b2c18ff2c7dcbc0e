import csv
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.formats.pairs import read_pairs

PAIRS = [("вікно", "window"), ("вікно", "pane"), ("йод", "iodine"), ("п’ять", "five")]


def rows(template, pairs=PAIRS):
    return "".join(template.format(s, t, n=n) + "\n" for n, (s, t) in enumerate(pairs, 1))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("pairs") / "pairs.txt"


@pytest.fixture(scope="module")
def read(path):
    def read(text):
        path.write_text(text, encoding="utf-8")
        return read_pairs(path)

    return read


FORMS = {
    "spaces": rows("{} {}"),
    "tabs": rows("{}\t{}"),
    "tabs and spaces": rows("{}\t{}", PAIRS[:2]) + rows("{} {}", PAIRS[2:]),
    "commas": rows("{},{}"),
    "semicolons": rows("{};{}"),
    "dashes": rows("{} - {}"),
    "quoted": rows('"{}","{}"'),
    "padded": rows("  {} ;\t{}  ").replace("\t", " "),
    "aligned": rows("{:12}{}"),
    "scores": rows("{} {} 0.5"),
    "decimal commas": rows("{};{};0,5"),
    "notes": rows('{},{},"a noun, or ""not"""'),
    "notes of two lines": rows('{},{},"one,two\nthree,four"'),
    "numbered rows": rows("{n},{},{}"),
    "an empty first column": rows(";{};{}"),
    "an empty column between": rows("{};;{}"),
    "a column between": "My words\nUkrainian,Class,English\n" + rows("{},noun,{}"),
    "a column before": "Lesson,Word,Translation\n" + rows("one,{},{}"),
    "a line break after each word": rows('{},"{}\n"'),
    "empty rows": rows("{};{}\n;"),
    "a header": "Source,Target\n" + rows("{},{}"),
    "a header of languages": "Ukrainian\tEnglish\n" + rows("{}\t{}"),
    "a header of codes": "uk en\n" + rows("{} {}"),
    "a header in another order": "id,target,source\n" + rows("{n},{1},{0}"),
    "a title": "My glossary of 2020;\n;\nword;translation\n" + rows("{};{}"),
    "Excel's separator line": "sep=;\n" + rows("{};{}"),
    "comments": "# my words\n#checked twice\n" + rows("{} {}"),
    "repeats": rows("{} {}") * 2,
    "decomposed": unicodedata.normalize("NFD", rows("{} {}")),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_word_list_read_the_same(form, read, caplog):
    assert read(FORMS[form]) == PAIRS
    assert not caplog.text


@pytest.mark.parametrize("mark", ["\t", ",", ";", " "])
def test_a_phrase_is_skipped_and_counted(mark, read, caplog):
    phrases = [("нью йорк", "new york"), ("морозиво", "ice cream")]
    assert read(rows(f"{{}}{mark}{{}}", PAIRS[:1] + phrases + PAIRS[1:])) == PAIRS
    assert "2 with a phrase (first on line 2)" in caplog.text


@pytest.mark.parametrize("mark", ["\t", ",", " "])
def test_odd_words_are_words(mark, read):
    words = ["null", "nan", "NA", '"', "true", "=1+1", "<script>", "#fff", "007"]
    pairs = PAIRS + [(word, word) for word in words]
    assert read(rows(f"{{}}{mark}{{}}", pairs)) == pairs


@pytest.mark.parametrize("row", ['кіт,"cat\ntom"\n', '"кіт\nкицька",cat\n'])
def test_a_cell_of_two_lines_is_one_phrase(row, read, caplog):
    assert read(rows("{},{}") + row) == PAIRS
    assert "skipped: 1 with a phrase (first on line 5)" in caplog.text


def test_words_that_start_with_a_quote_swallow_no_lines(read):
    pairs = [("а", '"a'), *PAIRS, ("б", '"b')]
    assert read(rows("{}\t{}", pairs)) == pairs


def test_a_first_pair_is_not_taken_for_a_header(read):
    pairs = [("palabra", "word"), ("de", "of"), ("en", "in"), ("es", "is"), ("inglés", "english")]
    for first in range(len(pairs)):
        turned = pairs[first:] + pairs[:first]
        assert read(rows("{} {}", turned)) == turned


@pytest.mark.parametrize("text", ["one\ntwo\n", "source,target\n", "# nothing\n"])
def test_a_file_without_pairs_is_refused(text, read):
    with pytest.raises(InputError, match=r"pairs\.txt: no word pairs"):
        read(text)


@pytest.mark.parametrize("lang", ["bn", "ta", "uk"])
def test_muse_files_lose_nothing(lang, shared_data):
    path = shared_data / "bli" / "muse" / f"{lang}-en.0-5000.txt"
    lines = unicodedata.normalize("NFC", path.read_text(encoding="utf-8")).splitlines()
    assert read_pairs(path) == list(dict.fromkeys(tuple(line.split()) for line in lines))


words = st.from_regex(r"""[aбçத][aбçத'",;=-]{0,4}""", fullmatch=True)


@settings(derandomize=True, deadline=None)
@given(
    pairs=st.lists(st.tuples(words, words), min_size=1, max_size=6, unique=True),
    mark=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(pairs, mark, quoting, path):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=mark, quoting=quoting)
        writer.writerows([("source", "target"), *pairs])
    assert read_pairs(path) == pairs


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*' \t\n\n,;|"#-1aб', "source", "target", "0,5"])).map("".join))
def test_any_text_gives_single_words_or_our_error(read, text):
    with suppress(InputError):
        assert all(len(s.split()) == len(t.split()) == 1 for s, t in read(text))
