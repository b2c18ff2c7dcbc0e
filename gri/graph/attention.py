"""Learnt attention: how much of its forms' and neighbours' vectors a word takes into its own.

The network reads only what is true of an edge, such as its cosine and its words' counts, and no
vector. So it has some hundreds of weights, which a few hundred seeds are enough to fit.
"""

from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import LCSseq, Postfix, Prefix
from rapidfuzz.process import cpdist
from torch import Tensor, nn
from torch.nn import functional

from gri.core.threads import in_threads, spans
from gri.geometry.neighbors import nearest
from gri.geometry.sparse import heaviest
from gri.graph.similarity import NEIGHBOR_WORDS, Graph
from gri.language.language import BLOCK, Language

FORMS, ALTERNANTS = 13, 8  # edges of a word, to the surest of each
UNITS = 32
FAINT = 0.005  # the weight from which an edge starts, if nothing speaks for it
ABSENT = -1e4  # the logit of an edge that only pads a row
SHOWN_EDGES = 4  # of each word, in `graph`
WORDS_AT_ONCE = 8192


class Edges(NamedTuple):
    """Each table is (words, edges). A word's first edge is to itself."""

    ends: Tensor
    present: Tensor
    forms: Tensor  # how surely the other word is a form of this one
    cosines: Tensor
    features: Tensor  # (words, edges, features), in half precision

    @classmethod
    def of(cls, language: Language, rows: Tensor, neighbors: int) -> "Edges":
        """From a language and its unit `rows`: edges to forms, alternants and nearest words."""
        near = nearest(rows, rows[:NEIGHBOR_WORDS], neighbors + 1)[1].cpu().numpy()
        vectors, words = rows.cpu().numpy(), np.arange(len(rows))
        spellings = np.array(language.vocabulary.normalized, dtype=object)
        blocks = in_threads(
            lambda block: _edges(language, spellings, vectors, words[block], near[block]),
            spans(len(words), BLOCK),
        )
        tables = (np.concatenate(table) for table in zip(*blocks, strict=True))
        return cls(*(torch.from_numpy(table).to(rows.device) for table in tables))

    def agreement(self, seeds: Tensor) -> float:
        """The probability that two seeds which are forms share a translation, by Laplace's rule."""
        translations: dict[int, set[int]] = {}
        for source, target in seeds.tolist():
            translations.setdefault(source, set()).add(target)
        forms = self.ends.where(self.forms > 0, -1)[list(translations), 1:].tolist()
        shared = [
            not translations[one].isdisjoint(translations[other])
            for one, others in zip(translations, forms, strict=True)
            for other in others
            if one < other and other in translations
        ]
        return (sum(shared) + 1) / (len(shared) + 2)


def _edges(
    language: Language,
    spellings: np.ndarray,
    vectors: np.ndarray,
    words: np.ndarray,
    near: np.ndarray,
) -> tuple[np.ndarray, ...]:
    morphology = language.morphology
    forms = heaviest(language.forms_of_rows(words), FORMS)
    alternants = heaviest(morphology.alternants(spellings[words].tolist()), ALTERNANTS)
    ends = np.hstack([words[:, None], forms[0], alternants[0], near])
    is_repeat = np.tril(ends[:, :, None] == ends[:, None, :], -1).any(axis=2)
    present, ends = (ends >= 0) & ~is_repeat, ends.clip(0)
    as_form, as_alternant = (
        ((ends[:, :, None] == others[:, None, :]) * weights[:, None, :]).sum(axis=2) * present
        for others, weights in (forms, alternants)
    )
    cosines = (vectors[ends] @ vectors[words, :, None])[:, :, 0]

    one, other = np.broadcast_to(words[:, None], ends.shape)[present], ends[present]
    lengths = [np.array([*map(len, spellings[side])]).clip(1) for side in (one, other)]
    shared = [
        cpdist(spellings[one], spellings[other], scorer=kind.similarity)
        for kind in (Prefix, Postfix, LCSseq)
    ]
    columns = [  # each is scaled to vary by about 1
        one == other,
        3 * cosines[present],
        np.sqrt(as_form[present]),
        as_alternant[present],
        *(np.log(language.counts[side]) / 3 - 1 for side in (one, other)),
        *(morphology.is_lemma[side] for side in (one, other)),
        *(letters / length for letters in shared for length in lengths),
        shared[-1] / 5,
    ]
    features = np.zeros((*ends.shape, len(columns)), dtype=np.float16)
    features[present] = np.column_stack(columns)
    return ends, present, as_form, cosines, features


class Attention(nn.Module):
    """Pools `rows` by a softmax over each word's edges, which starts at their fixed `weights`.

    In training a share of the words is `hidden` from itself, so that the edges must answer alone.
    """

    def __init__(self, rows: Tensor, edges: Edges, weights: Tensor, hidden: float = 0) -> None:
        super().__init__()
        self.rows, self.edges, self.hidden = rows, edges, hidden
        self.start = weights.clamp(min=FAINT).log()
        self.start[:, 0] = 0
        last = nn.Linear(UNITS, 1, bias=False)
        nn.init.zeros_(last.weight)
        first = nn.Linear(edges.features.shape[2], UNITS)
        self.network = nn.Sequential(first, nn.Tanh(), last).to(rows.device)
        self.eval()

    def forward(self, words: Tensor) -> Tensor:
        """The pooled rows of some words."""
        return _pooled(self.rows, self.edges.ends[words], self.shares(words))

    def shares(self, words: Tensor) -> Tensor:
        present = self.edges.present[words]
        learnt = self.network(self.edges.features[words][present].float())[:, 0]
        logits = self.start[words] + learnt.new_full(present.shape, ABSENT).masked_scatter(
            present, learnt
        )
        if self.training and self.hidden:
            is_hidden = (torch.rand(len(words)) < self.hidden).to(logits.device)
            logits[:, 0] += is_hidden * ABSENT / 2
        return logits.softmax(dim=1)

    @torch.no_grad()
    def fixed(self) -> "Pooling":
        words = torch.arange(len(self.rows), device=self.rows.device)
        return Pooling(self.edges.ends, torch.cat([*map(self.shares, words.split(WORDS_AT_ONCE))]))


class Pooling(NamedTuple):
    """The attention of every word, once it is learnt."""

    ends: Tensor
    shares: Tensor

    def __call__(self, rows: Tensor) -> Tensor:
        return _pooled(rows, self.ends, self.shares)

    def graph(self) -> Graph:
        """Each word's heaviest edges."""
        shares, places = (each.cpu() for each in self.shares[:, 1:].topk(SHOWN_EDGES))
        words, kept = torch.arange(len(shares)), shares > 0
        edges = torch.stack([kept.nonzero()[:, 0], self.ends.cpu().gather(1, places + 1)[kept]])
        return Graph.undirected(words, edges, shares[kept])


def _pooled(rows: Tensor, ends: Tensor, shares: Tensor) -> Tensor:
    return functional.embedding_bag(ends, rows, per_sample_weights=shares, mode="sum")
