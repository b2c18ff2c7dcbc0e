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


def logits(features: Features, weights: Weights) -> np.ndarray:
    """What these features add to each candidate's logit."""
    return np.asarray(sum(weights[name] * values for name, values in features.items()))


def shares(scores: np.ndarray) -> np.ndarray:
    """The candidates' probabilities, from their logits."""
    return softmax(np.append(scores, 0))[:-1]


def adapted(weights: Weights, examples: Sequence[Example], stiffness: float) -> Weights:
    """The likeliest weights, under a normal prior around `weights` of precision `stiffness`."""
    if not examples:
        return weights
    from scipy.optimize import minimize

    prior = np.array(list(weights.values()))
    columns = [[np.append(each.features[name], 0) for each in examples] for name in weights]
    table = np.column_stack([*map(np.concatenate, columns)])
    right = np.concatenate([np.append(each.right, not each.right.any()) for each in examples])
    sizes = np.array([len(each.right) + 1 for each in examples])
    firsts = sizes.cumsum() - sizes

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = stiffness * ((values - prior) ** 2).sum() / 2, stiffness * (values - prior)
        scores = table @ values
        for sign, chosen in (1, scores), (-1, np.where(right, scores, -np.inf)):
            sums = np.logaddexp.reduceat(chosen, firsts)
            total += sign * sums.sum()
            slope += sign * np.exp(chosen - sums.repeat(sizes)) @ table
        return total, slope

    found = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return dict(zip(weights, found.tolist(), strict=True))
