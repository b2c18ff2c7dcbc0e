import csv
import gzip
import os
import random
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

from gri.clir.collections.documents import read_documents
from gri.core.errors import InputError

DOCUMENTS = {
    "tsv": "024\tR&D at a café\nnull\tsecond one\n",
    "windows": "\ufeffdocno\ttext\r\n024\tR&D at a café\r\n\r\nnull\tsecond one",
    "commented": "# id, text\n# made in 1999\n024\tR&D at a café\nnull\tsecond one\n",
    "csv with a tab": "id,text\n024,R&D\tat a café\nnull,second one\n",
    "csv": 'docno,year,text\n024,1999,R&D at a café\nnull,,"second\none"\n',
    "csv with no header": "024,R&D at a café\nnull,second one\n",
    "titled": "My documents\t\n\t\nDoc ID\tPassage\n024\tR&D at a café\nnull\tsecond one\n",
    "with pandas' index": ",passage_id,text\n0,024,R&D at a café\n1,null,second one\n",
    "joined": "id\ttext\n024\tR&D at a café\nid\ttext\nnull\tsecond one\n",
    "json": '{"id": "024", "contents": "R&D at a café"}\n'
    '{"_id": "null", "title": "second", "text": "one", "year": 1999}\n',
    "trec": "<DOC>\n<DOCNO> 024 </DOCNO>\n<TEXT>R&D at a caf&eacute;</TEXT>\n</DOC>\n"
    "<doc><docno>null<text><p>second<p>one</doc>",
    "ntcir": "<DOC><DOCNO>024</DOCNO><LANG>EN</LANG><HEADLINE>R&amp;D</HEADLINE>\n"
    "<DATE>1999-01-01</DATE><TEXT><P>at a café</P></TEXT></DOC>\n"
    "<DOC><DOCNO>null</DOCNO><TEXT>second <!-- a note --> one</TEXT></DOC>",
}


def words(path, encoding=None, **keys):
    return {name: text.split() for name, text in read_documents(path, encoding, **keys)}


@pytest.mark.parametrize("form", DOCUMENTS)
def test_every_form_gives_the_same_documents(write, form):
    expected = {"024": ["R&D", "at", "a", "café"], "null": ["second", "one"]}
    assert words(write("мої файли/docs", DOCUMENTS[form])) == expected


def test_a_folder_is_read_whole_but_for_its_notes(write):
    folder = write("docs/a/one.tsv", "a\tfirst").parent.parent
    write("docs/README.txt", "About this collection")
    (folder / "two.gz").write_bytes(gzip.compress(b"<DOC><DOCNO>b</DOCNO>second</DOC>"))
    assert words(folder) == {"a": ["first"], "b": ["second"]}


def test_another_encoding_must_be_named(write):
    path = write("ja.sgml", "<DOC><DOCNO>1</DOCNO><TEXT>灯台</TEXT></DOC>", "euc-jp")
    assert words(path, "euc-jp") == {"1": ["灯台"]}
    with pytest.raises(InputError, match=r"ja\.sgml.*encoding="):
        words(path)


def test_decomposed_accents_match_composed_ones(write, clir):
    docs = write("d", unicodedata.normalize("NFD", "é\tкиїв\nb\tother"))
    assert clir("search", docs=docs, topics=write("t", "1\tКиїв")).split()[:3] == ["1", "Q0", "é"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tone\na\ttwo", "line 2: the document id a is repeated"),
        ("a\tone\nno tab here", "line 2: expected an id"),
        ("one line\nand another", "line 1: expected an id"),
        ('{"key": "a", "text": "x"}', "one of key, text with id_field="),
        ("id,text\na,one, two", "line 2: 3 cells under 2 headings"),
        ("a b\tone", "holds a space"),
        ('{"id": "a", "text": "x"}\n{"id"', "line 2: each line must be one JSON"),
        ('[{"id": "a", "text": "x"}]', "line 1: each line must be one JSON"),
        ("<DOC><TEXT>x</TEXT></DOC>", "has no id"),
        ("<!DOCTYPE html><title>404</title>", "web page"),
        ("", "empty"),
    ],
)
def test_bad_documents_are_named(write, text, cause):
    with pytest.raises(InputError, match=cause):
        words(write("docs", text))


@pytest.mark.parametrize(
    "text",
    [
        "id,title,article\nd1,Rivers,A flood hit the bridge.\nd2,Flood of offers,A sale.",
        "id\ttitle\tpassage\nd1\tRivers\tA flood hit the bridge.\nd2\tFlood of offers\tA sale.",
        "id;abstract;full text\nd1;Rivers;A flood hit the bridge.\nd2;Flood of offers;A sale.",
        '{"docid": "d1", "title": "Rivers", "segment": "A flood hit the bridge."}\n'
        '{"docid": "d2", "title": "Flood of offers", "segment": "A sale.", "url": "bridge"}',
        '{"id": "d1", "title": "Rivers", "parts": [{"p": "The flood"}, {"p": "the bridge"}]}\n'
        '{"id": "d2", "title": "Flood of offers", "parts": []}',
    ],
)
def test_a_body_under_any_name_is_indexed(write, ranked, text):
    assert ranked(docs=write("d", text), topics=write("t", "1\tflood bridge")) == {
        "1": ["d1", "d2"]
    }


def test_every_field_of_words_is_indexed_unless_some_are_chosen(write):
    stamps = "2019-04-25T12:57:54Z,crawl/2019/a.gz"
    path = write("d", f"key,text,author,year,crawled,file\na,floods,Ann,1999,{stamps}\n")
    assert words(path, id_field="Key") == {"a": ["floods", "Ann"]}
    assert words(path, id_field="key", text_fields=["Author", "year"]) == {"a": ["Ann", "1999"]}
    with pytest.raises(InputError, match="names body, but the fields are key, text, author"):
        words(path, id_field="key", text_fields=["body"])


def test_only_the_chosen_fields_are_searched(write, ranked):
    docs = write("d", "id,title,a,b\nd1,x,cat,y\nd2,x,y,cat\n")
    assert ranked(docs=docs, topics=write("t", "1\tcat"), text_fields=["title", "b"]) == {
        "1": ["d2"]
    }


def test_rows_above_one_that_looks_like_a_header_are_kept(write, caplog):
    assert list(words(write("d", "a\tcat\ndoc\ttext\nb\tdog"))) == ["a", "doc", "b"]
    assert "not as a header" in caplog.text


def test_quotation_marks_in_a_plain_file_join_no_rows(write, caplog):
    path = write("d", 'a\t"We will win\nb\tand soon."\nc\t"Yes," he said\n')
    assert list(words(path)) == ["a", "b", "c"]
    assert not caplog.records


def test_a_pipe_is_read_once():
    source, sink = os.pipe()
    os.write(sink, b"id,text\na,cat\nb,dog\n")
    os.close(sink)
    assert words(Path(f"/dev/fd/{source}")) == {"a": ["cat"], "b": ["dog"]}
    os.close(source)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_whatever_pandas_writes_is_read_back(tmp_path, separator, quoting, index):
    pieces = ["cat", "кіт", "null", '"', '""', ",", ";", "\n", "\n\n", "\r\n", "#", "<", " "]
    pieces += ["\t"] * (separator != "\t")  # beside a line break, it would look like another row
    for seed in range(30):
        draw = random.Random(seed)
        texts = ["".join(draw.choices(pieces, k=draw.randint(0, 8))) + "x" for _ in range(6)]
        table = pd.DataFrame({"id": [f"00{n}" for n in range(6)], "text": texts, "year": 1999})
        table.to_csv(tmp_path / "d", sep=separator, quoting=quoting, index=index)
        expected = {name: text.split() for name, text in zip(table["id"], texts, strict=True)}
        assert words(tmp_path / "d") == expected, seed


def test_a_workbook_is_read(tmp_path):
    table = pd.DataFrame({"ID": [24, "null"], "Text": ["a\ncafé", "one"]})
    table.to_excel(tmp_path / "d.xlsx", index=False, startrow=2, startcol=1)
    assert words(tmp_path / "d.xlsx") == {"24": ["a", "café"], "null": ["one"]}


def test_every_line_of_the_shared_collections_is_a_document(data):
    for path in data.glob("*/docs.*.tsv"):
        assert len(list(read_documents(path))) == len(path.read_bytes().splitlines()), path
