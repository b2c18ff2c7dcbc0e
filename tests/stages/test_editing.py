"""A run with seeds alone: its withheld scores, rounds of corrections, and its other direction."""

import csv
import json

import numpy as np
import pytest

import gri
from gri.cli import main
from gri.core.errors import InputError
from gri.data.dictionary import read_dictionary
from gri.data.sources.toy import toy
from gri.evaluation.scores import outcomes_of, summarize
from gri.formats.lexicon import read_lexicon
from gri.induction.reranking import Reranking
from gri.reporting.run_report import write_report
from gri.reporting.terminal import print_run
from tests.induction.making import reranking

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    files = [f"data.{key}={getattr(toy(), key)}" for key in ("source_text", "target_text", "train")]
    quick = "experiment=best", "dim=24", "epochs=2", "sample=1e-3", "threads=1", "checks=0"
    return gri.train("data=files", *files, *quick, f"out={tmp_path_factory.mktemp('seeds')}")


@pytest.fixture(scope="module")
def csls(run, tmp_path_factory):
    keys = "retrieval=csls", f"data.test={toy().test}", f"out={tmp_path_factory.mktemp('csls')}"
    return gri.map_vectors(f"run={run.path}", "threads=1", *keys)


def corrected(run, folder, rows, *keys):
    folder.mkdir(exist_ok=True)
    with (folder / "sheet.tsv").open("w", encoding="utf-8", newline="") as stream:
        header = "headword", "translation", "verdict", "correction"
        csv.writer(stream, "excel-tab").writerows([header, *rows])
    keys = f"corrections={folder / 'sheet.tsv'}", f"out={folder / 'run'}", *keys
    return gri.map_vectors(f"run={run.path}", "threads=1", *keys)


def listed(run, word, **how):
    return [translation for translation, _ in gri.load(run.path).translate(word, 99, **how)]


def test_withheld_seeds_foretell_the_score_on_new_words(run, capsys):
    withheld = reranking().withhold(read_dictionary(toy().train))[1]
    rarest = sorted(dict(withheld.pairs), key=run.trained.source.vocabulary.find)[125:]
    assert {each.word for each in run.outcomes["withheld"]} == set(rarest)
    assert all(each.candidates[0][1] < 1 for each in run.outcomes["withheld"])
    unseen = summarize(outcomes_of(run.translator, read_dictionary(toy().test)))
    assert run.metrics["withheld"]["p1"] == pytest.approx(unseen["p1"], abs=0.15)
    print_run(run)
    assert "that were withheld from training" in capsys.readouterr().out
    assert "scored on the rarer of the seeds" in (
        page := (run.path / "report.html").read_text("utf-8")
    )
    right = f"about {100 * run.metrics['withheld']['p1_all']:.0f} get a right first suggestion"
    assert page.index(right) < page.index("parallel_source=") < page.index("<nav>")


def test_verdicts_are_final_teach_and_are_listed(run, tmp_path, capsys):
    pairs = read_dictionary(toy().dev).pairs
    (refused, _), (added, _) = pairs[:2]
    first, seed = listed(run, refused)[0], read_dictionary(toy().train).pairs[0]
    rows = [(word, to, "yes", "") for word, to in pairs[2:]]
    rows += [(refused, first, "no", ""), (added.upper(), "", "", "Brand new"), (*seed, "no", "")]
    after = corrected(run, tmp_path, rows)

    assert first not in listed(after, refused)
    assert seed[1] not in listed(after, seed[0])
    assert after.translate(added, 1) == [("Brand new", 1.0)]
    learnt = after.translator.model.seeds
    assert {word for word, _ in pairs[2:]} <= set(np.array(learnt.words)[~learnt.is_induced])

    old, new = (read_lexicon(each.path / "lexicon.tsv") for each in (run, after))
    words = list(old)
    assert list(new) == words
    for word, asked in zip(words, gri.load(after.path).translator.rank(words, 1), strict=True):
        ((translation, score),) = asked  # no row is stale
        assert new[word][0] == (translation.lower(), pytest.approx(score, abs=1e-4))
    assert all(new[word][0] == (to, 1.0) for word, to in pairs[2:])
    with (after.path / "changes.tsv").open(encoding="utf-8") as stream:
        changes = {row["word"]: row for row in csv.DictReader(stream, delimiter="\t")}
    assert set(changes) == {word for word in words if old[word][0][0] != new[word][0][0]}
    assert (changes[refused]["before"], changes[refused]["cause"]) == (first, "verdict")
    print_run(after)
    assert "99 pairs are accepted, and 2 rejected" in capsys.readouterr().out


def test_the_same_sheet_twice_changes_nothing(run, tmp_path):
    rows = [(word, to, "yes", "") for word, to in read_dictionary(toy().dev).pairs[:30]]
    once = corrected(run, tmp_path / "1", rows)
    twice = corrected(once, tmp_path / "2", rows[::-1])
    before, first, second = (
        (each.path / "lexicon.tsv").read_bytes() for each in (run, once, twice)
    )
    assert before != first == second
    assert (twice.path / "changes.tsv").read_text().count("\n") == 1


def test_verdicts_last_through_later_rounds_and_mappings(csls, tmp_path):
    (one, _), (two, _) = read_dictionary(toy().dev).pairs[:2]
    wrong = listed(csls, one)[0]
    first = corrected(csls, tmp_path / "1", [(one, wrong, "no", "")])
    second = corrected(first, tmp_path / "2", [(two, "", "", "mine")])
    third = gri.map_vectors(f"run={second.path}", "mapping=procrustes", f"out={tmp_path / '3'}")
    assert wrong not in listed(third, one)
    assert listed(third, two)[0] == "mine"
    assert one in listed(csls, wrong, reverse=True)
    assert one not in listed(third, wrong, reverse=True)
    with pytest.raises(InputError, match="earlier_corrections"):  # the same sheet, on another run
        corrected(csls, tmp_path / "2", [(two, "", "", "mine")])


def test_a_verdict_on_a_test_word_holds_but_moves_no_score(csls, tmp_path, caplog):
    pairs = read_dictionary(toy().test).pairs
    after = corrected(csls, tmp_path, [(word, "", "", to) for word, to in pairs])
    assert "100 judged words are in dev or test" in caplog.text
    assert after.metrics["test"] == csls.metrics["test"]
    assert (after.path / "source.vec").read_bytes() == (csls.path / "source.vec").read_bytes()
    assert all(after.translate(word, 1)[0][0] == to for word, to in pairs)
    with pytest.raises(SystemExit, match="all 100 of these words, or has verdicts on them"):
        main(["evaluate", f"run={after.path}", f"dictionary={toy().test}"])


def test_a_bad_sheet_is_refused_before_anything_is_written(csls, tmp_path):
    with pytest.raises(InputError, match="write yes or no"):
        corrected(csls, tmp_path, [("a", "b", "maybe", "")])
    assert not (tmp_path / "run").exists()


def test_the_reverse_has_probabilities_of_its_own_and_is_kept_in_the_run(
    run, capsys, monkeypatch, tmp_path
):
    main(["evaluate", f"run={run.path}", f"dictionary={toy().test}", "reverse=true", "format=json"])
    scores = json.loads(capsys.readouterr().out)
    forward = summarize(outcomes_of(run.translator, read_dictionary(toy().test)))
    assert scores["p1"] >= 0.8 * forward["p1"]
    assert scores["calibration_error"] < 0.2
    monkeypatch.setattr(Reranking, "fit", None)
    monkeypatch.setenv("GRI_CACHE", str(tmp_path))
    word, translation = read_dictionary(toy().train).pairs[0]
    assert gri.load(run.path).translate(translation, 1, reverse=True) == [(word, 1.0)]


def test_the_reverse_of_csls_is_its_formula(csls):
    space = csls.translator.space
    cosines = space.target.array @ space.source.matrix.numpy().T
    hubness = np.sort(cosines, axis=0)[-10:].mean(axis=0)
    best = (2 * cosines - hubness).argmax(axis=1)
    ranked = csls.reverse_translator.rank(space.target.vocabulary.words, 1)
    assert [each[0][0] for each in ranked] == [space.source.vocabulary[row] for row in best]


def test_phrases_are_kept_among_the_seeds_and_scored(run, tmp_path):
    (one, first), (two, second) = read_dictionary(toy().test).pairs[:2]
    seeds = toy().train.read_text("utf-8") + f"{two} {one}\tan idiom\nслово\ttwo words\n"
    (tmp_path / "seeds.tsv").write_text(seeds, "utf-8")
    (tmp_path / "phrases.tsv").write_text(f"{one} {two}\t{first} {second}\n", "utf-8")
    files = f"data.train={tmp_path / 'seeds.tsv'}", f"data.test={tmp_path / 'phrases.tsv'}"
    keys = "retrieval.rounds=0", "lexicon_words=5", f"out={tmp_path / 'run'}"
    again = gri.map_vectors(f"run={run.path}", "threads=1", *files, *keys)
    assert again.translate(f"{two} {one}", 1) == [("an idiom", 1.0)]
    assert again.translate("слово", 1) == [("two words", 1.0)]
    assert (again.metrics["test"]["covered"], again.metrics["test"]["total"]) == (1, 1)
    write_report(again)
    assert f"{one} {two}" in (again.path / "report.html").read_text("utf-8")
