import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from gri.clir.kishida.regression import fit_models
from gri.clir.kishida.sheets import read_observations
from gri.clir.models import Models
from gri.core.errors import InputError


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    x, v = random.random(36), random.uniform(0.2, 0.8, 12).repeat(3)
    u = 0.05 + 0.3 * x + 0.6 * v + random.normal(0, 0.05, 36)
    labels = {"topic": [f"{n // 3:03d}" for n in range(36)], "run": ["a", "b", "<script>"] * 12}
    return pd.DataFrame({**labels, "u": u, "v": v, "x_simple": x**2, "x_idf": x}).round(5)


def test_the_synthetic_table_gives_all_45_printed_figures(data):
    rows = read_observations(data / "paper/SYNTHETIC_165.csv")
    ours = {f"map.{run}": u for run, u in rows.groupby("run")["u"].mean().items()}
    ours["map.J-J"] = rows["v"].mean()
    for a, b in [("x_idf", "v"), ("x_idf", "u"), ("v", "u")]:
        ours[f"corr.{a}.{b}"] = rows[a].corr(rows[b])
    for name, model in fit_models(rows).items():
        name = name.replace("(s)", "_simple").replace("(i)", "_idf")
        ours |= {f"{name}.r2": model.r2, f"{name}.se": model.standard_error}
        for letter, test in model.inference.items():
            key = f"{name}.{letter}"
            ours |= {key: model.coefficients[letter], f"{key}.se": test.standard_error}
            ours[f"{key}.t"] = test.t
    printed = dict(map(str.split, (data / "paper/expected.tsv").read_text().splitlines()[1:]))
    assert len(printed) == 45
    assert {k: f"{ours[k]:.{len(v.split('.')[1])}f}" for k, v in printed.items()} == printed


@pytest.mark.parametrize(
    ("name", "formula"), [("I(s)", "y ~ x_simple"), ("II(i)", "y ~ x_idf + v")]
)
def test_cross_validation_equals_refitting_without_each_topic(table, name, formula):
    table["y"] = table["u"] - table["v"] * (name == "I(s)")
    held_out = pd.concat(
        smf.ols(formula, table.drop(rows.index)).fit().get_prediction(rows).summary_frame(0.1)
        for _, rows in table.groupby("topic")
    ).reset_index()
    model, y = fit_models(table)[name], table["y"]
    assert model.cv_r2 == pytest.approx(1 - ((y - held_out["mean"]) ** 2).mean() / y.var(ddof=0))
    assert model.cv_coverage == y.between(held_out["obs_ci_lower"], held_out["obs_ci_upper"]).mean()


def test_clustered_errors_are_the_sandwich(table):
    fit = smf.ols("u ~ x_idf + v", table).fit()
    inputs = fit.model.exog
    bread = np.linalg.inv(inputs.T @ inputs)
    sums = (inputs * fit.resid.to_numpy()[:, None]).reshape(12, 3, 3).sum(1)
    expected = np.sqrt(np.diag(bread @ sums.T @ sums @ bread) * 12 / 11 * 35 / 33)
    tests = fit_models(table)["II(i)"].inference.values()
    assert [test.clustered_standard_error for test in tests] == pytest.approx(expected)


def test_fit_then_predict_gives_statsmodels_interval(table, write, clir, tmp_path):
    clir("fit", table=write("t.csv", table.to_csv(index=False)), out=tmp_path)
    stored = json.loads((tmp_path / "models.json").read_text())["II(i)"]
    fit = smf.ols("u ~ x_idf + v", table).fit()
    assert stored["coefficients"] == pytest.approx(dict(zip("abc", fit.params, strict=True)))
    assert (stored["r2"], stored["standard_error"]) == pytest.approx((fit.rsquared, fit.scale**0.5))
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")

    printed = clir("predict", model=tmp_path / "models.json", x=0.7, v=0.4).split()[-3:]
    theirs = (
        fit.get_prediction(pd.DataFrame({"x_idf": [0.7], "v": [0.4]})).summary_frame(0.1).iloc[0]
    )
    expected = theirs[["mean", "obs_ci_lower", "obs_ci_upper"]].tolist()
    assert list(map(float, printed)) == pytest.approx(expected, abs=5e-5)
    with pytest.raises(InputError, match="no reference-free model"):
        clir("predict", model=tmp_path, query="cat")


def test_a_perfect_fit_can_be_saved_and_loaded(table, tmp_path):
    Models(paper=fit_models(table.assign(u=table["x_idf"] / 2))).save(tmp_path / "m")
    assert Models.load(tmp_path / "m").paper["II(i)"].predict(0.5, 0.1) == pytest.approx([0.25] * 3)


def test_a_spreadsheets_table_is_the_same(table, write):
    saved = "My results;;\n\n" + table.to_csv(index=False, sep=";", decimal=",") + ";;;;;\n"
    read = read_observations(write("t.csv", saved))
    assert read.to_dict("records") == table.to_dict("records")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: t.assign(x_idf=0.5), "x_idf is 0.5 in every row"),
        (lambda t: t.drop(columns="x_simple"), "no column is named x_simple"),
        (lambda t: t.assign(x_idf=t["x_idf"].shift()), "line 2: x_idf is empty"),
        (lambda t: t.assign(x_idf=t["v"]), "x_idf follows from v"),
        (lambda t: t.assign(u=30), "line 2: u is 30, not from 0 to 1"),
        (lambda t: t.assign(run="a"), "line 3: topic 000 appears twice"),
        (lambda t: t[:3], "too few rows.*x_idf"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_named(table, write, clir, tmp_path, spoil, cause):
    with pytest.raises(InputError, match=rf"t\.csv.*{cause}"):
        clir("fit", table=write("t.csv", spoil(table).to_csv(index=False)), out=tmp_path / "fit")
    assert not (tmp_path / "fit").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"format_version": 1, "I(s)": {}}'])
def test_a_damaged_model_is_named(write, text):
    with pytest.raises(InputError, match=r"m\.json: not a whole"):
        Models.load(write("m.json", text))
