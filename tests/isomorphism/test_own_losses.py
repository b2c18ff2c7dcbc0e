from functools import partial

import pytest
import torch
from pytorch_lightning import Callback

from gri.core.errors import InputError
from gri.data.corpus import load_corpus
from gri.data.sources.toy import toy
from gri.data.vectors import Vectors
from gri.isomorphism.losses import Reference
from gri.skipgram.exact import ExactEngine
from gri.skipgram.fused import FusedEngine
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.training import fit
from tests.isomorphism.own_losses import Cosine, Learnt

ENGINES = pytest.mark.parametrize("engine", [FusedEngine, ExactEngine])
STEPS = 10


class StopInSecondEpoch(Callback):
    def on_train_batch_start(self, trainer, module, slab, index):
        if slab.step == STEPS // 2 + 1:
            raise KeyboardInterrupt


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", STEPS)
    text = tmp_path / "short.txt"
    text.write_text("\n".join(toy().source_text.read_text("utf-8").splitlines()[:200]), "utf-8")
    corpus = load_corpus(text, min_count=3)

    def train(make_loss, engine, *callbacks, alpha=0.1, seed=1, checkpoint=None):
        torch.manual_seed(0)
        target = Vectors(corpus.vocabulary, torch.randn(len(corpus.counts), 8))
        loss = make_loss(Reference(target, torch.arange(50)[:, None].repeat(1, 2)))
        module = SkipGramModule(corpus.counts, SkipGram(8, epochs=2, seed=seed), engine(), alpha)
        fit(module, corpus, callbacks=[loss, *callbacks], checkpoint=checkpoint)
        return loss, module.word_vectors()

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield train
    torch.set_num_threads(threads)


@ENGINES
def test_a_constant_added_to_a_loss_changes_nothing(train, engine):
    plain, *others = (train(partial(Cosine, constant=c), engine)[1] for c in (0, 0.3, 1, 1000))
    assert all(torch.equal(plain, other) for other in others)
    assert not torch.equal(plain, train(Cosine, engine, alpha=1)[1])


@ENGINES
def test_a_losss_own_weights_are_trained_and_resumed(train, engine, tmp_path):
    untrained, _ = train(Learnt, engine, alpha=1)
    unbroken, vectors = train(Learnt, engine)
    with pytest.raises(KeyboardInterrupt):
        train(Learnt, engine, StopInSecondEpoch(), checkpoint=tmp_path / "last.ckpt")
    resumed, resumed_vectors = train(Learnt, engine, checkpoint=tmp_path / "last.ckpt")

    def weights(loss):
        return loss.scale, loss.layers[0].weight, loss.shift

    assert not any(map(torch.equal, weights(untrained), weights(unbroken)))
    assert all(map(torch.equal, weights(resumed), weights(unbroken)))
    assert torch.equal(vectors, resumed_vectors)


@ENGINES
@pytest.mark.parametrize("alpha", [1e-300, 5e-324])
def test_the_least_alpha_still_gives_numbers(train, engine, alpha):
    assert train(Cosine, engine, alpha=alpha)[1].isfinite().all()


def test_a_checkpoint_of_the_same_shapes_but_other_settings_is_refused(train, tmp_path):
    train(Cosine, FusedEngine, checkpoint=tmp_path / "last.ckpt")
    with pytest.raises(InputError, match="from another run"):
        train(Cosine, FusedEngine, seed=2, checkpoint=tmp_path / "last.ckpt")
