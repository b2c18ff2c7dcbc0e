import pytest
import torch

from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.convolution import AttentiveGCN
from gri.graph.similarity import Graph
from gri.isomorphism.pulling import pulled
from gri.mapping.self_learning import confident_pairs

WORDS, DIM = 2000, 16
SEEDS = torch.arange(1000)[:, None].expand(-1, 2)


@pytest.fixture
def sides():
    """The target is the source turned, so word i translates as word i."""
    torch.manual_seed(0)
    source = unit_center_unit(torch.randn(WORDS, DIM))
    return source, source @ torch.linalg.qr(torch.randn(DIM, DIM))[0]


def test_a_lone_word_goes_the_given_share_of_the_way(sides):
    source, target = sides
    rows = pulled(source, lambda rows: rows, target, SEEDS, torch.tensor([[1500, 7]]), 0.02)
    word, goal = source[1500], source[7]
    # Rows are normalised, so only the part of the gap at right angles to the word counts.
    torch.testing.assert_close(
        rows[1500] - word, 0.02 * (goal - (goal @ word) * word), atol=5e-4, rtol=0
    )
    torch.testing.assert_close(rows[:1000], source[:1000], atol=1e-4, rtol=0)


def test_the_pull_reaches_a_neighbor_through_the_convolution(sides):
    source, target = sides
    graph = Graph.undirected(torch.arange(WORDS), torch.tensor([[1500], [1600]]), torch.ones(1))
    network, induced = AttentiveGCN(DIM), torch.tensor([[1500, 7]])
    rows = pulled(source, lambda rows: network(rows, graph), target, SEEDS, induced, 0.3)
    closer = (rows - source) @ source[7]
    assert (closer > 0.01).nonzero().flatten().tolist() == [1500, 1600]


def test_the_surest_words_are_paired_and_two_forms_may_share_a_translation(sides):
    source, target = sides
    source[1001] = source[1000]
    source[1500:] = unit_center_unit(torch.randn(500, DIM))  # these have no translation
    vocabulary = Vocabulary(map(str, range(WORDS)))
    pairs = confident_pairs(
        Vectors(vocabulary, source), Vectors(vocabulary, target), SEEDS, 2, 0.75
    )
    found = dict(pairs.tolist())
    assert found.pop(1001) == 1000
    assert min(found) == 1000
    assert sum(word == translation for word, translation in found.items()) > 0.9 * len(found)
    assert sum(word >= 1500 for word in found) < 10
