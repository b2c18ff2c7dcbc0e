import csv
import logging
import re
import unicodedata
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.formats.pairs import ListedPair, read_contents, read_pairs

PAIRS = [("вікно", "window"), ("вікно", "pane"), ("йод", "iodine"), ("п’ять", "five")]


def rows(template, pairs=PAIRS):
    return "".join(template.format(s, t, n=n) + "\n" for n, (s, t) in enumerate(pairs, 1))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("pairs") / "pairs.txt"


@pytest.fixture(scope="module")
def read(path):
    def read(text, reader=read_pairs, **keys):
        path.write_text(text, encoding="utf-8")
        return reader(path, **keys)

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
    "a header of names that only ISO 639 lists": "Ukrainian,Yoruba\n" + rows("{},{}"),
    "a reading between": "expression,reading,meaning\n" + rows("{},r{n},{}"),
    "a header over joined files": ("word,translation\n" + rows("{},{}")) * 2,
    "pandas' index and numbered header": pd.DataFrame(PAIRS).to_csv(),
    "Anki's notes": "#separator:tab\n#html:true\n#guid column:1\n#deck column:2\n#tags column:5\n"
    + rows("x{n}$\tBasic\t<b>{}</b>&nbsp;\t{} [sound:a.mp3]\t"),
    "remarks in brackets": rows("{} (n.)\t{} [rare, old]"),
    "a note with a blank line and a hash": rows('{},{},"one\n\n# two"'),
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


@pytest.mark.parametrize(
    ("row", "other"), [('кіт,"cat\ntom"\n', ("кіт", "tom")), ('"кіт\nкиця",cat\n', ("киця", "cat"))]
)
def test_a_cell_of_two_lines_lists_two_words(row, other, read):
    assert read(rows("{},{}") + row) == [*PAIRS, ("кіт", "cat"), other]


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


words = st.from_regex(r"""[aбçத][aбçத'"=-]{0,4}""", fullmatch=True)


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


@pytest.mark.parametrize("mark", [" ", "\t", ","])
@pytest.mark.parametrize(
    "odd", [("español", "spanish"), ("deutsch", "german"), ("original", "source"), ("de", "la")]
)
def test_a_pair_that_looks_like_a_header_is_a_pair_on_any_line(odd, mark, read):
    for place in range(3):
        pairs = [("casa", "house"), ("perro", "dog")]
        pairs.insert(place, odd)
        assert read(rows(f"{{}}{mark}{{}}", pairs)) == pairs


def test_pairs_above_a_row_that_reads_as_a_header_are_kept(read, caplog):
    assert read(rows("{}\t{}", [*PAIRS[:3], ("word", "translation"), *PAIRS[3:]])) == PAIRS
    assert "1 that reads as a header (first on line 4)" in caplog.text


def test_rows_above_a_header_are_counted(read, caplog):
    assert read("Glossary,2020\nsource,target\n" + rows("{},{}")) == PAIRS
    assert "1 above the header (first on line 1)" in caplog.text


@pytest.mark.parametrize(
    "text", ["Слово,Переклад\n" + rows("{},{}"), "Nr,A,B\n" + rows("{n},{},{}")]
)
def test_a_header_in_unknown_words_is_named_as_it_is_dropped(text, read, caplog):
    assert read(text) == PAIRS
    assert "line 1" in caplog.text


@pytest.mark.parametrize(
    "row",
    [
        *(f"casa\thouse{mark}home\nperro\tdog" for mark in (", ", ",", "; ", ";", "/", " | ", "،")),
        'casa,"house, home"\nperro,dog',
        "casa,house;home\nperro,dog",
        "casa;house, home\nperro;dog",
        "casa house, home\nperro dog",
        "casa = house, home\nperro = dog",
        "casa\thouse (big, old); home\nperro\tdog",
    ],
)
def test_each_translation_in_a_cell_is_a_pair(row, read, caplog):
    assert read(row) == [("casa", "house"), ("casa", "home"), ("perro", "dog")]
    assert not caplog.text


@pytest.mark.parametrize(
    "pair",
    [
        ("mil", "1,000"),
        ("км/г", "km/h"),
        ("tcp/ip", "tcp/ip"),
        ("Hola, mi amigo", "Hi, my friend"),
    ],
)
def test_marks_that_list_nothing_cut_nothing(pair, read):
    assert read("\t".join(pair), read_listed) == [ListedPair(*pair)]


def test_entries_keep_phrases(read):
    entries = read("helado\tice  cream, gelato\nnueva york\tnew york", read_listed)
    expected = [("helado", "ice cream"), ("helado", "gelato"), ("nueva york", "new york")]
    assert entries == [ListedPair(*pair) for pair in expected]


ALIGNED = [("haus", "the", 0.01), ("haus", "home", 0.25), ("haus", "house", 0.74)]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("haus the 0.01\nhaus home 0.25\nhaus house 0.74", None),
        ("haus;the;0,01\nhaus;home;25%\nhaus;house;7.4e-1", None),
        ("p,source,target\n0.01,haus,the\n.25,haus,home\n0.74,haus,house", None),
        ("haus the 1\nhaus home 25\nhaus house 74", [1, 2, 3]),
        ("haus the -4.60517019\nhaus home -1.38629436\nhaus house -0.30110509", [1, 2, 3]),
    ],
)
def test_a_column_of_probabilities_is_used(text, columns, read, caplog):
    entries = read(text, read_listed, columns=columns)
    assert entries == [(s, t, pytest.approx(p)) for s, t, p in ALIGNED]
    assert read(text, columns=columns) == [("haus", "house"), ("haus", "home")]
    assert "1 with under a tenth" in caplog.text


def test_other_numbers_are_ignored_aloud(read, caplog):
    assert read("haus the 1\nhaus house 74", read_listed)[1] == ("haus", "house", None)
    assert "column 3 is ignored" in caplog.text


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("", {"columns": [3, 1]}),
        ("Meaning,Note,Word\n", {"columns": [3, 1]}),
        ("Mine\nBedeutung,Notiz,Das Wort\n", {"columns": ["das wort", "BEDEUTUNG"]}),
        ("English,Russian,Ukrainian\n", {"langs": ("uk", "en")}),
        ("en-GB,ru,uk_UA\n", {"langs": ("uk", "en")}),
        ("English,Note,Ukrainian\n", {"langs": (None, "en")}),
    ],
)
def test_columns_are_chosen_by_number_heading_or_language(header, keys, read):
    assert read(header + rows("{1},x{n},{0}"), **keys) == PAIRS


@pytest.mark.parametrize(
    ("columns", "cause"),
    [([1], "must name"), ([1, 1], "must name"), ([0, 1], "1 to 2"), (["a", 2], "no header has")],
)
def test_a_wrong_choice_of_columns_is_named(columns, cause, read):
    with pytest.raises(InputError, match=cause):
        read(rows("{},{}"), columns=columns)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Haus {n} :: house\nHund {m} :: dog\n", "Ding"),
        ("# CC-CEDICT\n房子 房子 [fang2 zi5] /house/\n狗 狗 [gou3] /dog/\n", "CC-CEDICT"),
        ("casa /ˈkasa/\nhouse\nperro /ˈpero/ <n>\n1. dog\n2. cur\n", "dictd"),
        ("casa\t/ˈkasa/\thouse\nperro\t[ˈpero]\tdog\n", "column 2 holds pronunciations"),
        ("word,p\ncasa,0.5\nperro,1\ngato,.25\n", "column 2 holds numbers"),
        ("".join(f"s{n},noun,t{n}\n" for n in range(10)), "column 2 has only 1 different"),
        ('<?xml version="1.0"?>\n<tmx version="1.4">\n', "TMX"),
        ('{"casa": "house",\n"perro": "dog"}\n', "JSON"),
    ],
)
def test_a_form_that_would_give_nonsense_is_refused_by_name(text, cause, read):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_first_pairs_are_shown_as_read(read, caplog):
    caplog.set_level(logging.INFO, "gri")
    read(rows("{},{}"))
    assert "4 pairs, starting вікно → window, вікно → pane, йод → iodine" in caplog.text


cells = st.sampled_from(["w{}", "w{} x", "", '"w{}', "w{}'s", "NA{}"])


@settings(
    derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.tuples(cells, cells).filter(any), max_size=8), st.sampled_from(",;\t"))
def test_every_row_is_used_or_counted_in_a_warning(read, caplog, table, mark):
    caplog.clear()
    table = [("a", "b"), *((s.format(n), t.format(-n)) for n, (s, t) in enumerate(table, 11))]
    used = read("".join(f"{s}{mark}{t}\n" for s, t in table))
    counted = re.findall(r"(\d+) with", caplog.text)
    assert set(used) <= set(table)
    assert len(used) + sum(map(int, counted)) == len(table)


@pytest.mark.parametrize("mark", [",", "\t"])
def test_two_lone_quotes_swallow_no_lines(mark, read):
    pairs = [("лапки", '"'), *PAIRS, ("дюйм", '"')]
    assert read(rows(f"{{}}{mark}{{}}", pairs)) == pairs


def read_listed(*arguments, **keys):
    return read_contents(*arguments, **keys).listed
