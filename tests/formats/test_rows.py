import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gri.formats.rows import read_rows, split_rows


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("rows") / "table.csv"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    rows=st.lists(st.tuples(*[st.text('aб ,;"#\n', max_size=6)] * 2), min_size=1, max_size=4),
    mark=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_pandas_writes_is_read_back(rows, mark, quoting, path):
    pd.DataFrame(rows).to_csv(path, sep=mark, quoting=quoting, header=False)
    found = [[cell.split() for cell in cells[1:]] for _, cells in read_rows(path, mark)]
    assert found == [[cell.split() for cell in row] for row in rows]


def test_a_long_cell_keeps_its_lines_and_rows_keep_their_numbers(path):
    article = "One.\n\nTwo, too.\n" * 200 + "End."
    path.write_text(f'd1,"{article}"\nd2,short\n')
    assert list(read_rows(path, ",")) == [(1, ["d1", article]), (602, ["d2", "short"])]


@pytest.mark.parametrize(
    "texts",
    [
        ['"We will win', 'he said."'],
        ['"Never closed', "plain"],
        ['"a', '"b', 'c "d" e'],
        ['"', '"'],
        ['"a', 'b "" c', 'd."'],
    ],
)
def test_quotes_in_a_tsv_that_quotes_nothing_join_no_rows(texts):
    lines = [(n, f"d{n}\t{text}") for n, text in enumerate(texts, 1)]
    assert [cells[1] for _, cells in split_rows(lines, "\t")] == texts


def test_rows_are_streamed():
    lines = iter([(1, 'a,"b'), (2, 'c"'), (3, "d,e")])
    assert next(split_rows(lines, ",")) == (1, ["a", "b\nc"])
    assert list(lines) == [(3, "d,e")]
