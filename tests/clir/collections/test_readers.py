import gzip
import unicodedata

import pytest

from gri.clir.collections.texts import read_documents, read_topics
from gri.clir.collections.trec import match_topics, read_qrels, read_run
from gri.core.errors import InputError

DOCUMENTS = {
    "tsv": "024\tR&D at a café\nnull\tsecond one\n",
    "windows": "\ufeffdocno\ttext\r\n024\tR&D at a café\r\n\r\nnull\tsecond one",
    "commented": "# id, text\n# made in 1999\n024\tR&D at a café\nnull\tsecond one\n",
    "csv with a tab": "id,text\n024,R&D\tat a café\nnull,second one\n",
    "csv": 'docno,year,text\n024,1999,R&D at a café\nnull,,"second\none"\n',
    "json": '{"id": "024", "contents": "R&D at a café"}\n'
    '{"_id": "null", "title": "second", "text": "one", "year": 1999}\n',
    "trec": "<DOC>\n<DOCNO> 024 </DOCNO>\n<TEXT>R&D at a caf&eacute;</TEXT>\n</DOC>\n"
    "<doc><docno>null<text><p>second<p>one</doc>",
    "ntcir": "<DOC><DOCNO>024</DOCNO><LANG>EN</LANG><HEADLINE>R&amp;D</HEADLINE>\n"
    "<DATE>1999-01-01</DATE><TEXT><P>at a café</P></TEXT></DOC>\n"
    "<DOC><DOCNO>null</DOCNO><TEXT>second <!-- a note --> one</TEXT></DOC>",
}
TOPICS = {
    "tsv": "024\tOld lights, Repair\tFind R&D.\n",
    "csv": 'ID,Title,Description\n024,"Old lights, Repair",Find R&D.\n',
    "semicolons": "My topics;;\n;;\nTitle;Topic ID;Desc\nOld lights, Repair;024;Find R&D.\n",
    "json": '{"qid": "024", "title": "Old lights, Repair", "description": "Find R&D."}',
    "trec": "<top>\n<num> Number: 024\n<title> Topic: Old lights,\nRepair\n"
    "<desc> Description:\nFind R&D.\n<narr> Narrative: No.\n</top>",
    "clef": "<top><num>024</num><EN-title>Old lights, Repair</EN-title>\n"
    "<EN-desc>Find R&amp;D.</EN-desc></top>",
    "ntcir": "<TOPIC><ONUM>9</ONUM><NUM>024</NUM><SLANG>JA</SLANG><TITLE>Old lights, Repair</TITLE>"
    "<DESC>Find R&D.</DESC><NARR><BACK>x</BACK><REL>y</REL></NARR></TOPIC>",
}


def words(path, encoding=None):
    return {name: text.split() for name, text in read_documents(path, encoding)}


@pytest.mark.parametrize("form", DOCUMENTS)
def test_every_form_gives_the_same_documents(write, form):
    expected = {"024": ["R&D", "at", "a", "café"], "null": ["second", "one"]}
    assert words(write("мої файли/docs", DOCUMENTS[form])) == expected


@pytest.mark.parametrize("form", TOPICS)
def test_every_form_gives_the_same_topics(write, form):
    path = write("topics", TOPICS[form])
    assert read_topics(path) == {"024": "Old lights, Repair"}
    assert read_topics(path, "desc") == {"024": "Find R&D."}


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
        ("a,one\nb,two", "line 1: .* a CSV file needs a header"),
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
    ("grades", "keys", "relevant"),
    [
        ("0 {} 3|0 {} 2|0 {} 1|0 {} -1", {}, "abc"),
        ("0 {} 3|0 {} 2|0 {} 1|0 {} 0", {"min_grade": 2}, "ab"),
        ("S {} 1|A {} 1|B {} 0|C {} 0", {}, "ab"),
        ("S {} 1|A {} 1|B {} 1|C {} 0", {}, "abc"),
        ("S {} 1|A {} 1|B {} 0|C {} 0 more", {"relevance": "relaxed"}, "abc"),
        ("0 {} S|0 {} A|0 {} B|0 {} C", {"relevance": "rigid"}, "ab"),
    ],
)
def test_grades(write, grades, keys, relevant):
    text = "007 " + grades.format(*"abcd").replace("|", "\n007 ")
    assert read_qrels(write("qrels", text), **keys).relevant("007") == list(relevant)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_qrels, "1 0 a yes", "line 1: the grade 'yes'"),
        (read_qrels, "1 0 a 1\n1 0 a 0", "line 2: a has two grades"),
        (read_qrels, "1 S a 1\n1 S b", "line 2: expected a topic"),
        (read_qrels, "1 Q0 a 1 2.5 x", "this is a run"),
        (read_qrels, "1 0 a 0", "no document is relevant"),
        (read_run, "1 Q0 a 1 nan x", "line 1: expected"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 a 2 1 x", "line 2: the document id a is repeated"),
    ],
)
def test_bad_runs_and_judgments_are_named(write, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write("file", text))


def test_topic_ids_are_respelt_only_where_nothing_else_could_be_meant():
    assert match_topics({"7": 1, "24": 2}, ["007", "024"]) == {"007": 1, "024": 2}
    assert match_topics({"7": 1, "07": 2}, ["007"]) == {"7": 1, "07": 2}
