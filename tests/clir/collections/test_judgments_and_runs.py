import pytest

from gri.clir.collections.ids import match_topics
from gri.clir.collections.judgments import read_qrels
from gri.clir.collections.trec import read_run
from gri.core.errors import InputError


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
        (read_qrels, "01 d1 0 0\n01 d3 0 0", "column of grades.*put a header"),
        (read_qrels, "1 d1 1 0\n1 d2 0 0", "column of grades.*put a header"),
        (read_qrels, "qid,docno\n1,a", "no column of grades"),
        (read_qrels, "qid,file,label\n1,a,1", "is the document; name it docno"),
        (read_qrels, '{"qid": "1", "docno": "a", "label": 1}\n{"qid": "2"}', "line 2: .*empty"),
        (read_run, "1 a 12.5\n1 b 3", "line 1: 12.5 is not a rank"),
        (read_run, "1 a 30\n1 b 20", "never has a rank of 1"),
        (read_run, "1 a 1\n1 b 1", "one rank twice"),
        (read_run, "1 a 1\n1 Q0 b 2 1.0 x", "line 2: expected"),
        (read_run, "1 Q0 a 1 nan x", "line 1: expected"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 a 2 1 x", "line 2: the document id a is repeated"),
    ],
)
def test_bad_runs_and_judgments_are_named(write, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write("file", text))


@pytest.mark.parametrize(
    "text",
    [
        "qid\tdocno\tlabel\titeration\n1\td1\t1\t0\n1\td2\t0\t0\n",
        "query-id\tcorpus-id\tscore\tnote\n1\td1\t1\tchecked twice\n1\td2\t0\t\n",
        "qid,docno,label\n1,d1,1\n1,d2,0\n",
        ",doc_id,relevance,query_id\n0,d1,1.0,1\n1,d2,0.0,1\n",
        "My judgments;;\n;;\nTopic;Document;Grade\n1;d1;1\n1;d2;0\n",
        "topic Q0 docno rel\n1 Q0 d1 1\n1 Q0 d2 0\n",
        '{"query-id": "1", "corpus-id": "d1", "score": 1}\n'
        '{"score": 0, "query-id": 1, "corpus-id": "d2"}',
        "1,0,d1,1\n1,0,d2,0\n",
        "1; d1; 1\n1; d2; 0\n",
        "1 0\td1\t1\n1 0 d2 0\n",
    ],
)
def test_every_form_gives_the_same_judgments(write, text):
    assert read_qrels(write("qrels", text)).grades == {"1": {"d1": 1, "d2": 0}}


@pytest.mark.parametrize(
    "text",
    [
        "1\td2\t2\n1\td1\t1\n",
        "1 d2 1\n1 d1 0\n",
        "1 Q0 d2 1 0,5 x\n1 Q0 d1 2 1,5 x\n",
        "1\tQ0\td2\t1\t999,5\tx\n1\tQ0\td1\t2\t1 234,5\tx\n",
        'qid,docno,score\n1.0,d2,999.5\n1.0,d1,"1,234.5"\n',
        "1;Q0;d2;1;0,5;x\n1;Q0;d1;2;1,5;x\n",
        ",qid,docid,docno,rank,score,query\n0,1,7,d1,0,2.5,a cat\n1,1,8,d2,1,1.5,a cat\n",
        "query_id\trank\tdoc_id\n1\t2\td2\n1\t1\td1\n",
        '{"qid": 1, "docid": "d1", "score": -1}\n{"qid": 1, "docid": "d2", "score": -2}',
    ],
)
def test_every_form_gives_the_same_ranking(write, clir, text):
    printed = clir("eval", run=write("run", text), qrels=write("qrels", "1 0 d1 1"))
    assert ["map", "all", "1.0000"] in map(str.split, printed.splitlines())


def test_topic_ids_are_respelt_only_where_nothing_else_could_be_meant():
    assert match_topics({"7": 1, "24": 2}, ["007", "024"]) == {"007": 1, "024": 2}
    assert match_topics({"MB007": 1, "24": 2}, ["7", "q_24"]) == {"7": 1, "q_24": 2}
    assert match_topics({"7": 1, "07": 2}, ["007"]) == {"7": 1, "07": 2}
    assert match_topics({"7": 1}, ["a7", "b7"]) == {"7": 1}
    assert match_topics({"train7": 1}, ["test7"]) == {"train7": 1}


def test_document_ids_that_differ_by_a_prefix_are_matched_with_a_warning(write, clir, caplog):
    run = write("run", "1 Q0 CACM-0046 1 2 x\n1 Q0 CACM-0047 2 1 x")
    printed = clir("eval", run=run, qrels=write("qrels", "1 0 47 1"))
    assert ["map", "all", "0.5000"] in map(str.split, printed.splitlines())
    assert "CACM-0047 is read as 47" in caplog.text
    with pytest.raises(
        InputError, match=r"none of its documents \(CACM-0046, CACM-0047\) is among"
    ):
        clir("eval", run=run, qrels=write("qrels", "1 d1 1 1"))
