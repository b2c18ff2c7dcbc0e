import numpy as np
import pytest
import torch
from scipy.linalg import orthogonal_procrustes
from sklearn.neighbors import NearestNeighbors

from gri.geometry import tiles
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit, unit_center_unit
from gri.geometry.procrustes import procrustes


def rows(count, seed, dim=12):
    return torch.randn(count, dim, generator=torch.Generator().manual_seed(seed))


def test_procrustes_is_scipys():
    source, target = rows(50, 0), rows(50, 1)
    expected, _ = orthogonal_procrustes(source.numpy(), target.numpy())
    np.testing.assert_allclose(procrustes(source, target), expected, atol=1e-5)


@pytest.mark.parametrize("queries, keys", [(7, 40), (2100, 1111)])  # in one piece, and in tiles
def test_neighbors_are_scikit_learns(queries, keys):
    x, z = unit(rows(queries, 0)), unit(rows(keys, 1))
    distances, expected = NearestNeighbors(n_neighbors=5, metric="cosine").fit(z).kneighbors(x)
    scores, found = nearest(x, z, 5)
    np.testing.assert_allclose(scores, 1 - distances, atol=1e-5)
    assert (found.numpy() == expected).mean() > 0.999


def test_csls_is_the_dense_formula():
    x, z = unit(rows(900, 0)), unit(rows(1500, 1))
    cosines = x @ z.T
    expected = (2 * cosines - cosines.topk(10, dim=0).values.mean(dim=0)).topk(3).values
    torch.testing.assert_close(2 * nearest(x, z, 3, hubness(z, x) / 2)[0], expected)


def test_more_neighbors_than_keys_gives_all_keys():
    assert nearest(rows(2, 0), rows(3, 1), 10)[1].sort().values.tolist() == [[0, 1, 2]] * 2


def test_a_row_of_zeros_gives_no_nan():
    assert unit_center_unit(torch.cat([rows(3, 0), torch.zeros(1, 12)])).isfinite().all()


@pytest.mark.parametrize("queries, keys", [(3, 20_000), (2100, 1111)])
def test_arrays_have_the_neighbors_that_tensors_have(queries, keys):
    x, z, penalty = rows(queries, 0), rows(keys, 1), rows(keys, 2)[:, 0]
    expected = (x @ z.T - penalty).topk(5)
    scores, found = nearest(x.numpy(), z.numpy(), 5, penalty.numpy())
    np.testing.assert_allclose(scores, expected.values, atol=1e-5)
    assert (found == expected.indices.numpy()).mean() > 0.999
    np.testing.assert_allclose(unit_center_unit(x.numpy()), unit_center_unit(x), atol=1e-6)


@pytest.mark.parametrize("queries", [1, 2100])
def test_of_equal_keys_the_earlier_is_nearer_in_a_batch_of_any_size(queries):
    x, z = (np.ones((count, 2), dtype=np.float32) for count in (queries, 1111))
    assert nearest(x, z, 3)[1].tolist() == [[0, 1, 2]] * queries


@pytest.mark.parametrize("screens", {False, tiles.CAN_SCREEN})
@pytest.mark.parametrize("dim", [1, 7, 50])
def test_tiles_are_exact_among_keys_that_bytes_cannot_tell_apart(screens, dim, monkeypatch):
    monkeypatch.setattr(tiles, "CAN_SCREEN", screens)
    x = (rows(131, 0, dim) * rows(131, 1, 1).exp()).numpy()
    z = (rows(7, 2, dim).repeat(151, 1) + rows(1057, 3, dim) / 300).numpy()
    x[5] = z[9] = 0
    penalty = rows(1057, 4, 1)[:, 0].numpy() / 1000
    scores, found = tiles.nearest_in_tiles(x, z, 5, penalty)
    dense = x.astype(float) @ z.T - penalty
    expected = -np.sort(-dense)[:, :5]
    np.testing.assert_allclose(np.take_along_axis(dense, found, 1), expected, 1e-6, 1e-6)
    np.testing.assert_allclose(scores, expected, 1e-5, 1e-5)
