import numpy as np
import pytest
import torch
from scipy.linalg import orthogonal_procrustes
from scipy.stats import pearsonr

from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.isomorphism import losses
from gri.skipgram.fused import FusedEngine
from gri.skipgram.module import SkipGram, SkipGramModule

SEEDS = torch.tensor([[0, 3], [0, 4], [2, 1], [5, 5]])


@pytest.fixture
def sides():
    torch.manual_seed(0)
    return [unit_center_unit(torch.randn(40, 6, dtype=torch.float64) + 0.3) for _ in range(2)]


@pytest.fixture
def reference():
    torch.manual_seed(1)
    return losses.Reference(
        Vectors(Vocabulary("abcdef"), torch.randn(6, 4)), SEEDS, torch.randn(6, 4)
    )


@pytest.fixture
def module():
    return SkipGramModule(np.ones(8), SkipGram(dim=4), FusedEngine(), alpha=0.7)


def cosines(rows):
    matrix = rows.numpy() @ rows.numpy().T
    np.fill_diagonal(matrix, 0)
    return matrix


def test_l2_is_the_frobenius_norm_over_n(sides):
    expected = np.linalg.norm(sides[0] - sides[1], "fro") / 40
    assert losses.L2(None).distance(*sides).item() == pytest.approx(expected)


def test_procrustes_is_the_distance_after_scipys_rotation(sides):
    x, y = (side.numpy() for side in sides)
    expected = np.linalg.norm(x @ orthogonal_procrustes(x, y)[0] - y) / 40
    assert losses.Procrustes(None).distance(*sides).item() == pytest.approx(expected)


def test_holding_the_rotation_fixed_leaves_the_gradient_exact(sides):
    x, y = sides[0].requires_grad_(), sides[1]
    assert torch.autograd.gradcheck(lambda rows: losses.Procrustes(None).distance(rows, y), x)


def test_rsim_is_one_less_pearsons_r_of_the_whole_matrices(sides):
    expected = 1 - pearsonr(*(cosines(side).ravel() for side in sides)).statistic
    assert losses.RelationalSimilarity(None).distance(*sides).item() == pytest.approx(expected)


def test_rsim_u_sorts_each_matrix_as_one_list(sides):
    x, y = sides[0], unit_center_unit(sides[1])
    expected = 1 - pearsonr(*(np.sort(cosines(side).ravel()) for side in (x, y))).statistic
    found = losses.UnsupervisedRelationalSimilarity(None).distance(*sides)
    assert found.item() == pytest.approx(expected)


def test_evs_u_is_the_mean_squared_gap_of_the_spectra(sides):
    matrices = cosines(sides[0]), cosines(unit_center_unit(sides[1]))
    x, y = (np.linalg.eigvalsh(np.diag(s.sum(axis=1)) - s) for s in matrices)
    k = min(next(n for n in range(1, 41) if s[:n].sum() / s.sum() > 0.9) for s in (x, y))
    found = losses.EigenvectorSimilarity(None).distance(*sides)
    assert found.item() == pytest.approx(np.mean((x[:k] - y[:k]) ** 2))


def test_init_starts_a_seed_at_the_mean_of_its_normalized_translations(reference, module):
    before, target = module.word_vectors(), unit_center_unit(reference.target.matrix)
    losses.Procrustes(reference, init=True).on_fit_start(None, module)
    after = module.word_vectors()
    torch.testing.assert_close(after[[0, 2]], torch.stack([target[3:5].mean(dim=0), target[1]]))
    assert torch.equal(after[1], before[1])


def test_anchor_holds_the_seeds_contexts_at_their_translations(reference, module):
    losses.Anchor(reference).on_fit_start(None, module)
    assert module.held.nonzero().flatten().tolist() == [0, 2, 5]
    assert torch.equal(module.contexts[2, :4], reference.contexts[1])


def test_a_resumed_run_is_not_started_again(reference, module):
    module.steps_done += 1
    before = module.word_vectors()
    losses.Procrustes(reference, init=True).on_fit_start(None, module)
    assert torch.equal(module.word_vectors(), before)
    assert module.penalty().item() > 0


def test_the_rotation_is_kept_for_some_steps_and_solved_again_for_a_new_slab(sides):
    x, y = sides
    loss, turned = losses.Procrustes(None, rotation_every=3), x.flip(1)
    best = loss.distance(x, y).item()
    stale = np.linalg.norm(turned.numpy() @ orthogonal_procrustes(x, y)[0] - y.numpy()) / 40
    assert [loss.distance(turned, y).item() for _ in range(3)] == pytest.approx(
        [stale, stale, best]
    )
    loss.on_train_batch_start()
    assert loss.distance(x, y).item() == pytest.approx(best)
