"""The graph that joins the forms of each source word."""

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor

from gri.core.threads import in_threads, spans
from gri.graph.similarity import Graph
from gri.language.language import BLOCK, Language


def stem_graph(source: Language) -> Graph:
    """An edge weighs how surely its words share a lexeme, and how alike they are used."""
    rows = np.arange(len(source.vocabulary))
    blocks = in_threads(lambda block: source.forms_of_rows(rows[block]), spans(len(rows), BLOCK))
    forms = vstack(blocks).tocoo()
    others = (forms.row != forms.col) & (forms.data > 0)
    edges = torch.from_numpy(np.stack(forms.coords)[:, others]).long()
    weights = torch.from_numpy(forms.data[others]).sqrt()  # doubtful forms help here too
    return Graph.undirected(torch.from_numpy(rows), edges, weights)


def agreement(graph: Graph, seeds: Tensor) -> float:
    """The probability that two joined seed words share a translation, by Laplace's rule."""
    translations: dict[int, set[int]] = {}
    for source, target in seeds.tolist():
        translations.setdefault(source, set()).add(target)
    shared = [
        not translations[one].isdisjoint(translations[other])
        for one, other in graph.words[graph.edges].T.tolist()
        if one < other and one in translations and other in translations
    ]
    return (sum(shared) + 1) / (len(shared) + 2)
