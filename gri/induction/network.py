"""A small network that scikit-learn fits, kept as plain arrays so that it is stored safely."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units."""

    hidden: np.ndarray  # (inputs + 1, units); the last row is the bias
    output: np.ndarray  # (units + 1, classes), or (units + 1, 1) for two classes

    @classmethod
    def fit(cls, inputs: Any, labels: np.ndarray, units: int, **settings: Any) -> Self:
        """`settings` are `MLPClassifier`'s. It runs all of `max_iter`, which is a regulariser."""
        settings["batch_size"] = min(settings["batch_size"], len(labels))
        model = MLPClassifier((units,), n_iter_no_change=settings["max_iter"], **settings)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(inputs, labels)
        layers = zip(model.coefs_, model.intercepts_, strict=True)
        return cls(*(np.vstack(layer).astype(np.float32) for layer in layers))

    @classmethod
    def mean(cls, networks: Sequence[Self]) -> Self:
        """One wide network whose logits are the mean of theirs."""
        weights = [network.output[:-1] for network in networks]
        bias = sum(network.output[-1:] for network in networks)
        hidden = np.hstack([network.hidden for network in networks])
        return cls(hidden, np.vstack([*weights, bias]) / len(networks))

    def of_raw(self, mean: np.ndarray, spread: np.ndarray) -> Self:
        """The same function of raw inputs as this one is of (inputs − mean) / spread."""
        weights = self.hidden[:-1] / spread[:, None]
        return replace(self, hidden=np.vstack([weights, self.hidden[-1] - mean @ weights]))

    def logits(self, inputs: Any) -> np.ndarray:
        units = inputs @ self.hidden[:-1]
        units += self.hidden[-1]
        return np.maximum(units, 0, out=units) @ self.output[:-1] + self.output[-1]

    def parts(self, name: str) -> dict[str, Any]:
        return {f"{name}_{layer}": torch.from_numpy(array) for layer, array in vars(self).items()}

    @classmethod
    def of_parts(cls, parts: dict[str, Any], name: str) -> Self:
        return cls(parts[f"{name}_hidden"].numpy(), parts[f"{name}_output"].numpy())
