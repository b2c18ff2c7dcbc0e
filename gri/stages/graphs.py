"""The graph through which the loss pulls, and the convolution of the trained vectors."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from gri.core.arrays import as_tensor
from gri.data.dictionary import Dictionary, Splits
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.normalize import unit_center_unit
from gri.graph.forms import GraphForm
from gri.graph.similarity import Graph
from gri.isomorphism.pulling import pulled
from gri.language.language import Language
from gri.mapping.self_learning import confident_pairs
from gri.runs.trained import Trained

if TYPE_CHECKING:
    from gri.graph.convolution import AttentiveGCN


def dictionary_graph(
    form: GraphForm, source: Vocabulary, meanings: Vectors, splits: Splits, seeds: Dictionary
) -> Graph:
    """The seeds, joined where the `meanings` of their translations are alike."""
    return form.during_training(source, replace(splits, train=seeds), meanings)


def convolve(
    form: GraphForm,
    trained: Trained,
    language: Language | None,
    graph: Graph,
    seeds: Dictionary,
    device: torch.device,
) -> tuple[Vectors, Vectors, Graph]:
    """Both sides' vectors as they are to be mapped, and the graph that the source is taken over."""
    source, weights = trained.source.vectors.to(device), trained.source.convolution
    target = form.smoothed_target(trained.target.vectors.to(device))
    from gri.graph.convolution import AttentiveGCN

    convolution = AttentiveGCN(source.dim)
    # Weights that were fitted to the seeds' graph serve no other word, so the rounds start anew.
    if weights and not form.rounds:
        convolution.load_state_dict({name: as_tensor(each) for name, each in weights.items()})
    pairs = seeds.rows(source.vocabulary, target.vocabulary).to(device)
    output_graph = form.after_training(source, language, graph, pairs)
    if form.rounds and form.output != "plain":
        source = _self_trained(form, source, target, output_graph, convolution, pairs)
    return form.apply(source, output_graph, convolution), target, output_graph


def _self_trained(
    form: GraphForm,
    source: Vectors,
    target: Vectors,
    graph: Graph,
    convolution: "AttentiveGCN",
    seeds: Tensor,
) -> Vectors:
    """Induce pairs, and train the source's rows and the convolution on them."""
    convolved = form.apply(source, graph, convolution)
    induced = confident_pairs(convolved, target, seeds, form.rounds, form.induced_share)
    rows = pulled(
        unit_center_unit(source.matrix),
        partial(form.convolved, graph=graph, convolution=convolution),
        list(convolution.parameters()),
        unit_center_unit(target.matrix),
        seeds,
        induced,
        form.pull,
        form.lr,
    )
    return Vectors(source.vocabulary, rows)
