import csv
import io
import json
import shutil
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from markupsafe import Markup

import gri
from experiments.paper import ranking
from experiments.paper.__main__ import main
from experiments.paper.definitions import METHODS, TABLES
from experiments.paper.fewer_seeds import FewerSeeds
from experiments.paper.options import Request
from experiments.paper.sheets import Sheet
from experiments.paper.stages import p1_unlike
from experiments.paper.study import Replication, Trial
from gri.core.errors import InputError
from gri.data.dictionary import Dictionary
from gri.evaluation.scores import Outcome
from gri.runs.settings import TrainSettings
from tests.induction.making import reranking

QUICK = "data=toy", "epochs=1", "checks=1", "threads=1", "seeds=1", "seeds.baseline=2"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    main(["leak", "table5", "table6", *QUICK, f"out={out}"])
    return out


def table(out, name):
    return pd.read_csv(out / f"{name}.csv", index_col="method")


def opened(out, method, seed=1):
    return gri.load(out / "toy-same" / method / f"seed{seed}")


def test_a_row_has_the_mean_and_deviation_of_its_runs(out):
    rows = table(out, "leak-toy")
    sample = [100 * opened(out, "baseline", seed).metrics["test"]["p1_csls"] for seed in (1, 2)]
    assert rows.loc["baseline", "test_p1_csls"] == pytest.approx(fmean(sample))
    assert rows.loc["baseline", "test_p1_csls_sd"] == pytest.approx(stdev(sample))
    row = rows.loc["paper_proc"]
    assert row["gain"] == pytest.approx(row["test_p1_csls"] - fmean(sample))
    assert row["gain_low"] < row["gain"] < row["gain_high"]
    assert row["dev_gain"] == pytest.approx(row["dev_p1_csls"] - rows["dev_p1_csls"]["baseline"])
    assert row["dev_gain_low"] < row["dev_gain"] < row["dev_gain_high"]
    assert f"{fmean(sample):.1f} ± {stdev(sample):.1f}" in (out / "leak-toy.md").read_text("utf-8")
    assert f"{fmean(sample):.1f} $\\pm$ " in (out / "leak-toy.tex").read_text("utf-8")


def test_rows_that_saw_the_test_dictionary_are_marked_in_every_format(out):
    leaked = table(out, "leak-toy")["saw_test_dictionary"]
    assert list(leaked.index[~leaked]) == ["baseline", "paper_leak_free"]
    marks = 4 + 1 + 1  # the rows, the one that is compared with another, and the note
    for suffix, mark in (("md", "†"), ("tex", r"$\dagger$")):
        assert (out / f"leak-toy.{suffix}").read_text("utf-8").count(mark) == marks


def test_the_audit_shows_the_leak_with_the_same_weights(out):
    whole, blanked = opened(out, "paper_proc"), opened(out, "paper_blanked")
    vectors = "embeddings/source/vectors.npy"
    assert (blanked.path / vectors).samefile(whole.path / vectors)
    scores = table(out, "leak-toy")["test_p1_csls"]
    assert scores["baseline"] + 20 < scores["paper_blanked"] < scores["paper_proc"]


def test_fixed_less_broken_is_the_gain(out):
    rows = table(out, "table6-toy").loc["gri"]
    total = rows[rows["facet"] == "all"].iloc[0]
    ours, theirs = (opened(out, method).metrics["test"] for method in ("gri", "baseline"))
    assert total["fixed"] - total["broken"] == round((ours["p1"] - theirs["p1"]) * ours["covered"])
    assert set(rows.groupby("facet")["fixed"].sum()) == {total["fixed"]}
    kinds = table(out, "table5-toy")
    assert kinds.loc["gri", "p1"] == pytest.approx(100 * ours["p1"])
    assert (kinds["type_b"] <= kinds["type_a"]).all()


def test_finished_runs_are_skipped_and_other_settings_refused(out):
    written = {path: path.stat().st_mtime_ns for path in out.glob("toy-same/*/*/*")}
    main(["table1", "rows=paper_proc", *QUICK, f"out={out}"])
    assert {path: path.stat().st_mtime_ns for path in out.glob("toy-same/*/*/*")} == written
    with pytest.raises(InputError, match="holds a finished run with window=5, not 2"):
        main(["table1", "rows=baseline", *QUICK, "window=2", f"out={out}"])


def test_without_training_the_finished_rows_stand_beside_the_published_figures(out, tmp_path):
    shutil.copytree(out / "toy-same", tmp_path / "uk-same")
    shutil.copytree(out / "toy-same" / "baseline", tmp_path / "uk-same" / "exact_baseline")
    tables = ["table1", "table4", "engines", "measures"]
    main([*tables, "data=files", "langs=uk", "train=false", f"out={tmp_path}"])
    rows = table(tmp_path, "table1-uk")
    assert list(rows.index) == ["baseline", "paper_proc", "gri"]
    assert rows["published"].dropna().to_dict() == {"baseline": 13.9, "paper_proc": 27.97}
    metrics = json.loads((out / "toy-same/paper_proc/seed1/metrics.json").read_text())
    row = table(tmp_path, "table4-uk").loc["paper_proc"]
    assert row["pearson"] == pytest.approx(metrics["isometry"]["pearson"])
    assert row["pearson_published"] == 0.37
    assert table(tmp_path, "engines-uk").loc["exact_baseline", "gain"] == 0
    assert "paper_proc" not in table(tmp_path, "measures-uk-methods").index
    assert set(pd.read_csv(tmp_path / "measures-uk.csv")["measure"]) == set(ranking.MEASURES)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_composes_on_the_papers_data(method):
    config = Replication(Request(["table1", "data=newscrawl"])).config(
        Trial("bn", "other", method, 3)
    )
    settings = TrainSettings.of(config)
    assert (settings.seed, settings.tokenizer, config.data.lang) == (3, "paper", "bn")
    assert config.data.english == "commoncrawl"


def test_every_row_is_a_method_and_every_method_a_row():
    assert {method for each in TABLES.values() for method in each.methods} == set(METHODS)


def test_keys_go_only_to_the_rows_that_have_their_part():
    keys = "data.source_text={lang}.txt data.target_text=en.txt graph.thr=0.6 exact.lr=0.5"
    study = Replication(Request(["table2", "data=files", "other_english=web.txt", *keys.split()]))
    ours = study.config(Trial("ta", "other", "gri", 1))
    exact = study.config(Trial("uk", "same", "exact_baseline", 1))
    assert (ours.data.source_text, ours.data.target_text) == ("ta.txt", "web.txt")
    assert (exact.data.source_text, exact.data.target_text) == ("uk.txt", "en.txt")
    assert (ours.graph.thr, exact.engine.lr) == (0.6, 0.5)
    assert ours.engine.lr != 0.5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("table9 data=toy", "there is no table 'table9'"),
        ("data=toy", "name a table"),
        ("table1", "data= is required"),
        ("table1 data=toy rows=gir", "there is no method 'gir'"),
        ("table3 data=toy rows=gri", "names none of table3's"),
        ("table1 data=toy seeds.gri=0", "greater than 0"),
        ("table1 data=toy loss=l2", "set by each row"),
        ("table1 data=toy langs=../uk", "must be codes"),
        ("table1 data=files langs=uk,ta", "need {lang}"),
        ("table1 data=toy epoch=1", "did you mean epochs"),
        ("table1 table2 data=toy rows=baseline seeds=1", "another domain needs"),
        ("table1 data=toy train=false", "too few runs"),
    ],
)
def test_mistakes_are_explained_before_any_training(arguments, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        main([*arguments.split(), f"out={tmp_path}"])
    assert not any(tmp_path.iterdir())


def test_a_stage_gains_on_dev_over_the_one_before(out, tmp_path):
    for method, stage in (("baseline", "subwords"), ("gri", "best_csls")):
        shutil.copytree(out / "toy-same" / method, tmp_path / "toy-same" / stage)
    main(["best", *QUICK, "train=false", f"out={tmp_path}"])
    row = table(tmp_path, "best-toy").loc["best_csls"]
    after, before = (opened(out, method).metrics["dev"]["p1_all"] for method in ("gri", "baseline"))
    assert row["gain"] == pytest.approx(100 * (after - before))
    assert np.isnan(row["ece"])  # CSLS is no chance


def test_a_word_is_unlike_if_no_translation_is_spelt_like_it():
    outcomes = [
        Outcome("доктор", ["physician", "doctor"], [], True, 1),
        Outcome("вікно", ["window"], [], False, 1),
        Outcome("кіт", ["feline"], [], True, 1),
        Outcome("дім", ["house"], [], True, 2),
    ]
    assert p1_unlike(outcomes) == 0.5


def test_fewer_seeds_hides_the_later_words_from_every_stage():
    pairs = tuple((f"слово{n // 2}", f"word{n}") for n in range(600))
    seeds, withheld = reranking(FewerSeeds, first_words=200, least_anchors=0).withhold(
        Dictionary(pairs)
    )
    assert sorted(seeds.pairs + withheld.pairs) == sorted(pairs[:400])
    assert len(withheld.translations()) == 40


def test_a_measure_is_signed_so_that_closer_means_better():
    methods = {"dev": [1, 2, 3, 4], "test": [1, 2, 4, 3], "pearson": [4, 3, 2, 1]}
    found = ranking.correlations(pd.DataFrame(methods | {"eigenvector_similarity": [9, 8, 7, 6]}))
    assert list(found.index) == ["eigenvector_similarity", "pearson"]
    assert found[["dev", "test"]].to_numpy().ravel() == pytest.approx([1, 0.8, -1, -0.8])


def test_words_stay_text_in_every_format(tmp_path):
    words = ["a|b", "<b>*x*</b>", "[x](y)", "_x_", "~~x~~", "`x`", "&amp;", r"\input{x}%$#^"]
    formulas = ["=1+1", "+1", "-x", "@SUM(1)"]
    sheet = Sheet()
    for word in words + formulas:
        sheet.add({"Word": word}, {"word": word, "gain": -1.5})
    sheet.write(tmp_path, "words", "Words")

    html = MarkdownIt().enable(["table", "strikethrough"]).render(sheet.markdown("Words"))
    cells = [line[4:-5] for line in html.splitlines() if line.startswith("<td>")]
    assert not any("<" in cell for cell in cells)
    assert [Markup(cell).unescape() for cell in cells] == words + formulas
    rows = list(csv.reader(io.StringIO((tmp_path / "words.csv").read_text())))[1:]
    assert rows == [[word, "-1.5"] for word in words + [f"'{each}" for each in formulas]]
    latex = (tmp_path / "words.tex").read_text()
    assert r"\textbackslash{}input\{x\}\%\$\#\textasciicircum{} \\" in latex
    assert r"\&amp; \\" in latex
    assert "\n{}[x](y) \\\\" in latex  # a bare [ would be read as the last row's option


def test_the_help_lists_the_keys_and_the_tables(capsys):
    main(["--help"])
    assert {"seeds=5", "table1"} <= set(capsys.readouterr().out.split())
