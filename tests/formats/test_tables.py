import csv
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.core.errors import InputError
from gri.formats.tables import numbers, read_table


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.csv"


def read(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    frame = read_table(path, ["topic", "x_idf"])
    return list(zip(frame["topic"], numbers(frame, "x_idf", path), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "topic,x_idf\n024,0.5\nNA,-1250.25\n",
        "topic   x_idf\n024  .5\nNA -1.25025e3",
        "Results of May;\n;\nTopic;X IDF\n024;0,5\n;\nNA;-1.250,25\n",
        'note\tx-idf\ttopic\n"two\nlines"\t50%\t024\n\t−1 250,25\tNA\n',
        '"topic","x_idf"\n# checked\n"024","0.5"\n"topic","x_idf"\n"NA","-1,250.25"\n',
    ],
)
def test_forms_of_a_table_read_the_same(text, path):
    assert read(path, text) == [("024", 0.5), ("NA", -1250.25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topic,y\n1,2\n", "line 1: no column is named x_idf"),
        ("1,2\n", "no header row"),
        ("topic,x_idf\n", "no rows"),
        ("topic,x_idf,X_IDF\n1,2,3\n", "two columns are named x_idf"),
        ("topic,x_idf\n1,2\n2,\n", "line 3: x_idf is empty"),
        ("topic,x_idf\n1,nan\n", "line 2: x_idf is 'nan'"),
        ("topic,x_idf\n1,0,5\n", "line 2: 3 cells under 2 headings"),
        ("topic;x_idf\n1;1,234\n", "line 2: .*either 1.234 or 1234"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message, path):
    with pytest.raises(InputError, match=message):
        read(path, text)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    rows=st.lists(
        st.tuples(
            st.from_regex(r'[0aб]([ ,;"]?[0aб]){0,3}', fullmatch=True),
            st.floats(allow_nan=False, allow_infinity=False),
        ),
        min_size=1,
    ),
    mark=st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(rows, mark, path):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=mark).writerows([("topic", "x_idf"), *rows])
    assert read(path) == rows


@settings(derandomize=True, deadline=None)
@given(st.text(' \t\n,;"#%-.e15a'))
def test_any_text_gives_finite_numbers_or_our_error(path, text):
    with suppress(InputError):
        assert all(abs(x) < float("inf") for _, x in read(path, f"topic,x_idf\n{text}"))


def test_decomposed_accents_are_composed(path):
    assert read(path, "topic,x_idf\ne\u0301,1\n") == [("é", 1)]
