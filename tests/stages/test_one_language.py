import numpy as np
import pytest
from gensim.models import KeyedVectors

import gri
from gri.cli import main
from gri.core.errors import InputError
from gri.data.embeddings import Embeddings
from gri.skipgram.checkpoints import Checkpoints


@pytest.fixture
def keys(task):
    text = next(key for key in task if key.startswith("data.source_text=")).partition("=")[2]
    return f"text={text}", "threads=1", "dim=16", "epochs=2", "min_count=3"


@pytest.mark.parametrize("subwords", ["subwords=null", "subwords=[3,4]"])
def test_the_vectors_are_those_of_a_baseline_run(no_report, task, keys, tmp_path, subwords):
    path = gri.embed(*keys, subwords, f"out={tmp_path / 'uk.vec'}")
    run = gri.train(*task, subwords, f"out={tmp_path / 'run'}")
    expected = Embeddings.open(run.path / "embeddings/source").vectors
    written = KeyedVectors.load_word2vec_format(path)
    assert written.index_to_key == expected.vocabulary.words
    np.testing.assert_allclose(written.vectors, expected.array, atol=1e-4)
    assert {each.name for each in tmp_path.iterdir()} == {"uk.vec", "uk.vec.yaml", "run"}


def test_the_same_command_resumes_and_another_overwrites_nothing(keys, tmp_path, monkeypatch):
    unbroken, out = gri.embed(*keys, f"out={tmp_path / 'a.vec'}"), f"out={tmp_path / 'b.vec'}"
    save = Checkpoints._save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "_save", save_and_stop)
        gri.embed(*keys, out)
    with pytest.raises(InputError, match="from another run, with seed=1, not 2"):
        gri.embed(*keys, "seed=2", out)
    assert gri.embed(*keys, out).read_bytes() == unbroken.read_bytes()
    assert gri.embed(*keys, out).read_bytes() == unbroken.read_bytes()
    with pytest.raises(InputError, match="was made with window=5, not 2"):
        gri.embed(*keys, "window=2", out)


def test_a_file_that_gri_did_not_write_is_kept(keys, tmp_path):
    (tmp_path / "mine.vec").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        gri.embed(*keys, f"out={tmp_path / 'mine.vec'}")
    assert (tmp_path / "mine.vec").read_text() == "mine"


def test_a_sweep_writes_a_file_for_each_job(keys, tmp_path):
    main(["embed", "-m", *keys, "window=1,2", f"out={tmp_path}"])
    one, two = ((tmp_path / f"window={size}.vec").read_bytes() for size in (1, 2))
    assert one != two
