"""A small network, kept as plain arrays so that it is stored safely."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

ABSENT = -1e4  # the logit of a place that holds no candidate
CHOICE_STEPS, CHOICE_RATE, CHOICE_DECAY = 120, 0.02, 0.02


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
    def choosing(
        cls, inputs: np.ndarray, real: np.ndarray, right: np.ndarray, units: int, seed: int
    ) -> Self:
        """Maximise the right candidates' softmax share, a loss that scikit-learn does not have.

        `inputs` are (words, candidates, features), and each word has a right candidate.
        """
        table, generator = torch.from_numpy(inputs), torch.Generator().manual_seed(seed)
        hidden, output = (
            (torch.randn(rows, columns, generator=generator) / (3 * rows) ** 0.5).requires_grad_()
            for rows, columns in ((inputs.shape[-1] + 1, units), (units + 1, 1))
        )
        masks = ABSENT * torch.from_numpy(~np.stack([real, right]))
        optimizer = torch.optim.Adam([hidden, output], CHOICE_RATE, weight_decay=CHOICE_DECAY)
        for _ in range(CHOICE_STEPS):
            logits = (table @ hidden[:-1] + hidden[-1]).relu() @ output[:-1, 0]
            of_all, of_right = (logits + masks).logsumexp(dim=-1)
            optimizer.zero_grad()
            (of_all - of_right).mean().backward()
            optimizer.step()
        return cls(hidden.detach().numpy(), output.detach().numpy())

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
