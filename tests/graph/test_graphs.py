from functools import partial

import pytest
import torch
import yaml
from sklearn.neighbors import kneighbors_graph
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

from gri.core.errors import InputError
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit, unit_center_unit
from gri.graph import convolution, similarity
from gri.graph.attention import FAINT, Edges
from gri.graph.convolution import AttentiveGCN, GeometricLayer
from gri.graph.forms import GraphForm
from gri.graph.similarity import neighbor_graph, translation_graph
from gri.language.language import Language
from gri.runs.identity import CONF
from tests.language.bantu import bantu


@pytest.fixture
def meanings():
    torch.manual_seed(0)
    return unit(torch.randn(30, 5))


def form_of(**keys):
    """With the shipped values for all other keys."""
    shipped = yaml.safe_load((CONF / "graph" / "inductive.yaml").read_text("utf-8"))
    del shipped["_target_"]
    return GraphForm(**shipped | {"thr": 0.5} | keys)


def dense(graph):
    weights = torch.zeros(len(graph.words), len(graph.words))
    return weights.index_put(tuple(graph.edges), graph.weights)


def normalized(weights):
    looped = weights + torch.eye(len(weights))
    scale = looped.sum(dim=1).rsqrt()
    return scale[:, None] * looped * scale


def test_edges_are_the_cosines_above_the_threshold(meanings, monkeypatch):
    monkeypatch.setattr(similarity, "BLOCK", 100)
    cosines = (meanings @ meanings.T).fill_diagonal_(0)
    graph = translation_graph(torch.arange(30), meanings, 0.5)
    torch.testing.assert_close(dense(graph), cosines * (cosines >= 0.5))


def test_a_word_with_two_translations_is_one_node_with_the_higher_cosine():
    translations = torch.tensor([[1.0, 0], [0.8, 0.6], [0.6, 0.8], [-1, 0]])
    graph = translation_graph(torch.tensor([7, 7, 2, 9]), translations, 0.5)
    assert graph.words.tolist() == [2, 7, 9]
    torch.testing.assert_close(dense(graph), torch.tensor([[0, 0.96, 0], [0.96, 0, 0], [0, 0, 0]]))
    assert graph.summary() == {"nodes": 3, "mean_degree": 2 / 3, "isolated": 1}


@pytest.mark.parametrize("threshold", [0.5, 0.9, 1.0])  # the last two leave nodes alone
def test_the_convolution_and_its_gradient_are_the_dense_formulas(meanings, threshold):
    graph = translation_graph(torch.arange(30), meanings, threshold)
    network, rows = AttentiveGCN(8), torch.randn(30, 8, requires_grad=True)
    for weight in network.parameters():
        torch.nn.init.normal_(weight)
    a, w0, w1 = normalized(dense(graph)), network.first.lin.weight.T, network.second.lin.weight.T
    found, expected = network(rows, graph), a @ (a @ rows @ w0).relu() @ w1
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(out.sum(), rows)[0] for out in (found, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_an_untrained_convolution_only_smooths(meanings):
    graph, rows = translation_graph(torch.arange(30), meanings, 0.5), torch.randn(30, 8)
    a = normalized(dense(graph))
    torch.testing.assert_close(AttentiveGCN(8)(rows, graph), a @ a @ rows)


def test_added_nodes_leave_the_edges_between_the_same_words():
    graph = translation_graph(torch.tensor([5, 9]), torch.ones(2, 1), 0.5)
    wider = graph.including(torch.tensor([0, 7, 9]))
    assert wider.words.tolist() == [0, 5, 7, 9]
    assert wider.words[wider.edges].tolist() == [[5, 9], [9, 5]]


def test_too_many_edges_are_refused(meanings, monkeypatch):
    monkeypatch.setattr(similarity, "MAX_EDGES", 10)
    with pytest.raises(InputError, match=r"thr=0\.1 gives a graph of over 10 edges"):
        translation_graph(torch.arange(30), meanings, 0.1)


@pytest.mark.parametrize("transductive, nodes", [(False, [0, 1]), (True, [0, 1, 2, 3])])
def test_only_the_transductive_graph_holds_dev_and_test_words(meanings, transductive, nodes):
    splits = Splits(*(Dictionary(tuple((w, w.upper()) for w in part)) for part in ("ab", "c", "d")))
    target = Vectors(Vocabulary("ABCD"), meanings[:4])
    graph = form_of(transductive=transductive).during_training(Vocabulary("abcd"), splits, target)
    assert graph.words.tolist() == nodes


def test_equal_weights_keep_the_edges(meanings):
    words = [f"w{n}" for n in range(30)]
    vectors, splits = (
        Vectors(Vocabulary(words), meanings),
        Splits(Dictionary(tuple((w, w) for w in words))),
    )
    weighted, equal = (
        form_of(weighted=each).during_training(vectors.vocabulary, splits, vectors)
        for each in (True, False)
    )
    assert weighted.weights.min() < 1
    assert torch.equal(dense(equal), (dense(weighted) > 0).float())


@pytest.mark.parametrize("targets_per_stem, strength", [(1, 1), (3, 1 / 20 / 0.2)])
def test_stems_weigh_little_where_the_target_tells_forms_apart(targets_per_stem, strength):
    source = bantu().source
    language, rows = Language.learn(source), torch.arange(18)  # six stems, with 18 pairs of forms
    seeds = torch.stack([rows, rows * targets_per_stem // 3], dim=1)
    attention = form_of().source_attention(language, unit_center_unit(source.vectors.matrix), seeds)
    edges, shares = attention.edges, attention.shares(rows)
    expected = (strength * edges.forms[rows].sqrt()).clamp(min=FAINT) * edges.present[rows]
    torch.testing.assert_close((shares / shares[:, :1])[:, 1:], expected[:, 1:])


def test_a_words_edges_lead_once_to_itself_its_forms_and_its_neighbors():
    source = bantu().source
    language, rows = Language.learn(source), unit_center_unit(source.vectors.matrix)
    edges, cosines = Edges.of(language, rows, 3), rows @ rows.T
    for word in range(18):
        ends = edges.ends[word][edges.present[word]].tolist()
        assert ends[0] == word and len(set(ends)) == len(ends)
        forms = range(word // 3 * 3, word // 3 * 3 + 3)
        assert {*forms, *cosines[word].topk(4).indices.tolist()} <= set(ends)
        torch.testing.assert_close(edges.cosines[word], cosines[word, edges.ends[word]])


@pytest.mark.parametrize("layer", [partial(GATConv, heads=2, edge_dim=1), GCNConv, SAGEConv])
def test_any_layer_starts_as_smoothing_and_then_adds_its_own_output(meanings, layer):
    graph, rows = translation_graph(torch.arange(30), meanings, 0.5), torch.randn(30, 8)
    network, a = GeometricLayer(8, layer), normalized(dense(graph))
    torch.testing.assert_close(network(rows, graph), a @ rows)
    torch.nn.init.normal_(network.output.weight)
    weights = {SAGEConv: (), GCNConv: (graph.weights,)}.get(layer, (graph.weights[:, None],))
    own = network.layer(rows, graph.edges, *weights) @ network.output.weight.T
    torch.testing.assert_close(network(rows, graph), a @ rows + own)


def test_a_layer_gives_the_same_for_a_large_graph_in_parts(meanings, monkeypatch):
    graph = translation_graph(torch.arange(30), meanings, 0.5)
    network, rows = GeometricLayer(8, GATConv), torch.randn(30, 8, requires_grad=True)
    torch.nn.init.normal_(network.output.weight)
    whole = network(rows, graph)
    monkeypatch.setattr(convolution, "MOST_EDGES", 20)
    in_parts = network(rows, graph)
    torch.testing.assert_close(in_parts, whole)
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), rows)[0] for x in (in_parts, whole)))


@pytest.mark.parametrize("threshold", [0, 0.7])
def test_neighbors_are_scikit_learns(meanings, threshold):
    rows = unit_center_unit(meanings)
    near = torch.tensor(kneighbors_graph(rows, 3, metric="cosine").toarray()).bool()
    cosines = rows @ rows.T
    graph = neighbor_graph(Vectors(Vocabulary(map(str, range(30))), meanings), 3, threshold)
    torch.testing.assert_close(dense(graph), cosines * ((near | near.T) & (cosines >= threshold)))


def test_a_rare_word_has_neighbors_but_is_chosen_by_none(meanings, monkeypatch):
    monkeypatch.setattr(similarity, "NEIGHBOR_WORDS", 20)
    weights = dense(neighbor_graph(Vectors(Vocabulary(map(str, range(30))), meanings), 2, 0))
    assert (weights[20:, :20] > 0).sum(dim=1).tolist() == [2] * 10
    assert not weights[20:, 20:].any()


def test_the_target_is_smoothed_over_its_own_neighbors(meanings):
    target = Vectors(Vocabulary(map(str, range(30))), meanings)
    form = form_of(thr=0.3, neighbors=4, target_weight=0.1)
    a = normalized(0.1 * dense(neighbor_graph(target, 4, 0.3)))
    torch.testing.assert_close(form.smoothed_target(target), a @ unit_center_unit(meanings))
