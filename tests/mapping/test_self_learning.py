from dataclasses import replace

import pytest
import torch

from gri.core.errors import InputError
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit
from gri.mapping import stochastic, vecmap
from gri.mapping.self_learning import extend_seeds, self_learning


@pytest.mark.parametrize("learn", [self_learning, stochastic.semi_supervised])
def test_self_learning_makes_up_for_few_seeds(learn, languages):
    pair = languages(noise=0.3)
    arguments = pair.source, pair.target, pair.seeds(8)
    assert pair.accuracy(vecmap.supervised(*arguments)) < 0.75
    assert pair.accuracy(learn(*arguments)) > 0.95


def test_added_pairs_are_the_best_mutual_ones_outside_the_seeds(languages):
    pair = languages(noise=0.6)
    seeds = pair.seeds(40)
    alignment = vecmap.supervised(pair.source, pair.target, seeds)
    x, z = alignment.source(pair.source.matrix), alignment.target(pair.target.matrix)
    cosines = unit(x[:250]) @ unit(z[:250]).T
    csls = 2 * cosines - cosines.topk(10, 0)[0].mean(0) - cosines.topk(10, 1)[0].mean(1, True)
    mutual = ((csls == csls.amax(0)) & (csls == csls.amax(1, True))).nonzero().tolist()
    new = [[s, t] for s, t in mutual if s not in seeds[:, 0] and t not in seeds[:, 1]]
    new.sort(key=lambda found: -csls[tuple(found)])
    extended = extend_seeds(pair.source, pair.target, seeds, alignment, words=250, added=60)
    assert len(new) > 60
    assert extended.tolist() == seeds.tolist() + new[:60]


def test_drawing_keys_first_gives_the_ranks_that_dropping_scores_would(monkeypatch):
    monkeypatch.setattr(stochastic, "QUERIES_PER_DRAW", 1)
    keys = torch.linspace(1, 0, 200)[:, None]  # so a key's row is its rank
    generator = torch.Generator().manual_seed(0)
    ranks = stochastic._best_of_share(torch.ones(2000, 1), keys, torch.zeros(200), 0.4, generator)
    geometric = [0.4 * 0.6**rank for rank in range(5)]
    assert (ranks.bincount()[:5] / 2000).tolist() == pytest.approx(geometric, abs=0.03)


def test_the_seed_decides_the_draws(languages):
    pair = languages(noise=1.0)
    first, second = (
        stochastic.semi_supervised(pair.source, pair.target, pair.seeds(12), patience=2, seed=seed)
        for seed in (1, 2)
    )
    assert not torch.equal(first.source.matrix, second.source.matrix)


@pytest.mark.parametrize("learn", [stochastic.identical, stochastic.unsupervised])
def test_seedless_modes_ignore_a_dictionary(learn, languages):
    pair = languages(noise=1.0)
    without, given = (learn(pair.source, pair.target, pair.seeds(n), patience=2) for n in (0, 99))
    assert torch.equal(without.source.matrix, given.source.matrix)


def test_identical_needs_a_shared_word(languages):
    pair = languages()
    target = replace(pair.target, vocabulary=Vocabulary(f"t{i}" for i in range(300)))
    with pytest.raises(InputError, match="spelt alike"):
        stochastic.identical(pair.source, target, pair.seeds(0))
