import math

import pandas as pd
import pytest

from gri.clir.kishida.quality import Scorer, are_lists, idf_weight, list_terms, quality
from gri.clir.kishida.sheets import assess, read_assessment, write_assessment
from gri.clir.kishida.synonyms import Synonyms
from gri.core.errors import InputError
from gri.core.overwriting import OwnFile

WORDS = ["不法", "違法", "盗聴", "侵害", "違反", "私生活", "プライバシー", "行為"]
SUDACHI = """\
000001,1,0,1,0,0,0,(),不法,,
000001,1,0,2,0,0,0,(),違法,,
000001,1,2,3,0,0,0,(),違反,,

000002,1,0,1,0,0,0,(),プライバシー,,
000002,1,0,1,0,0,2,(),プライヴァスィー,,
000002,1,0,2,0,0,0,(),私生活,,
000002,1,1,3,0,0,0,(),プライベート,,
000002,1,1,4,0,0,0,(),私事,,
"""


@pytest.fixture
def scorer(index_of, write):
    index = index_of("不法盗聴", "侵害", lang="ja", dictionary=WORDS)
    return Scorer(index, Synonyms.read(write("synonyms", SUDACHI)))


@pytest.mark.parametrize(
    ("reference", "translation", "score"),
    [
        ("侵害", "侵害", 1),
        ("不法盗聴", "不法 盗聴", 1),
        ("プライバシー", "私生活", 0.8),
        ("プライバシー", "プライベート", 0.8),
        ("不法盗聴", "違法盗聴", 0.8),
        ("不法盗聴", "盗聴", 0.5),
        ("不法盗聴", "違法行為", 0.5),
        ("盗聴", "不法盗聴", 0.5),
        ("プライバシー", "プライバシ", 0),
        ("プライバシー", "プライヴァスィー", 0),
        ("不法", "違反", 0),
        ("私事", "プライベート", 0),
        ("侵害", "", 0),
    ],
)
def test_rules_a_and_b(scorer, reference, translation, score):
    assert scorer.score(reference, translation) == score


@pytest.mark.parametrize(
    ("title", "scores", "simple", "idf"),
    [
        ("不法盗聴, 侵害, プライバシ", [1, 1, 0], 0.67, 0.75),
        ("不法行為，侵害，私生活", [0.5, 1, 0.8], 0.77, 0.69),
        ("違法タップ、違反、プライバシー", [0.5, 0, 1], 0.50, 0.51),
    ],
)
def test_topic_024(scorer, title, scores, simple, idf):
    """The scores and document frequencies are the paper's; the words are made up."""
    terms = [[term] for term in list_terms(title)]
    words = pd.DataFrame(
        scorer.score_topic(["不法盗聴", "侵害", "プライバシー"], terms, paired=True)
    )
    assert words["automatic"].tolist() == scores
    words["idf"] = [idf_weight(506_058, frequency) for frequency in (6, 2701, 2105)]
    x = quality(words.assign(topic="024", run="r", score=math.nan)).iloc[0]
    assert (round(x["x_simple"], 2), round(x["x_idf"], 2)) == (simple, idf)


def test_in_a_sentence_each_distinct_word_takes_its_best_match(index_of, write):
    scorer = Scorer(index_of("cat", "cat car"), Synonyms.read(write("s", "# mine\ncar, auto\n")))
    rows = scorer.score_topic(["cats", "car", "cats", "sat"], [["bus", "auto"], ["cat"]])
    assert [tuple(row.values()) for row in rows] == [
        ("cats", "cat", 0, 0.8),
        ("car", "auto", math.log(2), 0.8),
        ("sat", "", math.log(2), 0),
    ]


def test_a_stray_row_in_sudachis_list_is_not_taken_for_a_group(write):
    with pytest.raises(InputError, match="line 10"):
        Synonyms.read(write("synonyms", SUDACHI + "Total,12,0\n"))


def test_lists_are_told_from_sentences():
    assert are_lists(["Lighthouse, Restoration", "灯台、修復"])
    assert not are_lists(["Toll rises to 1,200", "Police arrest man, 32", "Plain words"])


@pytest.fixture
def words():
    return pd.DataFrame(
        {"topic": "024", "run": "r", "query": "=1+1 bond", "reference": ["007", "=x"]}
    ).assign(translation="", idf=[3.0, 1.0], automatic=[0.0, 0.5], score=math.nan)


def test_a_sheet_comes_back_from_a_spreadsheet_and_wins(words, tmp_path, caplog):
    path = tmp_path / "sheet.csv"
    write_assessment(OwnFile(path, "clir study"), words)
    assert ",=" not in path.read_text("utf-8")
    saved = path.read_text("utf-8").replace(",", ";").replace("024", "24").replace("007", "7")
    path.write_text(saved.replace("0.0;", "0,0;0,8"), "utf-8")
    x = quality(assess(words, read_assessment(path), path)).iloc[0]
    assert (x["x_simple"], x["x_idf"]) == pytest.approx((0.65, 0.725))

    write_assessment(OwnFile(path, "clir study"), words)
    assert "0,8" in path.read_text("utf-8")
    assert assess(words.assign(query="other"), read_assessment(path), path)["score"].isna().all()
    assert "the query has changed" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"), [("024,r,007,8", "score is 8, not from 0"), ("024,r,cat,1", "no word 'cat'")]
)
def test_a_bad_row_of_a_sheet_is_named(words, write, row, cause):
    path = write("sheet.csv", "topic,run,reference,score\n" + row)
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        assess(words, read_assessment(path), path)
