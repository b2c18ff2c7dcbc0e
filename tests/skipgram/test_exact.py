from collections import Counter

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback
from torch.nn.functional import embedding, logsigmoid
from torch.optim import SparseAdam
from torch.utils._python_dispatch import TorchDispatchMode

from gri.data.corpus import load_corpus
from gri.data.slabs import Slab
from gri.skipgram.exact import ExactEngine, window_pairs
from gri.skipgram.kernels.draws import Sampler
from gri.skipgram.kernels.sampling import keep_probability
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.subwords import Pieces
from gri.skipgram.training import fit

SETTINGS = SkipGram(dim=10, window=2, negatives=3, sample=0, epochs=1)
SEEDS, HELD = torch.tensor([0, 2, 5]), [1, 2]


@pytest.fixture(autouse=True)
def few_slabs(monkeypatch):
    monkeypatch.setattr("gri.data.slabs.MIN_SLABS", 4)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    words = np.array([stem + ending for stem in ("ban", "cor", "dul") for ending in "aeio"])
    lines = np.random.default_rng(0).choice(words, (100, 8))
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("\n".join(map(" ".join, lines)))
    return load_corpus(path, min_count=1)


class Recording(ExactEngine):
    def prepare(self, module):
        self.batches = []
        return super().prepare(module)

    def descend(self, module, words, rows, size, rate):
        self.batches.append((words, rows, rate))
        return super().descend(module, words, rows, size, rate)


class Pull(Callback):
    def on_fit_start(self, trainer, module):
        module.penalty = lambda: (module(SEEDS) - 1).norm() / len(SEEDS)


@pytest.fixture(params=["cpu", "gpu"])
def arithmetic(request, monkeypatch):
    """A GPU's arithmetic differs only in its shapes, so a CPU can do it."""
    for module in ("exact", "kernels.sparse"):
        fixed = request.param == "gpu"
        monkeypatch.setattr(f"gri.skipgram.{module}.has_fixed_shapes", lambda _, fixed=fixed: fixed)
    return request.param


class Waits(TorchDispatchMode):
    """The operations whose result or its shape a host would have to read back from a device."""

    def __init__(self):
        super().__init__()
        self.found = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tags = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}
        name = operation.overloadpacket.__name__
        if name in ("index", "index_put_"):  # only a mask makes these wait
            if any(index is not None and index.dtype == torch.bool for index in args[1]):
                self.found.add(name)
        elif tags & set(operation.tags) or "coalesce" in name.split("_"):
            self.found.add(name)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("subwords", [False, True])
def test_no_step_waits_for_a_gpu(corpus, arithmetic, subwords):
    class Watched(ExactEngine):
        def descend(self, *arguments):
            with waits:
                return super().descend(*arguments)

    waits = Waits()
    pieces = Pieces.with_ngrams(corpus.vocabulary.words, 3, 4) if subwords else None
    fit(SkipGramModule(corpus.counts, SETTINGS, Watched(batch_size=1000), pieces=pieces), corpus)
    assert bool(waits.found) == (arithmetic == "cpu"), waits.found


@pytest.mark.parametrize("alpha, subwords", [(1, False), (0.7, False), (0.7, True)])
def test_training_is_adam_on_the_papers_joint_loss(corpus, arithmetic, alpha, subwords):
    pieces = Pieces.with_ngrams(corpus.vocabulary.words, 3, 4) if subwords else None
    engine = Recording(lr=0.01, batch_size=200)
    module = SkipGramModule(corpus.counts, SETTINGS, engine, alpha, pieces=pieces)
    module.held[HELD] = True
    module.contexts.data[:, :10].normal_(std=0.3, generator=torch.Generator().manual_seed(0))
    tables = module.inputs, module.contexts
    inputs, contexts = (table.detach()[:, :10].clone().requires_grad_() for table in tables)
    start = contexts.detach().clone()
    fit(module, corpus, callbacks=[Pull()] if alpha < 1 else [])

    members = torch.from_numpy(module.pieces.rows).split(np.diff(module.pieces.starts).tolist())

    def vectors(words):
        return torch.stack([embedding(members[w], inputs, sparse=True).mean(0) for w in words])

    adam = SparseAdam([inputs, contexts])
    for words, rows, rate in engine.batches:
        scores = torch.einsum("nd,nkd->nk", vectors(words), embedding(rows, contexts, sparse=True))
        likelihood = logsigmoid(scores[:, 0]).sum() + logsigmoid(-scores[:, 1:]).sum()
        loss = -alpha * likelihood / scores.numel()
        if alpha < 1:
            loss = loss + (1 - alpha) * (vectors(SEEDS) - 1).norm() / len(SEEDS)
        adam.zero_grad()
        loss.backward()
        adam.param_groups[0]["lr"] = rate
        adam.step()
        contexts.data[HELD] = start[HELD]

    assert (contexts - start).abs().max() > 0.02
    for found, expected in zip(tables, (inputs, contexts), strict=True):
        torch.testing.assert_close(found[:, :10], expected, atol=1e-5, rtol=0)
        assert not found[:, 10:].any()
    assert all(160 <= rows.numel() <= 200 for _, rows, _ in engine.batches)


def test_the_rate_rises_for_a_quarter_of_the_run_and_then_falls():
    rates = [ExactEngine(lr=2).rate(progress) for progress in (0, 0.125, 0.25, 0.625, 1)]
    assert rates == pytest.approx([0, 1, 2, 1, 0])
    assert ExactEngine(lr=2, warmup=0).rate(0) == 2


def test_windows_shrink_as_in_word2vec_and_end_with_the_line():
    repeats = 4000
    words, lines = torch.arange(5).repeat(repeats), torch.arange(repeats).repeat_interleave(5)
    pairs = window_pairs(words, lines, 3, torch.Generator().manual_seed(0))
    shares = {pair: n / repeats for pair, n in Counter(map(tuple, pairs.tolist())).items()}
    expected = {
        (i, j): (4 - abs(i - j)) / 3 for i in range(5) for j in range(5) if 0 < abs(i - j) <= 3
    }
    assert shares == pytest.approx(expected, abs=0.03)


def test_words_are_kept_and_drawn_at_word2vecs_rates():
    counts = np.array([9000, 900, 90, 10])
    sampler = Sampler(SkipGramModule(counts, SkipGram(dim=2, sample=0.01), ExactEngine()))
    slab = Slab(np.tile(np.array([0, 1, 2, 3, -1], np.int32), 10_000), 0, 1, 0, (1,))
    random = sampler.generator(slab)
    words, lines = sampler.subsample(slab, random)
    np.testing.assert_allclose(words.bincount() / 10_000, keep_probability(counts, 0.01), atol=0.02)
    assert lines[words == 3].tolist() == list(range(10_000))
    drawn = sampler.negatives((100_000,), random).bincount() / 100_000
    np.testing.assert_allclose(drawn, counts**0.75 / (counts**0.75).sum(), atol=0.005)
