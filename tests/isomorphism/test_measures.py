import itertools
import math

import numpy as np
import pytest
import torch
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import kneighbors_graph

from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit, unit_center_unit
from gri.isomorphism import measures


def cloud(seed, words=200, dim=12):
    return unit(torch.randn(words, dim, generator=torch.Generator().manual_seed(seed)))


def vectors(matrix):
    return Vectors(Vocabulary(map(str, range(len(matrix)))), matrix)


def on_circle(*degrees):
    angles = torch.tensor(degrees, dtype=torch.float32).deg2rad()
    return torch.stack([angles.cos(), angles.sin()], dim=1)


def same_rows(count):
    return torch.arange(count)[:, None].repeat(1, 2)


def dense_spectrum(rows):
    edges = kneighbors_graph(rows.numpy(), 1).toarray()
    adjacency = np.maximum(edges, edges.T)
    return np.linalg.eigvalsh(np.diag(adjacency.sum(axis=1)) - adjacency)


def test_pearson_matches_scipy():
    x, y = cloud(0), 3 * (cloud(0) + cloud(1))
    expected = stats.pearsonr(pdist(x, "cosine"), pdist(y, "cosine")).statistic
    assert measures.pearson(x, y) == pytest.approx(expected, abs=1e-5)


def test_spectrum_by_components_matches_the_whole_laplacian():
    assert measures.laplacian_spectrum(cloud(0)).numpy() == pytest.approx(
        dense_spectrum(cloud(0)), abs=1e-9
    )


def test_eigenvector_similarity_of_a_path_and_two_edges():
    path, edges = on_circle(0, 10, 30, 70), on_circle(0, 10, 90, 100)
    root = math.sqrt(2)
    assert measures.laplacian_spectrum(path).tolist() == pytest.approx([0, 2 - root, 2, 2 + root])
    assert measures.laplacian_spectrum(edges).tolist() == pytest.approx([0, 0, 2, 2])
    below_cut, at_cut = (2 - root) ** 2, root**2
    assert measures.eigenvector_similarity(path, edges) == pytest.approx(below_cut)
    assert measures.eigenvector_similarity(path, edges, inclusive=True) == pytest.approx(
        below_cut + at_cut
    )


@pytest.mark.parametrize(
    ("spectrum", "under", "inclusive"), [([0, 1, 2, 7], 3, 4), ([4, 5, 1], 1, 2), ([0, 0], 2, 2)]
)
def test_spectrum_cut(spectrum, under, inclusive):
    spectrum = torch.tensor(spectrum, dtype=torch.float64)
    assert measures.spectrum_cut(spectrum) == under
    assert measures.spectrum_cut(spectrum, inclusive=True) == inclusive


@pytest.mark.parametrize("seed", range(12))
def test_gromov_hausdorff_is_the_best_of_all_matchings(seed):
    x, y = cloud(seed, 5, 2), cloud(seed + 100, 5, 2 + seed % 3)
    a, b = (minimum_spanning_tree(squareform(pdist(rows))).data for rows in (x, y))
    # Rows and columns 4 to 7 stand for the diagonal.
    cost = np.zeros((8, 8))
    cost[:4, :4], cost[:4, 4:], cost[4:, :4] = abs(a[:, None] - b), a[:, None] / 2, b / 2
    matchings = np.array(list(itertools.permutations(range(8))))
    best = cost[np.arange(8), matchings].max(axis=1).min()
    assert measures.gromov_hausdorff(x, y) == pytest.approx(best, abs=1e-4)


def test_neighbor_overlap_matches_scikit_learn():
    x, y = cloud(0), unit(cloud(0) + cloud(1))
    shared = kneighbors_graph(x.numpy(), 10).multiply(kneighbors_graph(y.numpy(), 10)).sum()
    assert measures.neighbor_overlap(x, y) == pytest.approx(shared / (10 * len(x)))


def test_a_rotated_copy_is_as_close_as_can_be():
    rotation = torch.linalg.qr(cloud(1, 12, 12)).Q
    found = measures.measure(vectors(cloud(0)), vectors(cloud(0) @ rotation), same_rows(200))
    assert found == pytest.approx(
        {"pearson": 1, "eigenvector_similarity": 0, "gromov_hausdorff": 0, "neighbor_overlap": 1},
        abs=1e-5,
    )


def test_measure_takes_the_first_thousand_one_to_one_seeds_of_the_normalised_spaces():
    x, y = cloud(0, 1200) + 0.3, cloud(0, 1200) + cloud(1, 1200)
    seeds = torch.cat([same_rows(1), torch.tensor([[0, 5], [7, 0]]), same_rows(1200)[1:]])
    expected = measures.pearson(unit_center_unit(x)[:1000], unit_center_unit(y)[:1000])
    assert measures.measure(vectors(x), vectors(y), seeds)["pearson"] == pytest.approx(expected)


def test_frequent_words_form_cuts_both_sides_to_one_size():
    x, y = cloud(0, 300), cloud(1, 250, 20)
    a, b = dense_spectrum(unit_center_unit(x)[:250]), dense_spectrum(unit_center_unit(y))
    k = 1 + min(np.argmax(side.cumsum() >= 0.9 * side.sum()) for side in (a, b))
    found = measures.measure_frequent(vectors(x), vectors(y))
    assert found["eigenvector_similarity"] == pytest.approx(((a - b)[:k] ** 2).sum())


@pytest.mark.parametrize("matrix", [torch.zeros(5, 4), torch.eye(3)[[0, 0, 0, 1, 2]]])
def test_zero_and_twin_rows_give_numbers(matrix):
    found = measures.measure(vectors(matrix), vectors(cloud(0, 5)), same_rows(5))
    assert len(found) == 4
    assert all(map(math.isfinite, found.values()))


@pytest.mark.parametrize("count", [0, 2])
def test_too_few_seeds_give_no_measure(count):
    assert measures.measure(vectors(cloud(0)), vectors(cloud(1)), same_rows(count)) == {}


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int64])
@pytest.mark.parametrize(
    "name", ["pearson", "eigenvector_similarity", "gromov_hausdorff", "neighbor_overlap"]
)
def test_numpy_arrays_measure_as_tensors_do(name, dtype):
    rows = np.random.default_rng(0).integers(-99, 99, (2, 40, 6))
    measure = getattr(measures, name)
    expected = measure(*torch.from_numpy(rows).float())
    assert measure(*rows.astype(dtype)[:, ::-1]) == pytest.approx(expected, abs=1e-5)
