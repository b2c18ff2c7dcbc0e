"""Each closed form or gradient against the same formula written the slow, plain way."""

import numpy as np
import pytest
import torch
from scipy import linalg

from gri.geometry.normalize import unit, unit_center_unit
from gri.mapping import vecmap
from gri.mapping.contrastive import contrastive
from gri.mapping.orthogonal import procrustes
from gri.mapping.rcsls import rcsls


def normalized(pair):
    return unit_center_unit(pair.source.matrix), unit_center_unit(pair.target.matrix)


def test_procrustes_matches_scipy(languages):
    pair = languages(noise=0.5)
    (x, z), seeds = normalized(pair), pair.seeds(100)
    rotation, _ = linalg.orthogonal_procrustes(x[seeds[:, 0]], z[seeds[:, 1]])
    alignment = procrustes(pair.source, pair.target, seeds)
    np.testing.assert_allclose(
        alignment.source(pair.source.matrix), x.numpy() @ rotation, atol=1e-5
    )
    np.testing.assert_allclose(alignment.target(pair.target.matrix), z, atol=1e-6)


@pytest.mark.parametrize("dim", [None, 5, 99])
def test_vecmap_matches_its_steps_taken_one_by_one(dim, languages):
    pair = languages(noise=0.5, stretch=0.5)
    seeds = pair.seeds(100)
    x, z = (side.double().numpy() for side in normalized(pair))
    a, b = x[seeds[:, 0]], z[seeds[:, 1]]
    p, q = linalg.inv(linalg.sqrtm(a.T @ a)), linalg.inv(linalg.sqrtm(b.T @ b))
    u, sigma, vt = linalg.svd((a @ p).T @ (b @ q))
    x = (x @ p @ u * sigma**0.5) @ (u.T @ linalg.inv(p) @ u)
    z = (z @ q @ vt.T * sigma**0.5) @ (vt @ linalg.inv(q) @ vt.T)
    alignment = vecmap.supervised(pair.source, pair.target, seeds, dim)
    products = alignment.source(pair.source.matrix) @ alignment.target(pair.target.matrix).T
    np.testing.assert_allclose(products, x[:, :dim] @ z[:, :dim].T, atol=1e-4)


def rcsls_loss(w, x, z, seeds):
    scores = x @ w @ z.T
    near_sources = scores[seeds[:, 0]].topk(10, dim=1).values.mean()
    near_targets = scores[:, seeds[:, 1]].topk(10, dim=0).values.mean()
    return near_sources + near_targets - 2 * scores[seeds[:, 0], seeds[:, 1]].mean()


@pytest.mark.parametrize("rate", [1.0, 1000.0])
def test_rcsls_follows_autograd_and_undoes_a_bad_step(rate, languages):
    pair = languages(noise=0.8, stretch=0.5)
    (x, z), seeds = normalized(pair), pair.seeds(100)
    start = procrustes(pair.source, pair.target, seeds).source.matrix.requires_grad_()
    before = rcsls_loss(start, x, z, seeds)
    stepped = start - rate * torch.autograd.grad(before, start)[0]
    improves = rcsls_loss(stepped, x, z, seeds) < before
    assert improves == (rate == 1)
    found = rcsls(pair.source, pair.target, seeds, steps=1, rate=rate).source.matrix
    torch.testing.assert_close(found, stepped if improves else start, atol=1e-4, rtol=0)


def test_contrastive_steps_follow_autograd(languages):
    pair = languages(noise=0.8, stretch=0.5)
    (x, z), seeds = normalized(pair), pair.seeds(100)
    start = vecmap.supervised(pair.source, pair.target, seeds)
    maps = [side.matrix.clone().requires_grad_() for side in (start.source, start.target)]
    optimizer = torch.optim.SGD(maps, lr=1.5)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)
    for _ in range(3):
        a, b = (v / v.norm(dim=1, keepdim=True).detach() for v in (x @ maps[0], z @ maps[1]))
        right = (a @ b.T)[seeds[:, 0], seeds[:, 1]]
        wrong = (a @ b.T).index_put(tuple(seeds.T), torch.tensor(-torch.inf))
        hardest = [wrong[seeds[:, 0], :200].topk(7)[0], wrong.T[seeds[:, 1], :200].topk(7)[0]]
        optimizer.zero_grad()
        (torch.cat([right[:, None], *hardest], dim=1).logsumexp(dim=1) - right).mean().backward()
        torch.nn.utils.clip_grad_norm_(maps, 0.15)
        optimizer.step()
        schedule.step()
    settings = {"rounds": 1, "steps": 3, "decay": 0.9, "negatives": 7, "mine_every": 1}
    found = contrastive(pair.source, pair.target, seeds, words=200, **settings)
    assert not torch.allclose(unit(found.source.matrix), unit(start.source.matrix), atol=1e-2)
    torch.testing.assert_close(found.source.matrix, maps[0], atol=1e-4, rtol=0)
    torch.testing.assert_close(found.target.matrix, maps[1], atol=1e-4, rtol=0)
