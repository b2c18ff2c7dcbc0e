"""From the features of a phrase's candidates to their probabilities.

It is a multinomial logistic regression, in which one more choice, with a logit of 0, says that no
candidate is right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

Features = Mapping[str, np.ndarray]  # each has a value for each candidate
Weights = dict[str, float]


@dataclass(frozen=True)
class Example:
    features: Features
    right: np.ndarray  # whether each candidate is


def probabilities(features: Features, weights: Weights) -> np.ndarray:
    return softmax(np.append(_table(features, weights) @ list(weights.values()), 0))[:-1]


def adapted(weights: Weights, examples: Sequence[Example], stiffness: float) -> Weights:
    """The likeliest weights, under a normal prior around `weights` of precision `stiffness`."""
    from scipy.optimize import minimize

    prior = np.array(list(weights.values()))
    tables = [np.vstack([_table(each.features, weights), 0 * prior]) for each in examples]
    answers = [np.append(each.right, not each.right.any()) for each in examples]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = stiffness * ((values - prior) ** 2).sum() / 2, stiffness * (values - prior)
        for table, right in zip(tables, answers, strict=True):
            logits = table @ values
            everything, wanted = np.logaddexp.reduce(logits), np.logaddexp.reduce(logits[right])
            total += everything - wanted
            slope += np.exp(logits - everything) @ table
            slope -= np.exp(logits[right] - wanted) @ table[right]
        return total, slope

    found = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return dict(zip(weights, found.tolist(), strict=True))


def _table(features: Features, weights: Weights) -> np.ndarray:
    return np.column_stack([features[name] for name in weights])
