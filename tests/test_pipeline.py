import json
import os
import random
import shutil
import subprocess
import sys

import pytest
import yaml
from gensim.models import KeyedVectors

import gri
from gri.commands.system.arguments import choices
from gri.core.errors import InputError
from gri.data.sources.toy import toy
from gri.formats.lexicon import read_lexicon
from tests.runs.processes import changed, vectors_of

QUICK = "threads=1", "dim=24", "epochs=1", "checks=1"
RESULTS = "source.vec", "target.vec", "lexicon.tsv"


def own_files(**replaced):
    names = "source_text", "target_text", "train", "dev", "test"
    files = {name: getattr(toy(), name) for name in names} | replaced
    return ["data=files", *(f"data.{key}={path}" for key, path in files.items() if path), *QUICK]


def results(run):
    return [(run.path / name).read_bytes() for name in RESULTS]


def rewritten(path, folder, change):
    words, answers = zip(*map(str.split, path.read_text("utf-8").splitlines()), strict=True)
    folder.mkdir(exist_ok=True)
    (folder / path.name).write_text(
        "".join(map("{} {}\n".format, *change(words, answers))), "utf-8"
    )
    return folder / path.name


def scrambled(words, answers):
    return words, random.Random(0).sample(answers, len(answers))


def replaced(words, answers):
    """Half of the words go, and pairs come that no corpus has."""
    return [*words[::2], "щука", "ґава"], [*answers[::2], "pike", answers[1]]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "мій запуск (1), it's"
    return gri.train("data=toy", "experiment=baseline", "threads=1", f"out={out}")


def test_the_toy_task_is_learnt(run):
    assert run.path.name == "мій запуск (1), it's"
    assert run.metrics["test"]["p1"] > 0.5
    assert run.metrics["test"]["p5"] > 0.9


def test_the_folder_holds_what_the_manual_lists(run):
    assert {*RESULTS, "report.html", "last.ckpt"} <= {path.name for path in run.path.iterdir()}
    metrics = json.loads((run.path / "metrics.json").read_text())
    scores = {"p1", "p5", "p10", "mrr", "p1_nn", "p1_csls", "p1_all", "covered", "total"}
    assert scores <= set(metrics["dev"]) & set(metrics["test"])
    assert (metrics["saw_test_dictionary"], metrics["resumed_from_step"]) == (False, 0)
    assert {"pearson", "eigenvector_similarity"} <= set(metrics["isometry"])
    assert "train_source" in metrics["seconds"]
    config = yaml.safe_load((run.path / "config.yaml").read_text("utf-8"))
    assert config["dim"] == 24
    assert {"source_text", "test"} <= set(config["checksums"])
    assert run.history["dev/p1"].count() == 5


def test_gensim_finds_the_same_nearest_neighbors_in_our_files(run):
    source, target = (KeyedVectors.load_word2vec_format(run.path / name) for name in RESULTS[:2])
    words = run.outcomes["test"]
    right = [target.similar_by_vector(source[each.word], 1)[0][0] in each.gold for each in words]
    assert sum(right) / len(right) == run.metrics["test"]["p1_nn"]


def test_the_lexicon_the_scores_and_translate_agree(run):
    lexicon, opened = read_lexicon(run.path / "lexicon.tsv"), gri.load(run.path)
    words = run.outcomes["test"]
    assert len(lexicon) == 450
    assert sum(lexicon[w.word][0][0] in w.gold for w in words) / 100 == run.metrics["test"]["p1"]
    assert all(opened.translate(w.word, k=1)[0][0] == lexicon[w.word][0][0] for w in words)


def test_translate_echoes_words_and_warns_of_unknown_ones(run):
    word = run.outcomes["dev"][0].word.upper()
    done = subprocess.run(
        [sys.executable, "-m", "gri", "translate", f"run={run.path}", "k=2"],
        input=f"\ufeff{word}\r\n\nzzz\n",
        capture_output=True,
        encoding="utf-8",
        check=True,
        env=os.environ | {"LC_ALL": "C"},
    )
    rows = [line.split("\t")[:3] for line in done.stdout.splitlines()]
    expected = enumerate(run.translate(word, k=2), 1)
    assert rows == [[word, str(rank), target] for rank, (target, _) in expected]
    assert "zzz" in done.stderr


@pytest.mark.parametrize(
    "setting",
    [
        "experiment=baseline",
        "experiment=isovec",
        "experiment=gri",
        "experiment=best +retrieval.ranker.steps=10",
        "experiment=gri_paper",
        "experiment=gri_transductive",
    ],
)
def test_dev_and_test_change_nothing_unless_the_graph_is_transductive(no_report, tmp_path, setting):
    def train(name, **files):
        return gri.train(*own_files(**files), *setting.split(), f"out={tmp_path / name}")

    def changed(change):
        parts = {"dev": toy().dev, "test": toy().test}
        return {name: rewritten(path, tmp_path / "pairs", change) for name, path in parts.items()}

    true, wrong = train("true"), train("wrong", **changed(scrambled))
    others = wrong, train("other", **changed(replaced)), train("none", dev=None, test=None)
    leaks = "transductive" in setting
    assert true.metrics["saw_test_dictionary"] is leaks
    assert [results(true) != results(other) for other in others] == [leaks] * 3
    assert true.metrics["test"]["p5"] > wrong.metrics["test"]["p5"] or leaks


def test_a_run_on_one_thread_repeats_from_an_empty_cache(run, tmp_path, monkeypatch):
    monkeypatch.setenv("GRI_CACHE", str(tmp_path / "cache"))
    same, other = (
        gri.train(
            "data=toy", "experiment=baseline", "threads=1", f"seed={seed}", f"out={tmp_path}/{seed}"
        )
        for seed in (1, 2)
    )
    assert results(same) == results(run) != results(other)


@pytest.mark.parametrize("engine", ["fused", "exact"])
@pytest.mark.parametrize("loss", sorted(set(choices("loss")) - {"none"}))
def test_every_loss_moves_the_vectors_with_every_engine(
    no_report, monkeypatch, tmp_path, engine, loss
):
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", 20)
    text = tmp_path / "short.txt"
    text.write_text("\n".join(toy().source_text.read_text("utf-8").splitlines()[:150]), "utf-8")
    files = own_files(source_text=text, dev=None, test=None)
    shared = changed(files, "min_count=3", f"engine={engine}", f"loss={loss}", "checks=0")
    if engine == "fused":  # its Adam would train the convolution at full rate whatever alpha is
        shared += ("engine.graph_lr=0",)
    runs = [
        gri.train(*shared, f"alpha={alpha}", f"out={tmp_path}/{alpha}") for alpha in (0.1, 1 - 1e-9)
    ]
    weighed, ignored = (each.history["loss/isomorphism"].dropna().iloc[-3:].mean() for each in runs)
    assert weighed < ignored


def test_a_transductive_run_says_so_beside_its_scores(tmp_path, capsys):
    from gri.cli import main

    main(["train", *own_files(), "experiment=gri_transductive", f"out={tmp_path}"])
    rows = [line for line in capsys.readouterr().out.splitlines() if "of 100" in line]
    assert len(rows) == 2
    assert all("saw the test dictionary" in row for row in rows)


def test_ready_made_target_vectors_and_no_dev_or_test(run, tmp_path):
    files = {
        "target_text": None,
        "target_vectors": run.path / "target.vec",
        "dev": None,
        "test": None,
    }
    made = gri.train(*changed(own_files(**files), "epochs=3"), f"out={tmp_path}")
    assert "test" not in made.metrics
    words = run.outcomes["test"]
    assert sum(each.gold[0] in dict(made.translate(each.word)) for each in words) > 80


@pytest.mark.parametrize("experiment", ["baseline", "gri", "best"])
def test_map_gives_the_same_kind_of_run(run, tmp_path, experiment):
    vectors = vectors_of(run.path, tmp_path / "given")
    pairs = f"data.train={toy().train}", f"data.test={toy().test}"
    keys = f"experiment={experiment}", "threads=1", f"out={tmp_path}"
    mapped = gri.map_vectors(*vectors, *pairs, *keys)
    assert mapped.metrics["test"]["p5"] > 0.9
    assert (tmp_path / "report.html").exists()
    assert len(mapped.translate(run.outcomes["test"][0].word, k=3)) == 3


def test_map_needs_no_dictionary_where_the_mapping_needs_none(run, tmp_path):
    vectors = [
        f"{side}={shutil.copy(run.path / 'source.vec', tmp_path / 'a.vec')}"
        for side in ("source", "target")
    ]
    mapped = gri.map_vectors(*vectors, "mapping=identical", "mapping.patience=1", f"out={tmp_path}")
    word = run.outcomes["test"][0].word
    assert mapped.translate(word, k=1)[0][0] == word


@pytest.mark.parametrize(
    "setting, message",
    [
        ("data.test=absent.txt", "absent.txt: no such file"),
        ("min_count=100000", "no word reaches min_count=100000"),
        ("alpha=7", "alpha=7: must be less than or equal to 1"),
        ("engine.lr=fast", "engine.lr=fast: must be a valid number"),
        ("graph.output=raw", "graph.output=raw: must be 'plain', 'smoothed' or 'convolved'"),
        ("graph.vectors=absent.vec", "absent.vec: no such file"),
        ("loss.init=perhaps", "loss.init=perhaps: must be a valid boolean"),
        ("mapping.dim=0", "mapping.dim=0"),
        ("subwords=[6,4]", "shortest n-gram"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, setting, message):
    with pytest.raises(InputError) as error:
        gri.train(*changed(own_files(), setting), f"out={tmp_path / 'run'}")
    assert message in str(error.value)
    assert not (tmp_path / "run").exists()


def test_a_run_of_a_newer_format_is_refused(run, tmp_path):
    copy = shutil.copytree(run.path, tmp_path / "run")
    (copy / "metrics.json").write_text(json.dumps(run.metrics | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade gri-lexicon"):
        gri.load(copy)
