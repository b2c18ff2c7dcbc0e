import copy
import csv
import json
import shlex
import shutil
from urllib.parse import unquote

import matplotlib.image
import pandas as pd
import pytest
import yaml

import gri
from gri.commands import report
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.evaluation.scores import Outcome
from gri.reporting import sweep_figures
from gri.reporting.comparison import compare
from gri.reporting.sweep import Sweep
from gri.runs.description import describe
from gri.runs.run import save_outcomes
from gri.runs.settings import plain


def outcomes(share):
    """Of 100 words, the first are right."""
    return [
        Outcome(f"w{n}", [], [], True, 1 if n < round(100 * share) else None) for n in range(100)
    ]


@pytest.fixture
def add(trained_run, tmp_path):
    """Makes a finished run with these keys and these scores, and trains nothing."""

    def add(name, keys="", dev=0.5, test=0.5, **checksums):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        config = plain(compose("train", ["data=toy", *keys.split()]))
        config = describe(config, trained_run.config["checksums"] | checksums)
        metrics = copy.deepcopy(trained_run.metrics)
        metrics["dev"]["p1"], metrics["test"]["p1"] = dev, test
        metrics["saw_test_dictionary"] = "transductive" in keys
        if dev is None:
            del metrics["dev"]
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        (folder / "metrics.json").write_text(json.dumps(metrics))
        shutil.copy(trained_run.path / "history.csv", folder)
        save_outcomes(folder, {"dev": outcomes(dev or 0), "test": outcomes(test)})
        return folder

    return add


def test_settings_are_ranked_by_their_mean_on_dev(add, tmp_path, capsys, read_page):
    add("a/1", "alpha=0.5 seed=1", dev=0.10, test=0.9)
    add("a/2", "alpha=0.5 seed=2", dev=0.40, test=0.9)
    add("b/1", "alpha=0.9 seed=1", dev=0.28, test=0.1)
    add("b/2", "alpha=0.9 seed=2", dev=0.32, test=0.2)
    report.main([f"runs={tmp_path}"])
    printed = capsys.readouterr().out
    assert "Best on dev: alpha=0.9\ngri train data=toy alpha=0.9 seed=1\n" in printed
    assert " ".join(printed.splitlines()[1].split()).startswith("1 30.0 ± 2.8 15.0 ± 7.1 2 0.9")
    header, *rows = read_page(tmp_path / "report.html").rows
    assert header[:5] == ["rank", "dev P@1", "test P@1", "seeds", "alpha"]
    assert [row[:5] for row in rows] == [
        ["1", "30.0 ± 2.8", "15.0 ± 7.1", "1 2", "0.9"],
        ["2", "25.0 ± 21.2", "90.0 ± 0.0", "1 2", "0.5"],
    ]


@pytest.mark.parametrize("keys", ["experiment=best", "mapping=semi_supervised"])
def test_a_part_that_has_a_seed_of_its_own_is_averaged_too(add, tmp_path, keys):
    for seed in (1, 2):
        add(f"{seed}", f"{keys} seed={seed}")
    assert [len(setting.runs) for setting in Sweep(tmp_path).settings] == [2]


def test_a_run_counts_once_however_it_is_reached(add, tmp_path, capsys, read_page):
    first = add("runs/a", "seed=1", dev=0.1)
    elsewhere = add("elsewhere/b", "seed=2", dev=0.3)
    add("runs/twice", "seed=1 threads=2", dev=0.9)
    shutil.copytree(first, tmp_path / "runs" / "backup" / "a")
    links = {"0-latest": first, "b": elsewhere, "overlap": elsewhere.parent, "loop": tmp_path}
    for name, folder in links.items():
        (tmp_path / "runs" / name).symlink_to(folder)

    sweep = Sweep(tmp_path / "runs")
    assert [run.path.name for run in sweep.runs] == ["a", "b"]
    assert list(sweep.table()["seed"]) == [1, 2]
    report.main([f"runs={tmp_path / 'runs'}"])
    printed = capsys.readouterr().out
    assert " ".join(printed.splitlines()[1].split()).startswith("1 20.0 ± 14.1 50.0 ± 0.0 2 ")
    assert f"{first.with_name('twice')} repeats {first}" in printed
    rows = read_page(tmp_path / "runs" / "report.html").rows
    assert [row[0] for row in rows[2:]] == ["backup/a", "twice"]


def test_runs_that_differ_only_in_a_parts_seed_both_count(add, tmp_path):
    for seed in (1, 2):
        add(f"{seed}", f"mapping=semi_supervised mapping.seed={seed}")
    assert [len(setting.runs) for setting in Sweep(tmp_path).settings] == [2]


def test_the_printed_command_makes_the_best_run_again(trained_run, tmp_path):
    command = shlex.split(Sweep(trained_run.path).rankings[0].best.command)
    again = gri.train(*command[2:], f"out={tmp_path}")
    assert command[:2] == ["gri", "train"]
    lexicons = [(run.path / "lexicon.tsv").read_bytes() for run in (again, trained_run)]
    assert lexicons[0] == lexicons[1]


def test_a_run_that_saw_the_test_dictionary_is_never_recommended(add, tmp_path):
    add("leaky", "graph=transductive", dev=0.9)
    assert Sweep(tmp_path).rankings[0].best is None
    add("fair", dev=0.1)
    (ranking,) = Sweep(tmp_path).rankings
    assert ranking.verdict == "Best on dev: graph=inductive"
    assert [ranking.place(setting) for setting in ranking.settings] == ["1", "†"]


def test_test_scores_never_stand_in_for_dev(add, tmp_path):
    add("a", "alpha=0.5", dev=None, test=0.1)
    add("b", "alpha=0.9", dev=None, test=0.9)
    assert "test must not choose" in Sweep(tmp_path).rankings[0].verdict


def test_other_dev_words_are_ranked_apart_and_other_text_is_another_setting(add, tmp_path):
    add("a")
    add("b", source_text="f" * 64)
    add("c")
    config = tmp_path / "c" / "config.yaml"
    stored = yaml.safe_load(config.read_text())
    stored["checksums"]["dev"] = "0" * 64
    config.write_text(yaml.safe_dump(stored, sort_keys=False))
    assert [len(ranking.settings) for ranking in Sweep(tmp_path).rankings] == [2, 1]


def test_each_loss_has_a_grid_of_alpha_by_thr(add, tmp_path):
    for loss, base in (("l2", 0), ("proc", 0.5)):
        add(f"{loss}/a", f"loss={loss} alpha=0.5 thr=0.4", dev=base + 0.125)
        add(f"{loss}/b", f"loss={loss} alpha=0.5 thr=0.6", dev=base + 0.25)
        add(f"{loss}/c", f"loss={loss} alpha=0.9 thr=0.4", dev=base + 0.375)
    (ranking,) = Sweep(tmp_path).rankings
    assert list(ranking.settings[0].keys) == ["loss", "thr", "alpha"]
    cells = {loss: grid.stack().dropna() for loss, grid in sweep_figures.grids(ranking).items()}
    assert cells["l2"].to_dict() == {(0.5, 0.4): 12.5, (0.5, 0.6): 25, (0.9, 0.4): 37.5}
    proc = sweep_figures.heat_maps(ranking).axes[1]
    assert proc.get_title() == "proc"
    assert [text.get_text() for text in proc.texts] == ["62.5", "75.0", "87.5"]


def test_jobs_with_no_result_are_listed_as_text(add, tmp_path, read_page):
    add("<b>done #1", "alpha=0.5")
    (add("damaged") / "metrics.json").write_text("{")
    (add("running") / "metrics.json").unlink()
    (add("<img src=x>") / "metrics.json").rename(tmp_path / "<img src=x>" / "error.txt")
    (tmp_path / "<img src=x>" / "error.txt").write_text("Traceback\nno <script> here\n")
    (tmp_path / "another tool").mkdir()
    (tmp_path / "another tool" / "config.yaml").write_text("lr: 1\n")
    report.main([f"runs={tmp_path}", f"out={tmp_path / 'pages' / 'all.html'}"])
    page = read_page(tmp_path / "pages" / "all.html")
    assert page.rows[2:] == [
        ["<img src=x>", "failed: no <script> here"],
        ["damaged", "unreadable: metrics.json: the file is damaged"],
        ["running", "unfinished"],
    ]
    assert page.count("script") == page.count("img") == 0
    (link,) = (address for address in page.addresses if not address.startswith("#"))
    assert "#" not in link
    assert unquote(link) == "./../<b>done #1/report.html"


def test_runs_of_gri_map_are_ranked_too(map_run, tmp_path, read_page):
    for mapping in ("vecmap", "procrustes"):
        map_run(tmp_path / mapping, f"mapping={mapping}")
    report.main([f"runs={tmp_path}"])
    page = read_page(tmp_path / "report.html")
    assert {row[4] for row in page.rows} == {"mapping", "vecmap", "procrustes"}
    assert "gri map " in page.text


def test_a_run_that_is_mapped_again_is_ranked_beside_its_origin(trained_run, tmp_path, read_page):
    origin = shutil.copytree(trained_run.path, tmp_path / "мій run")
    for name in ("procrustes", "vecmap"):
        gri.map_vectors(f"run={origin}", f"mapping={name}", "threads=1", f"out={tmp_path / name}")
    sweep = Sweep(tmp_path)
    assert sweep.repeats == {tmp_path / "vecmap": origin}
    (ranking,) = sweep.rankings
    named = {setting.name: setting for setting in ranking.settings}
    assert set(named) == {"mapping=procrustes", "mapping=vecmap"}
    command = named["mapping=procrustes"].command
    assert shlex.split(command) == [
        "gri",
        "map",
        f"run={origin}",
        "mapping=procrustes",
        "threads=1",
    ]
    assert command in read_page(tmp_path / "procrustes" / "report.html").text
    assert len(sweep_figures.dev_curves(ranking.settings).axes[0].lines) == 1


def edit_config(folder, dropped=(), **changes):
    config = yaml.safe_load((folder / "config.yaml").read_text()) | changes
    kept = {key: value for key, value in config.items() if key not in dropped}
    (folder / "config.yaml").write_text(yaml.safe_dump(kept, sort_keys=False))


@pytest.mark.parametrize("record", ["code", "definitions"])
def test_a_users_code_is_shown_only_where_it_is_the_difference(add, tmp_path, record):
    edit_config(add("a", "loss=l2"), **{record: {"loss": "aaaa11"}})
    edit_config(add("b", "loss=proc"), **{record: {"loss": "bbbb22"}})
    assert [setting.name for setting in Sweep(tmp_path).settings] == ["loss=l2", "loss=proc"]
    edit_config(add("c", "loss=l2"), **{record: {"loss": "cccc33"}})
    assert Sweep(tmp_path).settings[2].name == "loss=l2 loss.code=cccc"


def test_a_run_of_format_1_shows_only_how_it_really_differs(add, tmp_path):
    add("new")
    newer = "normalization", "split", "hold_target", "code", "definitions"
    edit_config(add("old"), newer, format_version=1)
    names = [setting.name for setting in Sweep(tmp_path).settings]
    assert names == ["normalization=3 split=all", "normalization=1 split=muse"]


def test_two_splits_of_one_dictionary_are_ranked_apart(add, tmp_path):
    for split in ("muse", "all"):
        edit_config(add(split, f"split={split}"), checksums={"dictionary": "d" * 64})
    assert len(Sweep(tmp_path).rankings) == 2


def test_a_runs_own_report_is_never_overwritten(add):
    folder = add("one")
    (folder / "report.html").write_text("mine")
    report.main([f"runs={folder}"])
    assert (folder / "runs.html").exists()
    for out, cause in (("report.html", "own report"), ("metrics.json", r"ends in \.html")):
        with pytest.raises(InputError, match=cause):
            report.main([f"runs={folder}", f"out={folder / out}"])
    assert (folder / "report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("", "runs= is required"),
        ("runs={}/absent", "no such folder"),
        ("runs={}", "there are no runs"),
        ("runs={} by=test", "by=test: must be"),
    ],
)
def test_mistakes_are_explained(keys, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        report.main(keys.format(tmp_path).split())


def test_the_tables_and_figures_are_written_for_a_paper(add, tmp_path, capsys, read_page):
    for seed, shift in ((1, 0), (2, 0.02)):
        add(f"a{seed}", f"alpha=0.5 seed={seed}", dev=0.2 + shift, test=0.3)
        add(f"b{seed}", f"alpha=0.9 seed={seed}", dev=0.4 + shift, test=0.3)
    report.main([f"runs={tmp_path}", "against=alpha=0.50", "pages=none"])
    files = tmp_path / "report_files"
    assert list(pd.read_csv(files / "runs.csv")["dev.p1"]) == [0.2, 0.22, 0.4, pytest.approx(0.42)]
    best = pd.read_csv(files / "settings.csv").iloc[0]
    expected = {"rank": 1, "alpha": 0.9, "seeds": 2, "dev.p1": 0.41, "dev.p1_sd": 0.02 / 2**0.5}
    assert best[list(expected)].to_dict() == pytest.approx(expected)
    assert (
        r"1 & 41.0 $\pm$ 1.4 & 30.0 $\pm$ 0.0 & 2 & 0.9 &" in (files / "settings.tex").read_text()
    )
    assert (files / "heat_maps.pdf").read_bytes().startswith(b"%PDF")
    assert matplotlib.image.imread(files / "heat_maps.png").std() > 0.1

    # Each seed fixes 20 of the 100 words, so the interval is nearly that of a binomial.
    dev, test = pd.read_csv(files / "comparisons.csv").itertuples()
    assert (dev.gain, dev.low, dev.high) == pytest.approx((0.2, 0.125, 0.28), abs=0.01)
    assert (dev.against, dev.words, test.gain, test.p) == ("alpha=0.5", 100, 0, 1)
    shown = read_page(tmp_path / "report.html").rows[-1]
    assert shown[2].startswith("+20.0 (+1")
    assert shown[2] in capsys.readouterr().out
    assert f"{shown[2]} & $<$ 0.001" in (files / "comparisons.tex").read_text()

    for name in ("notes.tex", "comparisons.tex"):
        (files / name).write_text("mine")
    report.main([f"runs={tmp_path}", "figures=[]", "pages=none"])
    left = {path.name for path in files.iterdir()}
    assert left == {
        ".gri",
        "notes.tex",
        "comparisons.tex",
        "runs.csv",
        "settings.csv",
        "settings.tex",
    }
    for edited in (files / "settings.tex", tmp_path / "report.html"):
        edited.write_text("mine")
        with pytest.raises(InputError, match=f"{edited.name}: this has changed since"):
            report.main([f"runs={tmp_path}", "figures=[]", "pages=none"])
        assert edited.read_text() == "mine"


def test_a_users_text_stays_text_in_the_files(add, tmp_path):
    edit_config(add("a"), text_field="=1+1")
    edit_config(add("b"), text_field=r"\input{x}&50%")
    report.main([f"runs={tmp_path}", "against=best", "figures=[]", "pages=none"])
    for name in ("runs", "settings", "comparisons"):
        with (tmp_path / "report_files" / f"{name}.csv").open(encoding="utf-8-sig") as stream:
            assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)
    assert "'=1+1" in (tmp_path / "report_files" / "settings.csv").read_text("utf-8")
    for name in ("settings", "comparisons"):
        table = (tmp_path / "report_files" / f"{name}.tex").read_text()
        assert r"\textbackslash{}input\{x\}\&50\%" in table


def test_the_setting_to_test_against_is_named_by_keys_or_by_folder(add, tmp_path, capsys):
    add("sweep/a", "loss=l2 alpha=0.5", dev=0.1)
    add("sweep/b", "loss=l2 alpha=0.9", dev=0.2)
    add("sweep/c", "loss=proc alpha=0.9", dev=0.3)
    add("sweep/leaky", "experiment=gri_transductive", dev=0.9, test=0.1)
    outside = add("baseline", "experiment=baseline")
    sweep = Sweep(tmp_path / "sweep")
    for against, name in (
        ("best", "c"),
        ("loss=L2", "b"),
        ("loss=l2 alpha=.5", "a"),
        ("alpha=0.5,loss=l2,dim=24", "a"),
        ("experiment=gri_transductive", "leaky"),
        (sweep.settings[0].name, "a"),
        (tmp_path / "sweep" / "b", "b"),
    ):
        (found,) = compare(sweep, against)
        assert (found.reference.runs[0].path.name, len(found.gains)) == (name, 3)
    for against, cause in (
        ("loss=rsim", "fits no finished setting"),
        ("alfa=0.5", "did you mean alpha"),
        ("seed=1", "takes no seed"),
        ("l2", "is no folder"),
    ):
        with pytest.raises(InputError, match=cause):
            compare(sweep, against)
    report.main([f"runs={tmp_path / 'sweep'}", f"against={outside}", "figures=[]", "pages=none"])
    assert "Gain in P@1 over loss=none graph=none" in capsys.readouterr().out


def test_test_scores_never_choose_the_setting_to_test_against(add, tmp_path):
    add("a", "alpha=0.5", dev=None, test=0.1)
    add("b", "alpha=0.9", dev=None, test=0.9)
    with pytest.raises(InputError, match="no dev score to choose by"):
        compare(Sweep(tmp_path), "best")
