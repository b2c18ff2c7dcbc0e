import json

import pytest

from gri.clir.collections.topics import read_topic_fields, read_topics
from gri.core.errors import InputError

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

NEUCLIR = json.dumps(
    {
        "topic_id": "1",
        "languages_with_qrels": ["rus"],
        "topics": [
            {"lang": "rus", "source": "google translation", "topic_title": "поток"},
            {"lang": "eng", "source": "original", "topic_title": "river flood"},
            {"lang": "rus", "source": "human translation", "topic_title": "разлив реки"},
        ],
    }
)


@pytest.mark.parametrize("form", TOPICS)
def test_every_form_gives_the_same_topics(write, form):
    path = write("topics", TOPICS[form])
    assert read_topics(path) == {"024": "Old lights, Repair"}
    assert read_topics(path, "desc") == {"024": "Find R&D."}


@pytest.mark.parametrize(
    "text",
    [
        "<topics>\n<topic>\n<number>1</number>\n<query>river flood</query>\n</topic>\n</topics>",
        '<topics><topic number="1"><query>river flood</query><subtopic>x</subtopic></topic>',
        "<queries>\n<query>\n<qid>1</qid>\n<content>river flood</content>\n</query>\n</queries>",
        "<DOC>\n<DOCNO> 1 </DOCNO>\nriver flood\n</DOC>",
        "1:river flood",
        "1:4:river flood",
        '{"_id": "1", "title": "", "text": "river flood"}',
        '{"id": 1, "question": "river flood", "answers": ["no"]}',
        "qid,keywords\n1,river flood",
        "1;river flood",
        NEUCLIR,
    ],
)
def test_published_forms_give_the_query(write, text):
    assert read_topics(write("t", text)) == {"1": "river flood"}


def test_of_two_unknown_columns_neither_is_taken(write):
    with pytest.raises(InputError, match="line 2: which of a, b is the query"):
        read_topics(write("t", "qid,a,b\n1,river,flood"))


@pytest.mark.parametrize("above", ["", "qid\tquery\n"])
def test_a_stray_tab_does_not_cut_a_query(write, caplog, above):
    path = write("t", above + "1\triver\n2\tsolar\n3\tis it harmful to\tuse screens\n")
    titles = {"1": "river", "2": "solar", "3": "is it harmful to use screens"}
    assert read_topic_fields(path) == {"title": titles}
    assert f"1 row, line {3 + bool(above)}" in caplog.text


def test_neuclir_topics_are_read_in_the_language_that_the_search_needs(write, ranked, caplog):
    files = {"docs": write("d", "a\tразлив\nb\tпоток\nc\tflood"), "topics": write("t", NEUCLIR)}
    assert ranked(**files) == {"1": ["c"]}
    assert ranked(**files, lang="ru") == ranked(**files, source_lang="ru") == {"1": ["a"]}
    assert ranked(**files, lang="ru", lexicon=write("l", "flood поток")) == {"1": ["b"]}
    assert ranked(**files, lang="fa") == {"1": ["c"]}
    assert "no version in fa, so the original is read" in caplog.text
    with pytest.raises(InputError, match="no topics"):
        ranked(**files, source_lang="zh")
