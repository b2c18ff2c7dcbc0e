"""What users stored with a release opens whole, and gives the answers that it gave then."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import gri
from gri.cli import main
from gri.core.errors import InputError
from gri.formats.lexicon import read_lexicon

pytestmark = pytest.mark.usefixtures("no_report")
every_release = pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["gri", "best"])
@every_release
def test_a_run_gives_its_old_translations(name, answers):
    run, listed = gri.load(name), read_lexicon(Path(name, "lexicon.tsv"))
    for word, expected in answers["translations"][name].items():
        if run.calibrated and word.lower() not in listed:
            continue  # a refitted ranker answers for it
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


@every_release
def test_an_unfinished_run_resumes_to_its_old_result(answers):
    run, expected = (
        gri.train(*answers["commands"]["unfinished"], "out=unfinished"),
        answers["resumed"],
    )
    assert run.metrics["resumed_from_step"] == expected["from_step"] > 0
    # The kernel and the graph are today's, so two candidates that were nearly level may swap.
    for word, ((first, score), *_) in expected["translations"].items():
        found = dict(run.translate(word, k=2))
        assert found[first] == pytest.approx(score, abs=0.05)
        assert found[first] > max(found.values()) - 0.02
    assert run.metrics["test"]["p1"] == pytest.approx(expected["test"]["p1"], abs=0.021)


@every_release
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
@every_release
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
@every_release
def test_models_give_their_old_predictions(name, keys, released, capsys):
    main(["clir", "predict", "model=study/models.json", *keys.split()])
    found = pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t")
    expected = pd.read_csv(f"study/{name}.tsv", sep="\t")
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=2e-4)


def test_an_old_checkpoint_is_accepted_only_beside_its_own_config(answers):
    Path("alone").mkdir()
    shutil.copy("unfinished/last.ckpt", "alone")
    with pytest.raises(InputError, match=r"config\.yaml is not beside it"):
        gri.train(*answers["commands"]["unfinished"], "out=alone")


def test_an_old_run_that_is_stopped_again_still_resumes(answers, monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    command = *answers["commands"]["unfinished"], "out=unfinished"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("gri.stages.embedding.fit", stop)
        gri.train(*command)
    own = Path("unfinished/last.ckpt").read_bytes()
    shutil.copy("gri/last.ckpt", "unfinished")
    with pytest.raises(InputError, match="may be from another run"):
        gri.train(*command)
    Path("unfinished/last.ckpt").write_bytes(own)
    assert gri.train(*command).metrics["resumed_from_step"] == answers["resumed"]["from_step"]


def test_an_old_run_resumes_under_its_own_settings_when_a_preset_has_changed(answers):
    config = Path("unfinished/config.yaml")
    config.write_text(config.read_text().replace("alpha: 0.7", "alpha: 0.6"))
    command = *answers["commands"]["unfinished"], "out=unfinished"
    with pytest.raises(InputError, match=r"an unfinished run with alpha=0\.6, not 0\.7\. Choose"):
        gri.train(*command, "alpha=0.7")
    run = gri.train(*command, "lexicon_words=5")
    assert (run.config["alpha"], run.config["normalization"]) == (0.6, 1)
    assert run.metrics["resumed_from_step"] > 0
    assert gri.train(*command, "lexicon_words=5").metrics == run.metrics


@pytest.mark.parametrize("lost", ["lexicon.tsv", "model"])
def test_an_old_run_that_has_lost_files_is_made_whole(lost, answers):
    """A lost model is fitted by today's method."""
    before = pd.read_csv("gri/lexicon.tsv", sep="\t")
    shutil.move(f"gri/{lost}", "lost")
    gri.train(*answers["commands"]["gri"], "out=gri")
    after = pd.read_csv("gri/lexicon.tsv", sep="\t")
    assert (after["target"] == before["target"]).mean() > (0.9 if lost == "model" else 0.999)
    assert Path("gri/model").is_dir()


@pytest.mark.parametrize("name", ["gri", "best"])
def test_an_old_run_is_mapped_again_from_its_checkpoint(name, released, caplog):
    old, again = gri.load(name), gri.map_vectors(f"run={name}", "threads=1", "out=again")
    if name == "best":
        sides = zip(old.seed_vectors, again.seed_vectors, strict=True)
        source, target = ((before * now).sum(dim=1) for before, now in sides)
        assert source.min() > 0.99999
        assert target.mean() > 0.9995  # it was not stored, and today's kernel trains it again
    else:  # its isometry is taken over today's graph of forms
        assert again.metrics["test"]["p1"] == pytest.approx(old.metrics["test"]["p1"], abs=0.021)
    assert again.calibrated == old.calibrated
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_an_old_run_with_no_checkpoint_is_told_why_not(released):
    Path("gri/last.ckpt").unlink()
    with pytest.raises(InputError, match=r"of format 1, which needs its last\.ckpt"):
        gri.map_vectors("run=gri", "out=again")


@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_corrected_run_gives_its_old_answers_and_its_command_changes_nothing(answers):
    run, before = gri.load("corrected"), contents("gri")
    for word, expected in answers["translations"]["corrected"].items():
        assert run.translate(word, k=3) == [pytest.approx(tuple(e), abs=1e-4) for e in expected]
    assert len(run.verdicts.accepted) == 20
    assert len(dict(run.known_pairs)) == 270  # the seeds, and the judged words
    assert run.languages == ("uk", "en")
    gri.train(*answers["commands"]["gri"], "out=gri")
    assert before.items() <= contents("gri").items()


@pytest.mark.parametrize("release", ["0.2.0"])
def test_mapping_an_old_run_again_gives_back_the_words_that_it_set_aside(released):
    old, again = gri.load("corrected"), gri.map_vectors("run=corrected", "threads=1", "out=again")
    pairs = dict(map(str.split, Path("pairs.txt").read_text("utf-8").splitlines()))
    pairs |= dict(old.verdicts.accepted)
    assert again.translator.rank(list(pairs), 1) == [[(to, 1.0)] for to in pairs.values()]
    assert again.verdicts == old.verdicts
    assert 0.7 < again.metrics["test"]["p1"] < 1  # it is scored before it learns them


@every_release
def test_an_upgraded_run_keeps_every_listed_answer_and_its_own_files(released):
    before, listed = contents("best"), read_lexicon(Path("best/lexicon.tsv"))
    run = gri.load("best")
    for word, found in zip(listed, run.translator.rank(list(listed), 3), strict=True):
        assert found == [pytest.approx(each, abs=1e-4) for each in listed[word][:3]]
    added = contents("best").items() - before.items()
    assert before.items() <= contents("best").items()
    assert {path.parts[1] for path, _ in added} <= {"upgraded", "upgraded.lock"}


@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_word_that_an_old_run_did_not_list_is_ranked_by_a_refitted_ranker(released, monkeypatch):
    word = gri.load("best").outcomes["dev"][0].word + "ами"
    found = gri.load("best").translate(word)
    assert found and all(0 <= score < 1 for _, score in found)
    monkeypatch.setattr("gri.induction.reranking.Reranking.fit", None)
    assert gri.load("best").translate(word) == found


@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_run_that_cannot_be_written_to_is_upgraded_in_the_cache(answers, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode, **_: "best" not in Path(path).parts)
    before = contents("best")
    word, expected = next(iter(answers["translations"]["best"].items()))
    assert gri.load("best").translate(word, k=1)[0][0] == expected[0][0]
    assert contents("best") == before
