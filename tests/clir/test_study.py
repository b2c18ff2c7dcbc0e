import io
import json
import re
import shutil

import pandas as pd
import pytest

from gri.clir.forecast.chance import general_model
from gri.clir.options import PredictOptions, StudyOptions
from gri.clir.search.analysis import Analyzer
from gri.clir.search.index import Index
from gri.clir.search.options import RankingOptions, SearchOptions
from gri.commands.clir import main
from gri.core.errors import InputError
from gri.text.normalizer import Normalizer


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's folder, moved after it was made."""
    folder = tmp_path_factory.mktemp("study")
    main(["study", f"out={folder / 'made'}"])
    return shutil.move(folder / "made", folder / "moved")


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t", dtype={"topic": str}, index_col=0)


def test_the_demo_recovers_what_was_built_into_it(demo):
    models = json.loads((demo / "models.json").read_text())
    assert all(models[name]["inference"]["b"]["clustered_p"] < 0.01 for name in ("I(s)", "II(i)"))
    assert models["II(i)"]["r2"] > models["II(i)"]["cv_r2"] > 0.5
    assert models["reference_free"]["validation"]["pearson"] > 0.5
    assert (models["format_version"], models["reference_free"]["normalization"]) == (4, 3)
    page = (demo / "report.html").read_text("utf-8")
    assert page.count("<svg") == 5
    assert "generated" in page
    assert not re.search(r"https?://|\bnan\b", page)


def test_the_study_agrees_with_its_steps_taken_one_by_one(demo, clir, tmp_path):
    files = {"topics": demo / "demo/source_topics.tsv", "lexicon": demo / "demo/lexicon.tsv"}
    run = clir("search", docs=demo / "demo/docs.tsv", **files, tag="translated")
    assert run == (demo / "runs/translated.title.run").read_text()
    lines = clir("eval", run=demo / "runs/translated.title.run", qrels=demo / "demo/qrels.txt")
    precisions = [float(u) for u in re.findall(r"^map\s+\d+\s+(.*)", lines, re.MULTILINE)]
    assert pd.read_csv(demo / "observations.csv")["u"].tolist() == pytest.approx(
        precisions, abs=1e-4
    )
    clir("fit", table=demo / "observations.csv", out=tmp_path)
    fitted, studied = (json.loads((out / "models.json").read_text()) for out in (tmp_path, demo))
    assert fitted["II(i)"]["coefficients"] == pytest.approx(studied["II(i)"]["coefficients"])
    with pytest.raises(InputError, match="this command did not write it"):
        clir("fit", table=demo / "observations.csv", out=demo)


def test_predict_names_the_doubtful_word_and_follows_the_truth(demo, clir):
    found = table(clir("predict", model=demo, topics=demo / "demo/source_topics.tsv"))
    truth = pd.read_csv(demo / "observations.csv", dtype={"topic": str}, index_col=0)
    assert found["expected"].corr(truth["u"]) > 0.6
    assert found["expected"].between(found["low"], found["high"]).all()
    assert truth["doubtful_is_wrong"].mean() > truth["wrong_words"].mean()

    known = found["doubtful_word"].iloc[0]
    row = table(clir("predict", model=demo / "models.json", query=f"{known} щось")).iloc[0]
    assert (row["doubtful_word"], row["its_confidence"]) == ("щось", 0)
    for nothing in ("щось", "?"):
        row = table(clir("predict", model=demo, query=nothing)).iloc[0]
        assert row["high"] == row["hit_chance"] == 0


def test_predict_needs_no_model_for_the_chance_of_a_hit(demo, clir):
    keys = {"topics": demo / "demo/source_topics.tsv", "lexicon": demo / "demo/lexicon.tsv"}
    found = table(clir("predict", docs=demo / "demo/docs.tsv", **keys))
    truth = pd.read_csv(demo / "observations.csv", dtype={"topic": str}, index_col=0)
    assert found["hit_chance"].tolist() == pytest.approx(general_model().predict(truth), abs=1e-4)
    assert found["hit_chance"].corr(truth["u"]) > 0.3


def test_a_model_that_has_no_chance_borrows_the_general_one(demo, clir, tmp_path):
    stored = json.loads((demo / "models.json").read_text()) | {"format_version": 2}
    del stored["reference_free"]["chance"], stored["reference_free"]["chance_validation"]
    (tmp_path / "models.json").write_text(json.dumps(stored))
    query = (demo / "demo/source_topics.tsv").read_text("utf-8").splitlines()[0].split("\t")[1]
    keys = {"index": demo / "index.npz", "lexicon": demo / "demo/lexicon.tsv", "query": query}
    old, new = (table(clir("predict", model=model, **keys)) for model in (tmp_path, demo))
    assert old["expected"].equals(new["expected"])
    assert old["hit_chance"].equals(table(clir("predict", **keys))["hit_chance"])


@pytest.fixture
def ntcir(write, tmp_path):
    """Three topics as NTCIR ships them, with two translations."""

    def topics(name, *titles):
        text = "".join(
            f"<TOPIC><NUM>00{n}</NUM><TITLE>{title}</TITLE><DESC>{title}について</DESC></TOPIC>\n"
            for n, title in enumerate(titles, 1)
        )
        return write(name, text, "euc-jp")

    texts = ["灯台の修復", "灯台の費用", "地震の被害", "地震と津波", "選挙の結果", "被害の結果"]
    documents = "".join(f"<DOC><DOCNO>d{n}</DOCNO>{t}</DOC>\n" for n, t in enumerate(texts))
    return {
        "docs": write("docs", documents, "euc-jp"),
        "topics": topics("ja", "灯台, 修復", "地震, 被害", "選挙, 結果"),
        "qrels": write("qrels", "1 S d0 1\n1 B d2 0\n2 A d3 1\n3 A d4 1\n"),
        "terms": write("terms", "\n".join(re.split("[のと ]", " ".join(texts)))),
        "synonyms": write("synonyms", "修復,修理\n"),
        "runs.C-J.topics": topics("cj", "灯台, 修理", "被害, 地震", "選挙, 結果"),
        "runs.E-J.topics": topics("ej", "lighthouse, repair", "quake, harm", "vote, result"),
        "runs.E-J.lexicon": write("en-ja", "repair 修復\nrepair 費用\nquake 津波\nresult 結果\n"),
        "runs.C-J.run": write("run", "1 Q0 d2 1 2 x\n1 Q0 d0 2 1 x\n2 Q0 d3 1 1 x\n"),
        "lang": "ja",
        "encoding": "euc-jp",
        "dictionary_encoding": "utf-8",
        "feedback": False,
        "out": tmp_path / "out",
    }


def test_an_ntcir_study_with_another_engines_run_and_an_assessor(ntcir, clir, caplog):
    printed, out = clir("study", **ntcir), ntcir["out"]
    assert re.search("TITLE rigid +TITLE relaxed +DESC rigid +DESC relaxed", printed)
    assert re.search(r"C-J +0.5000 +0.6667 +- +-", printed)
    assert "reference-free model was not fitted" in caplog.text
    rows = pd.read_csv(out / "observations.csv")
    assert rows["x_simple"].tolist() == [0.9, 0, 1, 0.5, 0, 0.5]
    assert rows["u"].tolist()[:3] == [0.5, 1, 0]

    sheet = out / "assessment.csv"
    sheet.write_text(sheet.read_text("utf-8").replace("津波,0.0,", "津波,0.0,0.8"), "utf-8")
    clir("study", **ntcir, sheet=sheet)
    assert pd.read_csv(out / "observations.csv")["x_simple"].tolist()[4] == 0.4


def test_words_may_be_scored_by_their_effect(ntcir, clir):
    clir("study", **ntcir, word_scores="effect")
    # Its two terms are swapped: the paper pairs them by place, but a search does not.
    assert pd.read_csv(ntcir["out"] / "observations.csv")["x_idf"][1] == 1


def test_a_study_whose_x_never_varies_still_reports_its_searches(write, clir, tmp_path):
    printed = clir(
        "study",
        docs=write("d", "a\tcat\nb\tdog"),
        topics=write("t", "1\t<script>cat"),
        source_topics=write("s", "1\tкіт"),
        lexicon=write("l", "кіт dog"),
        qrels=write("q", "1 0 a 1"),
        out=tmp_path / "out",
    )
    assert re.search(r"monolingual +1.0000\ntranslated +0.0000\nuntranslated +0.0000", printed)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "too few rows" in page
    assert "&lt;script&gt;cat" in page


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("qrels", "9 0 d0 1", "none of its topics"),
        ("qrels", "1 0 elsewhere 1", "none of its documents"),
        ("runs.C-J.topics", "9\tword", "none of its topics"),
        ("synonyms", "alone", "no synonyms"),
        ("out", "a file", "cannot be written"),
    ],
)
def test_files_that_do_not_belong_together_are_named(ntcir, write, clir, key, text, cause):
    with pytest.raises(InputError, match=cause):
        clir("study", **ntcir | {key: write("spoilt", text)})


def test_a_study_forecasts_the_search_that_is_run():
    given = {"docs": "d", "topics": "t"}
    searched, studied = SearchOptions(**given), StudyOptions(**given)
    predicted = PredictOptions(**given)
    for key in RankingOptions.model_fields:
        assert getattr(searched, key) == getattr(studied, key) == getattr(predicted, key), key


def test_a_study_keeps_its_folder_and_reads_its_filled_in_sheet(ntcir, clir, write):
    out = ntcir["out"]
    clir("study", **ntcir)
    before = (out / "observations.csv").read_bytes()
    for command, keys in ("study", ntcir | {"k1": 2}), ("study", {"out": out}):
        with pytest.raises(InputError, match="result of `gri clir study` with other keys or files"):
            clir(command, **keys)
    assert (out / "observations.csv").read_bytes() == before

    sheet = pd.read_csv(out / "assessment.csv", dtype=str).assign(score="0.25")
    sheet.to_csv(out / "assessment.csv", index=False)
    clir("study", **ntcir)
    assert set(pd.read_csv(out / "observations.csv")["x_simple"]) == {0.25}
    assert set(pd.read_csv(out / "assessment.csv")["score"]) == {0.25}

    (out / "observations.csv").write_text("my notes")
    with pytest.raises(InputError, match=r"observations\.csv: this has changed since"):
        clir("study", **ntcir)


def test_a_model_is_not_used_with_a_lexicon_or_rules_that_have_changed(demo, clir, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "copy")
    Index.build([("a", "text")], Analyzer("en", rules=Normalizer(version=1))).save(
        tmp_path / "old.npz"
    )
    with pytest.raises(InputError, match="fitted with normalization=3, and the index has 1"):
        clir("predict", model=copy, query="a", index=tmp_path / "old.npz")
    with (copy / "demo/lexicon.tsv").open("a") as lexicon:
        lexicon.write("new\t1\tword\t0.5\n")
    with pytest.raises(InputError, match="this lexicon has changed since the model was fitted"):
        clir("predict", model=copy, query="a")
