"""How alike two spaces are in shape. Row i of `source` translates as row i of `target`."""

import numpy as np
import torch
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.spatial.distance import squareform
from torch import Tensor

from gri.core.arrays import Array, as_tensor
from gri.data.vectors import Vectors
from gri.geometry.neighbors import nearest
from gri.geometry.normalize import unit

SEEDS = 1_000
SPECTRUM_WORDS = 10_000
BOTTLENECK_WORDS = 5_000
UNPAIRED_WORDS = 2_000
SPECTRUM_SHARE = 0.9


@torch.no_grad()
def measure(source: Vectors, target: Vectors, seeds: Array) -> dict[str, float]:
    """Every measure, on the first 1,000 one-to-one seeds. Fewer than three give no measure."""
    pairs = one_to_one(as_tensor(seeds))[:SEEDS]
    if len(pairs) < 3:
        return {}
    x, y = source.normalized(pairs[:, 0]), target.normalized(pairs[:, 1])
    return {
        "pearson": pearson(x, y),
        "eigenvector_similarity": eigenvector_similarity(x, y),
        "gromov_hausdorff": gromov_hausdorff(x, y),
        "neighbor_overlap": neighbor_overlap(x, y),
    }


@torch.no_grad()
def measure_frequent(source: Vectors, target: Vectors) -> dict[str, float]:
    """The two measures that need no dictionary, on the most frequent words of each space."""
    words = slice(min(SPECTRUM_WORDS, len(source.matrix), len(target.matrix)))
    x, y = source.normalized(words), target.normalized(words)
    return {
        "eigenvector_similarity": eigenvector_similarity(x, y, inclusive=True),
        "gromov_hausdorff": gromov_hausdorff(x[:BOTTLENECK_WORDS], y[:BOTTLENECK_WORDS]),
    }


@torch.no_grad()
def measure_unpaired(
    source: Array, target: Array, hubness: Array, seeds: Array
) -> dict[str, float]:
    """Measures of two mapped spaces on frequent source words that are no seeds. Higher is closer.

    A loss can move the seeds and nothing else, which flatters every measure that is taken on
    them. Here each word is paired with its best translation by CSLS, so no answer is needed.
    """
    source, target, hubness, seeds = map(as_tensor, (source, target, hubness, seeds))
    unseen = torch.ones(len(source), dtype=torch.bool)
    unseen[seeds[:, 0]] = False
    words = unseen.nonzero().flatten()[:UNPAIRED_WORDS].to(source.device)
    if len(words) < 3 or len(target) < 2:
        return {}
    scores, found = nearest(source[words], target, 2, hubness / 2)
    x, y = source[words], target[found[:, 0]]
    return {
        "best_cosine": float((x * y).sum(dim=1).mean()),
        "best_csls": float((2 * scores[:, 0] - nearest(x, target, 10)[0].mean(dim=1)).mean()),
        "margin": float(2 * (scores[:, 0] - scores[:, 1]).mean()),
        "mutual_share": float((nearest(y, source, 1)[1].flatten() == words).float().mean()),
        "induced_pearson": pearson(x, y),
        "induced_overlap": neighbor_overlap(x, y),
    }


def one_to_one(seeds: Tensor) -> Tensor:
    """The pairs (n, 2), in order, of which neither word is in a pair already kept."""
    kept: dict[int, int] = {}
    targets: set[int] = set()
    for source, target in seeds.tolist():
        if source not in kept and target not in targets:
            kept[source] = target
            targets.add(target)
    return seeds.new_tensor(list(kept.items())).view(-1, 2)


def pearson(source: Array, target: Array) -> float:
    """The correlation of the two sides' cosines over all pairs of rows. Higher is closer."""
    x, y = _pairwise_cosines(source), _pairwise_cosines(target)
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return 0.0
    return float(np.corrcoef(x, y)[0, 1])


def eigenvector_similarity(source: Array, target: Array, inclusive: bool = False) -> float:
    """The summed squared gap between the two spectra, up to the earlier cut. Lower is closer."""
    x, y = laplacian_spectrum(source), laplacian_spectrum(target)
    k = min(spectrum_cut(x, inclusive), spectrum_cut(y, inclusive))
    return float((x[:k] - y[:k]).square().sum())


def laplacian_spectrum(rows: Array) -> Tensor:
    """The ascending eigenvalues of D − A, where A joins each row to its nearest other row."""
    n = len(rows)
    neighbor = _neighbors(rows, 1).flatten().cpu().numpy()
    edges = sparse.csr_array((np.ones(n), (np.arange(n), neighbor)), shape=(n, n))
    adjacency = edges.maximum(edges.T)
    # The graph is a forest of small trees, and its spectrum is theirs put together.
    _, tree = connected_components(adjacency)
    order = tree.argsort(kind="stable")
    blocks = laplacian(adjacency[order][:, order]).tocsr()
    ends = np.bincount(tree).cumsum()
    spectra = []
    for start, end in zip([0, *ends[:-1]], ends, strict=True):
        # Slicing the sparse matrix would take longer than the eigenvalues.
        cells, block = slice(*blocks.indptr[[start, end]]), np.zeros((end - start, end - start))
        lines = np.arange(end - start).repeat(np.diff(blocks.indptr[start : end + 1]))
        block[lines, blocks.indices[cells] - start] = blocks.data[cells]
        spectra.append(np.linalg.eigvalsh(block))
    return torch.from_numpy(np.sort(np.concatenate(spectra)).clip(min=0))


def spectrum_cut(spectrum: Array, inclusive: bool = False, share: float = SPECTRUM_SHARE) -> int:
    """How many leading eigenvalues sum to under 90% of the total.

    That is the GRI paper's cut. With `inclusive` the one that reaches 90% counts too, as in the
    form on frequent words.
    """
    under = int((spectrum.cumsum(0) < share * spectrum.sum()).sum())
    return under + inclusive if spectrum.any() else len(spectrum)


def gromov_hausdorff(source: Array, target: Array) -> float:
    """The bottleneck distance of the dimension-0 persistence diagrams. Lower is closer.

    Each point of a diagram is (0, an edge of the minimum spanning tree). On a line the best
    matching goes in order, and a pair either meets or sends both its points to the diagonal.
    """
    x, y = _spanning_tree_edges(source), _spanning_tree_edges(target)
    return float(np.minimum(np.abs(x - y), np.maximum(x, y) / 2).max())


def neighbor_overlap(source: Array, target: Array, k: int = 10) -> float:
    """The share of a row's k nearest rows that both sides agree on. Higher is closer."""
    x, y = _neighbors(source, k), _neighbors(target, k)
    return float((x[:, :, None] == y[:, None, :]).any(dim=2).float().mean())


def _unit_rows(rows: Array) -> Tensor:
    """Of a tensor or a NumPy array, of whole numbers too."""
    tensor = as_tensor(np.ascontiguousarray(rows) if isinstance(rows, np.ndarray) else rows)
    return unit(tensor.detach().to(torch.promote_types(tensor.dtype, torch.float32)))


def _pairwise_cosines(rows: Array) -> np.ndarray:
    rows = _unit_rows(rows)
    return squareform((rows @ rows.T).cpu().numpy(), checks=False).astype(np.float64)


def _spanning_tree_edges(rows: Array) -> np.ndarray:
    """The ascending edge lengths, which are the heights at which single linkage merges."""
    distances = np.sqrt(2 - 2 * _pairwise_cosines(rows).clip(-1, 1))
    return linkage(distances, "single")[:, 2]


def _neighbors(rows: Array, k: int) -> Tensor:
    """Each row's k nearest other rows by cosine, (n, k)."""
    rows = _unit_rows(rows)
    found = nearest(rows, rows, k + 1)[1]
    # A row need not be its own first neighbour: it may have a twin, or be zero.
    is_self = found == torch.arange(len(rows), device=rows.device)[:, None]
    return found.gather(1, is_self.int().argsort(dim=1, stable=True)[:, :-1])
