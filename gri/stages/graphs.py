"""The graph through which the loss pulls, and the convolution of the trained vectors."""

from dataclasses import replace

import torch

from gri.core.arrays import as_tensor
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.graph.convolution import AttentiveGCN
from gri.graph.forms import GraphForm
from gri.graph.similarity import Graph
from gri.stages.trained import Trained


def dictionary_graph(
    form: GraphForm, source: Vocabulary, meanings: Vectors, splits: Splits, seeds: Dictionary
) -> Graph:
    """The seeds, joined where the `meanings` of their translations are alike."""
    return form.during_training(source, replace(splits, train=seeds), meanings)


def convolve(
    form: GraphForm, trained: Trained, graph: Graph, seeds: Dictionary, device: torch.device
) -> tuple[Vectors, Graph]:
    """The source vectors as they are to be mapped, and the graph that they were taken over."""
    source, weights = trained.source.vectors.to(device), trained.source.convolution
    convolution = AttentiveGCN(source.matrix.shape[1])
    if weights:
        convolution.load_state_dict({name: as_tensor(each) for name, each in weights.items()})
    pairs = seeds.rows(source.vocabulary, trained.target.vocabulary)
    output_graph = form.after_training(source, graph, pairs)
    return form.apply(source, output_graph, convolution), output_graph
