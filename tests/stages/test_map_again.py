"""`gri map run=` equals a whole run with the same keys, or says why it cannot."""

import shutil

import numpy as np
import pytest
from gensim.models import KeyedVectors

import gri
from gri.cli import main
from gri.core.errors import InputError
from gri.data.dictionary import read_splits
from gri.data.embeddings import Embeddings
from gri.data.sources.toy import toy
from gri.runs.trained import Trained
from tests.induction.making import reranking
from tests.runs.processes import changed, results, small_task

pytestmark = pytest.mark.usefixtures("no_report")

GRI = "loss=anchor", "graph=inductive", "seed=3", "thr=0.4", "lexicon_k=2", "mapping.dim=12"


@pytest.fixture(scope="module")
def parent(task, tmp_path_factory):
    return gri.train(*task, *GRI, f"out={tmp_path_factory.mktemp('parent')}").path


def map_again(run, out, *keys):
    return gri.map_vectors(f"run={run}", "threads=1", *keys, f"out={out}")


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "mapping=procrustes retrieval=nn",
        "mapping=semi_supervised mapping.patience=1",
        "graph.output=convolved graph.stems=false hold_target=true",
    ],
)
def test_it_equals_a_whole_run(task, parent, tmp_path, keys):
    trained = GRI[:-1] if "mapping=" in keys else GRI
    whole = gri.train(*task, *trained, *keys.split(), f"out={tmp_path / 'whole'}")
    again = map_again(parent, tmp_path / "again", *keys.split())
    assert results(again.path) == results(whole.path)
    assert (again.metrics["test"], again.metrics["isometry"]) == (
        whole.metrics["test"],
        whole.metrics["isometry"],
    )
    assert "train_source" not in again.metrics["seconds"]


def test_subwords_and_the_reranker_come_along_and_no_input_is_needed(tmp_path):
    (texts := tmp_path / "texts").mkdir()
    keys = changed(small_task(texts), "experiment=best", "retrieval.rounds=0")
    first = gri.train(*keys, f"out={tmp_path / 'first'}")
    unseen = first.outcomes["dev"][0].word + "ами"
    expected = results(first.path), first.translate(unseen)
    shutil.rmtree(texts)
    (first.path / "last.ckpt").unlink()
    again = map_again(first.path, tmp_path / "again")
    shutil.rmtree(first.path)
    assert (results(again.path), gri.load(again.path).translate(unseen)) == expected
    assert expected[1]


def test_a_run_that_was_mapped_again_can_be_mapped_back(parent, tmp_path):
    other = map_again(parent, tmp_path / "other", "mapping=procrustes")
    back = map_again(other.path, tmp_path / "back", "mapping=vecmap", "mapping.dim=12")
    assert results(back.path) == results(parent) != results(other.path)
    vectors = "embeddings/source/vectors.npy"
    assert (back.path / vectors).samefile(parent / vectors)


def test_a_sweep_maps_a_run_in_each_way_once(parent, tmp_path, capsys):
    command = ["map", "-m", f"run={parent}", "mapping.dim=8,12", "threads=1", f"out={tmp_path}"]
    main(command)
    assert results(tmp_path / "mapping.dim=12") == results(parent)
    assert "done before" not in capsys.readouterr().out
    main(command)
    assert capsys.readouterr().out.count("done before") == 2


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("thr=0.6", "was trained with graph.thr=0.4, not 0.6"),
        ("graph=none", "graph.output=plain"),
        ("graph=transductive", "train again"),
        ("seed=1", "mapping.seed"),
        ("max_words=100", "train again"),
        ("data.source_lang=tr", "cannot change"),
        ("source=uk.vec", "either run=, or source="),
        ("alpha=0.5", "alpha"),
    ],
)
def test_what_shaped_the_vectors_cannot_change(parent, tmp_path, key, message):
    with pytest.raises(InputError, match=message):
        map_again(parent, tmp_path / "again", key)
    assert not (tmp_path / "again").exists()


def test_a_run_is_not_mapped_over_itself_or_over_one_from_other_vectors(task, parent, tmp_path):
    with pytest.raises(InputError, match="another folder"):
        map_again(parent, parent, "mapping=procrustes")
    copy = shutil.copytree(parent, tmp_path / "copy")
    map_again(copy, tmp_path / "again")
    vectors = copy / "embeddings/source/vectors.npy"
    changed = 2 * np.load(vectors)
    vectors.unlink()
    np.save(vectors, changed)
    with pytest.raises(InputError, match="other vectors"):
        map_again(copy, tmp_path / "again")


def test_a_new_test_set_loses_the_words_that_the_loss_was_given(parent, tmp_path, caplog):
    seeds, test = (path.read_text("utf-8").splitlines() for path in (toy().train, toy().test))
    (tmp_path / "test.txt").write_text("\n".join([*seeds[:10], *test[:30]]), "utf-8")
    again = map_again(parent, tmp_path / "again", f"data.test={tmp_path / 'test.txt'}")
    assert again.metrics["test"]["total"] == 30
    assert "10 test words were trained on" in caplog.text


def test_a_reranker_is_never_fitted_on_seeds_that_training_saw(task, parent, tmp_path):
    trained = Trained.open(parent / "embeddings")
    kept_for_the_graph = set(trained.splits.train.pairs) - set(trained.taught.pairs)
    assert set(trained.withhold(reranking())[1].pairs) == kept_for_the_graph

    parent = gri.train(*task, *GRI, "graph.withheld_words=0", f"out={tmp_path / 'all'}").path
    keys = "retrieval=rerank", "retrieval.rounds=0", "+retrieval.ranker.steps=2"
    shipped = map_again(parent, tmp_path / "shipped", *keys)
    assert shipped.calibrated and "withheld" not in shipped.metrics

    seeds, new = (getattr(toy(), name).read_text("utf-8") for name in ("train", "test"))
    (tmp_path / "more").write_text(new + seeds, "utf-8")
    (tmp_path / "test").write_text("".join(new.splitlines(True)[:5]), "utf-8")
    given = read_splits(train=tmp_path / "more", test=tmp_path / "test")
    trained = Trained.open(parent / "embeddings").with_dictionaries(given)
    kept, withheld = trained.withhold(reranking())
    assert len(withheld.pairs) == 95  # all that training has not seen
    assert {word for word, _ in withheld.pairs} <= set(new.split())
    assert sorted(kept.pairs + withheld.pairs) == sorted(trained.splits.train.pairs)


def test_a_runs_vec_files_are_not_mapped_again(parent, tmp_path):
    sides = (f"{side}={parent / side}.vec" for side in ("source", "target"))
    with pytest.raises(InputError, match=f"already mapped; `gri map run={parent}`"):
        gri.map_vectors(*sides, f"data.train={toy().train}", f"out={tmp_path}")


def test_a_held_target_is_the_same_for_every_source(task, parent, tmp_path):
    held = map_again(parent, tmp_path / "held", "hold_target=true")
    other = gri.train(*task, "hold_target=true", "mapping=rcsls", f"out={tmp_path / 'other'}")
    assert results(held.path)["target.vec"] == results(other.path)["target.vec"]
    target = Embeddings.open(parent / "embeddings/target").vectors.array
    unit = target / np.linalg.norm(target, axis=1, keepdims=True)
    centred = unit - unit.mean(axis=0)
    written = KeyedVectors.load_word2vec_format(held.path / "target.vec").vectors
    np.testing.assert_allclose(
        written, centred / np.linalg.norm(centred, axis=1, keepdims=True), atol=1e-4
    )


def test_a_run_stores_counts_and_contexts(parent):
    source = Embeddings.open(parent / "embeddings/source")
    words = toy().source_text.read_text("utf-8").lower().replace(".", "").split()[:6000]
    assert source.counts.tolist() == [words.count(word) for word in source.vocabulary]
    assert source.contexts.shape == source.vectors.array.shape


def test_a_model_with_subwords_shares_its_source_with_the_embeddings(tmp_path):
    keys = "data=toy", "experiment=baseline", "threads=1", "subwords=[3,4]", f"out={tmp_path}"
    run = gri.train(*keys)
    space, source = tmp_path / "model/space", tmp_path / "embeddings/source"
    assert (space / "source/vectors.npy").samefile(source / "vectors.npy")
    assert (space / "subwords/vectors.npy").samefile(source / "subwords/vectors.npy")
    written, before = KeyedVectors.load_word2vec_format(tmp_path / "source.vec"), results(tmp_path)
    rows = np.array([[3, 0], [7, 7]])
    np.testing.assert_allclose(
        run.translator.space.source.at(rows), written.vectors[rows], atol=1e-5
    )
    shutil.rmtree(tmp_path / "embeddings")
    for name in ("lexicon.tsv", "source.vec"):
        (tmp_path / name).unlink()
    assert results(gri.train(*keys).path) == before


def test_a_convolved_source_is_stored_as_it_was_mapped(task, tmp_path):
    run = gri.train(*task, "subwords=[3,4]", "graph=inductive", f"out={tmp_path}")
    written = KeyedVectors.load_word2vec_format(tmp_path / "source.vec").vectors
    np.testing.assert_allclose(run.translator.space.source.array, written, atol=1e-5)
