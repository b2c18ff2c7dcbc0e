"""The graph of source words that share a stem and are used alike: most are forms of one word."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Literal

import numpy as np
import torch
from rapidfuzz.distance import Prefix
from scipy import sparse
from torch import Tensor

from gri.data.vectors import Vectors
from gri.geometry.normalize import unit_center_unit
from gri.graph.similarity import Graph
from gri.text.tokens import SHORTEST_STEM

Affixes = Literal["after", "around"]

STEM_REACH = 24  # neighbours in alphabetical order that may share a word's beginning
MOST_FORMS = 32  # of one stem, the most frequent; a string that more words hold is seldom a stem
LONGEST_WORD = 40  # letters; a word's stems grow as the square of its length
EDGES_AT_ONCE = 2048  # their rows stay in the cache


def stem_graph(
    source: Vectors, share: float, threshold: float, affixes: Affixes = "after"
) -> Graph:
    """The stem is `share` of both words or more. Their cosine, if above `threshold`, weighs."""
    words = source.vocabulary.words
    edges = (_same_beginning if affixes == "after" else _same_stem)(words, share)
    rows = unit_center_unit(source.matrix.cpu())
    cosines = torch.cat(
        [(rows[one] * rows[other]).sum(1) for one, other in edges.split(EDGES_AT_ONCE, dim=1)]
    )
    close = cosines > threshold
    return Graph.undirected(torch.arange(len(words)), edges[:, close], cosines[close])


def _same_beginning(words: Sequence[str], share: float) -> Tensor:
    order = sorted(
        (row for row, word in enumerate(words) if not word.isdigit()), key=words.__getitem__
    )
    pairs = []
    for place, row in enumerate(order):
        word = words[row]
        for other in order[place + 1 : place + 1 + STEM_REACH]:
            stem = Prefix.similarity(word, words[other])
            if stem < max(SHORTEST_STEM, share * len(word)):
                break
            if stem >= share * len(words[other]):
                pairs.append((row, other))
    return torch.tensor(pairs, dtype=torch.long).view(-1, 2).T


def _same_stem(words: Sequence[str], share: float) -> Tensor:
    """The stem may lie anywhere in either word."""
    forms: dict[str, list[int]] = defaultdict(list)
    for row, word in enumerate(words):
        if len(word) <= LONGEST_WORD and not any(map(str.isdigit, word)):
            sizes = range(max(SHORTEST_STEM, ceil(share * len(word))), len(word) + 1)
            stems = {word[at : at + size] for size in sizes for at in range(len(word) - size + 1)}
            for stem in stems:
                forms[stem].append(row)
    groups = [rows[:MOST_FORMS] for rows in forms.values() if len(rows) > 1]
    members = np.array([row for group in groups for row in group], dtype=np.int64)
    starts = np.cumsum([0, *map(len, groups)])
    holds = sparse.csr_array((np.ones(len(members)), members, starts), (len(groups), len(words)))
    pairs = sparse.triu(holds.T @ holds, k=1, format="coo")
    return torch.from_numpy(np.stack([pairs.row, pairs.col])).long()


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
