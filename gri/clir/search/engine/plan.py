"""Queries as flat arrays, which NumPy and the compiled loops can read many at a time."""

from typing import NamedTuple

import numpy as np

# A score is summed kind by kind. In another order it would round otherwise, and break ties anew.
RARE_TERM, COMMON_TERM, GROUP = KINDS = 0, 1, 2


class Plan(NamedTuple):
    """Query q has the concepts from `first_concepts[q]` to the next query's; so with terms."""

    first_concepts: np.ndarray  # [queries + 1]
    kinds: np.ndarray  # [concepts]
    weights: np.ndarray  # [concepts]: frequency in the query × idf
    first_terms: np.ndarray  # [concepts + 1]
    terms: np.ndarray
    probabilities: np.ndarray  # [terms]
