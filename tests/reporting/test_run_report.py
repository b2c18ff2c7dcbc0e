import os
import re
import shlex
import shutil
import subprocess
from base64 import b64encode
from hashlib import sha256
from html import unescape

import numpy as np
import pytest

import gri
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.reporting import figures, labels
from gri.reporting.rerun import rerun_command


@pytest.fixture(scope="module")
def run(map_run, tmp_path_factory):
    return map_run(tmp_path_factory.mktemp("runs") / "<i>uk & ta", "graph=inductive")


@pytest.fixture(scope="module")
def page(run, read_page):
    return read_page(run.path / "report.html")


def test_the_page_has_the_scores_of_metrics_json(run, page):
    test = run.metrics["test"]
    keys = "p1", "p5", "p10", "mrr", "p1_nn", "p1_csls", "p1_all"
    assert ["test", *(f"{100 * test[key]:.1f}" for key in keys), "30 of 31"] in page.rows
    assert "automatic" in page.text
    assert "†" not in page.text


def test_every_word_is_listed_with_its_verdict(run, page):
    verdicts = {row[0]: row[4] for row in page.rows if len(row) in (6, 7)}
    for each in run.outcomes["dev"] + run.outcomes["test"]:
        assert (verdicts[each.word] == "right") == (each.rank == 1)
    assert verdicts["absent"] == "not covered"


def test_words_and_folder_names_stay_text(page, odd_words):
    assert (page.count("script"), page.count("img")) == (1, 0)
    assert "Run <i>uk & ta" in page.text
    for word in odd_words:
        assert [word, word] in [row[:2] for row in page.rows]
    # The map has them too, as text that the browser shapes: a cell for each side, and a label.
    assert all(page.pieces.count(word) >= 4 for word in odd_words if len(word) < labels.LONGEST)


def test_the_page_needs_no_other_file_and_allows_only_its_own_script(run, page):
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    html = (run.path / "report.html").read_text("utf-8")
    script = re.search("<script>(.*)</script>", html, re.DOTALL)[1]
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = next(each["content"] for _, each in page.tags if "http-equiv" in each)
    assert "default-src 'none'" in policy
    assert f"script-src 'sha256-{digest}'" in policy


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_search_filters_the_words_in_a_browser(run, page, tmp_path):
    html = (run.path / "report.html").read_text("utf-8")
    typed = tmp_path / "typed.html"
    typed.write_text(html.replace('name="query"', 'name="query" value="ВІКН dev"'), "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", typed.as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
    dev = run.outcomes["dev"]
    joined = {row[0] for row in page.rows if "вікно" in row[-1]}  # by their neighbours in the graph
    expected = [
        o.word for o in dev if o.word in joined or "вікно" in (o.word, *dict(o.candidates[:3]))
    ]
    assert f"{len(expected)} of 51 words" in shown
    left = re.findall('<tr data-verdict="[^"]*"><td dir="auto">([^<]*)', shown)
    assert "вікно" in expected
    assert sorted(map(unescape, left)) == sorted(expected)


def test_a_run_that_saw_the_test_dictionary_says_so(map_run, read_page, tmp_path):
    page = read_page(map_run(tmp_path, "graph=transductive").path / "report.html")
    assert "This run saw the test dictionary" in page.text
    assert "test †" in [row[0] for row in page.rows]


def test_a_run_with_only_seeds_still_has_its_spaces(map_run, read_page, tmp_path):
    page = read_page(map_run(tmp_path, splits=["train"]).path / "report.html")
    assert "it has no scores" in page.text
    assert (page.count("svg"), page.count("script")) == (2, 0)


def test_a_trained_run_draws_what_it_logged(trained_run, read_page):
    run = gri.load(trained_run.path)
    panels = {axes.get_title(): axes for axes in figures.curves(run).axes}
    assert set(panels) == set(figures.CURVES.values())
    logged = run.history["dev/p1"].dropna()
    assert panels["Dev P@1"].lines[0].get_xydata().tolist() == list(map(list, logged.items()))
    assert read_page(run.path / "report.html").count("svg") == 5


def test_the_drawn_gaps_add_up_to_the_stored_measure(run):
    drawn = figures.spectra(run).axes[1].lines[0].get_ydata()[-1]
    assert drawn == pytest.approx(run.metrics["isometry"]["eigenvector_similarity"])


def test_the_map_marks_the_pairs_that_are_ranked_first(run):
    styles = [line.get_linestyle() for line in figures.pair_map(run).axes[0].lines]
    right = sum(each.rank == 1 for each in run.outcomes["dev"])
    assert 0 < right < 20
    assert (styles.count("-"), styles.count(":")) == (right, 20 - right)
    styles = [line.get_linestyle() for line in figures.pair_map(run, pairs=4).axes[0].lines]
    assert styles == ["-", "-", ":", ":"]


def test_a_neighbourhood_has_the_words_at_the_ends_of_its_edges(run):
    graph, words = run.graphs["training"], run.translator.space.source.vocabulary
    edges = graph.words[graph.edges].T.tolist()
    center = edges[0][0]
    drawn = figures.neighborhood(run, words[center]).axes[0].texts
    expected = {center, *(there for here, there in edges if here == center)}
    assert {text.get_text() for text in drawn} == {words[row] for row in expected}
    with pytest.raises(InputError, match="'nowhere' is not in the source vocabulary"):
        figures.neighborhood(run, "nowhere")


def test_labels_of_one_point_keep_apart_off_the_lines_and_on_the_page():
    rightwards = np.array([[[50, 50]], [[100, 50]]])
    centers = labels.place_labels(np.full((4, 2), 50.0), ["word"] * 4, np.full(2, 100), rightwards)
    assert not ((centers[:, 0] > 50) & (np.abs(centers[:, 1] - 50) < labels.LINE / 2)).any()
    gaps = np.abs(centers[:, None] - centers)[np.triu_indices(4, 1)]
    assert (gaps >= [4 * 5.4, labels.LINE]).any(axis=1).all()
    assert ((centers > 0) & (centers < 100)).all()


def test_a_long_word_is_cut_between_whole_letters():
    assert labels.shorten("கொ" * 30) == "கொ" * (labels.LONGEST - 1) + "…"


def test_the_rerun_command_names_files_as_they_were_typed(run):
    command = shlex.split(rerun_command(run.config))
    assert f"source={run.config['source']}" in command
    assert compose("map", command[2:]).data == run.config["data"]


def test_the_rerun_command_is_one_word_an_argument_in_a_shell():
    typed = ["data.train=it's $HOME; echo no.txt", "alpha=0.5"]
    command = rerun_command({"overrides": [*typed, "out=x", "hydra/launcher=slurm"]})
    echoed = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"], text=True)
    assert echoed.splitlines() == ["gri", "train", *typed]
