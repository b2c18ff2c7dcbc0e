"""Whether a ranking survives other translations of its query."""

from collections import defaultdict

import numpy as np

from gri.clir.forecast.relevance import CUTOFF
from gri.clir.search.bm25 import BM25, Concept, Hits, Query, plain

_SAMPLES = 32
_KEPT = 0.7  # of the words, in a sample: even a lexicon's only candidate may be wrong


def agreement(bm25: BM25, query: Query, delivered: Hits) -> float:
    """The share of sampled translations whose best document is in the delivered top 10."""
    rankings = bm25.search_all(sampled_queries(query), 1)
    best = np.concatenate([hits.documents for hits in rankings])
    return float(np.isin(best, delivered.documents[:CUTOFF]).sum() / len(rankings))


def sampled_queries(query: Query, samples: int = _SAMPLES) -> list[Query]:
    """In each, a word is one of its candidates, drawn by its probability, or is left out."""
    random = np.random.default_rng(0)  # a query always has the same forecast
    queries: list[dict[Concept, float]] = [defaultdict(float) for _ in range(samples)]
    for concept, frequency in query.items():
        terms, probabilities = zip(*concept, strict=True)
        # Evenly spaced draws give each candidate its due, which so few free ones would not.
        draws = (random.permutation(samples) + 0.5) / samples
        bounds = np.cumsum(probabilities)  # under translation=context they may add up to over 1
        choices = np.searchsorted(_KEPT * bounds / max(bounds[-1], 1), draws)
        for sample, choice in zip(queries, choices, strict=True):
            if choice < len(terms):
                sample[plain(terms[choice])] += frequency
    return list(map(dict, queries))
