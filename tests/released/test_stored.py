"""What users stored with a release opens whole, and gives the answers that it gave then."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

import gri
from gri.cli import main


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["gri", "best"])
def test_a_run_gives_its_old_translations(name, answers):
    run = gri.load(name)
    for word, expected in answers["translations"][name].items():
        found = run.translate(word, k=3)
        assert [each for each, _ in found] == [each for each, _ in expected], word
        assert [score for _, score in found] == pytest.approx([s for _, s in expected], abs=1e-4)


@pytest.mark.parametrize("name", ["gri", "best"])
def test_every_part_of_a_run_opens(name, released):
    run = gri.load(name)
    assert run.calibrated == (name == "best")
    assert run.config["choices"]["experiment"] == name
    right = [outcome.rank == 1 for outcome in run.outcomes["test"]]
    assert sum(right) / len(right) == run.metrics["test"]["p1"]
    assert "loss/skipgram" in run.history
    assert run.seeds.shape == (250, 2)
    assert [side.shape for side in run.seed_vectors] == [(250, 8), (250, 8)]
    assert set(run.graphs) == ({"training", "output"} if name == "gri" else set())
    for side in (run.translator.space.source, run.translator.space.target):
        assert len(side.vocabulary.words) == 450
        assert side.matrix.norm(dim=1).tolist() == pytest.approx([1] * 450, abs=1e-5)


@pytest.mark.parametrize("name", ["gri", "best"])
def test_the_same_command_leaves_a_finished_run_as_it_is(name, answers):
    before = contents(name)
    run = gri.train(*answers["commands"][name], f"out={name}")
    assert run.metrics == json.loads(before[Path(name, "metrics.json")])
    assert before.items() <= contents(name).items()


def test_an_unfinished_run_resumes_to_its_old_result(answers):
    run, expected = (
        gri.train(*answers["commands"]["unfinished"], "out=unfinished"),
        answers["resumed"],
    )
    assert run.metrics["resumed_from_step"] == expected["from_step"] > 0
    # Another processor rounds differently in training.
    for word, candidates in expected["translations"].items():
        assert run.translate(word, k=1)[0][1] == pytest.approx(candidates[0][1], abs=0.01)
    assert run.metrics["test"]["p1"] == pytest.approx(expected["test"]["p1"], abs=0.021)


def test_old_runs_are_reported(released, capsys):
    main(["report", "runs=.", "out=page.html"])
    assert "best" in capsys.readouterr().out
    assert (released / "page.html").is_file()


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("monolingual", "topics=study/demo/topics.tsv"),
        (
            "translated",
            "topics=study/demo/source_topics.tsv lexicon=study/demo/lexicon.tsv feedback=true",
        ),
    ],
)
def test_an_index_gives_its_old_ranking(name, keys, released):
    main(["clir", "search", "index=study/index.npz", "out=new.run", *keys.split()])
    found, expected = (
        pd.read_csv(path, sep=" ", header=None) for path in ("new.run", f"study/{name}.run")
    )
    top = found[found[3] <= 10].reset_index(drop=True)
    pd.testing.assert_frame_equal(top, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "keys"),
    [("predicted", "topics=study/demo/source_topics.tsv"), ("predicted_from_x", "x=0.75 v=0.3")],
)
def test_models_give_their_old_predictions(name, keys, released, capsys):
    main(["clir", "predict", "model=study/models.json", *keys.split()])
    found = pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t")
    expected = pd.read_csv(f"study/{name}.tsv", sep="\t")
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=2e-4)
