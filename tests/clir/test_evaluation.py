import numpy as np
import pytest

from gri.clir.measures import measure
from gri.core.errors import InputError


def values(text):
    rows = (line.split() for line in text.splitlines())
    return {(measure, topic): value for measure, topic, value in rows}


@pytest.mark.parametrize(
    ("expected", "qrels", "keys"),
    [
        ("out.test", "qrels.test", {"per_topic": False}),
        ("out.test.aq", "qrels.test", {"measures": "all"}),
        ("out.test.aql", "qrels.rel_level", {"measures": "all", "min_grade": 2}),
    ],
)
def test_output_is_trec_evals(data, clir, expected, qrels, keys):
    folder = data / "trec_eval"
    ours = values(clir("eval", run=folder / "results.test", qrels=folder / qrels, **keys))
    theirs = values((folder / expected).read_text())
    assert len(ours) >= 30
    # Version 10 of trec_eval rounds the recall levels differently.
    compared = [key for key in ours if not key[0].startswith("iprec")]
    assert {key: ours[key] for key in compared} == {key: theirs[key] for key in compared}


def test_scores_count_and_ties_go_to_the_greater_id(write, clir):
    run = write("run", "24 Q0 a 1 1.0 x\n24 Q0 b 2 1.0 x\n24 Q0 c 3 2.0 x\n")
    found = values(clir("eval", run=run, qrels=write("qrels", "024 0 a 1\n024 0 z 1\n")))
    assert found["map", "024"] == "0.1667"


def test_a_topic_with_no_hits_scores_0_and_stays_in_the_mean(write, clir, tmp_path, caplog):
    topics = write("t", "024\tcat\n025\tzebra\n")
    clir("search", docs=write("d", "a\tcat\nb\tdog"), topics=topics, out=tmp_path / "run")
    found = values(clir("eval", run=tmp_path / "run", qrels=write("q", "024 0 a 1\n025 0 b 1")))
    assert (found["map", "025"], found["map", "all"]) == ("0.0000", "0.5000")
    assert caplog.text.count(": 025") == 2


def test_a_search_that_found_nothing_at_all_scores_0(write, clir, tmp_path):
    clir("search", docs=write("d", "a\tcat"), topics=write("t", "1\tкіт"), out=tmp_path / "run")
    found = values(clir("eval", run=tmp_path / "run", qrels=write("q", "1 0 a 1")))
    assert found["map", "all"] == "0.0000"


def test_judgments_of_other_topics_are_an_error(write, clir):
    with pytest.raises(InputError, match="none of its topics"):
        clir("eval", run=write("run", "1 Q0 a 1 1 x"), qrels=write("q", "2 0 a 1"))


@pytest.mark.parametrize("min_grade", [1, 2])
def test_every_measure_is_trec_evals_on_random_runs(min_grade):
    oracle = pytest.importorskip("pytrec_eval")
    random = np.random.default_rng(min_grade)

    def documents(values):
        chosen = random.choice(60, random.integers(1, 60), replace=False)
        return {f"d{number}": random.choice(values).item() for number in chosen}

    grades = {str(topic): documents([-1, 0, 0, 1, 2, 3]) for topic in range(300)}
    run = {topic: documents([0.5, 1.0, 1 + 1e-9, 2.0, -3.0]) for topic in grades}
    names = oracle.supported_measures
    expected = oracle.RelevanceEvaluator(grades, names, relevance_level=min_grade).evaluate(run)
    for topic, theirs in expected.items():
        ours = measure(run[topic], grades[topic], min_grade, extended=True)
        assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=1e-9), topic
    assert len(expected) == 300
