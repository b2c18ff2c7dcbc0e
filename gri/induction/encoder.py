"""A pretrained multilingual encoder, tuned on the seeds, as one more view of what words mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gri.core.arrays import load_arrays, save_arrays
from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.geometry.neighbors import hubness
from gri.geometry.normalize import unit
from gri.text.tokens import normalize

FORMAT_VERSION = 1
BATCH, RATE, TEMPERATURE = 128, 1e-4, 0.05
LONGEST = 12  # tokens of a word


@dataclass(frozen=True)
class WordEncoder:
    """A word's vector is the mean of its tokens' states."""

    tokenizer: Any
    model: Any

    @classmethod
    def open(cls, name: str | Path, layers: int | None = None) -> Self:
        """The first `layers` of a model on the hub or in a folder. None of its code is run."""
        transformers, safe = _transformers(), {"trust_remote_code": False}
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the weights that we leave out
        try:
            config = transformers.AutoConfig.from_pretrained(name, **safe)
            config.num_hidden_layers = min(config.num_hidden_layers, layers or 1000)
            model = transformers.AutoModel.from_pretrained(
                name, config=config, use_safetensors=True, **safe
            )
            return cls(transformers.AutoTokenizer.from_pretrained(name, **safe), model.eval())
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(f"retrieval.encoder={name}: cannot be opened: {cause}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)

    def tune(self, pairs: Sequence[tuple[str, str]], epochs: int, seed: int) -> None:
        """InfoNCE in both directions, with the batch's other pairs as negatives."""
        self.model.get_input_embeddings().requires_grad_(False)  # the seeds show few of its rows
        optimizer = torch.optim.AdamW([p for p in self.model.parameters() if p.requires_grad], RATE)
        generator = torch.Generator().manual_seed(seed)
        orders = [torch.randperm(len(pairs), generator=generator) for _ in range(epochs)]
        batches = [batch.tolist() for order in orders for batch in order.split(BATCH)]
        with progress_bar() as bar:
            task = bar.add_task("Tune the encoder", total=len(batches), note="")
            for step, batch in enumerate(batches):
                words, translations = zip(*(pairs[at] for at in batch), strict=True)
                logits = self._states(words) @ self._states(translations).T / TEMPERATURE
                right = torch.arange(len(batch))
                (cross_entropy(logits, right) + cross_entropy(logits.T, right)).backward()
                optimizer.param_groups[0]["lr"] = RATE * (1 - step / len(batches))
                optimizer.step()
                optimizer.zero_grad()
                bar.advance(task)

    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> Tensor:
        """Unit vectors (n, d)."""
        return self._states(words)

    def _states(self, words: Sequence[str]) -> Tensor:
        """Words of equally many tokens go through the model together, so nothing is padded."""
        spelt = [normalize(word) for word in words]
        ids = self.tokenizer(spelt, truncation=True, max_length=LONGEST)["input_ids"]
        sizes = torch.tensor([len(each) for each in ids])
        states = torch.zeros(len(words), self.model.config.hidden_size)
        for size in sizes.unique():
            for places in (sizes == size).nonzero()[:, 0].split(BATCH):
                tokens = torch.tensor([ids[at] for at in places.tolist()])
                states[places] = self.model(input_ids=tokens).last_hidden_state.mean(dim=1)
        return unit(states)


@dataclass(frozen=True)
class EncodedTargets:
    """The most frequent target words, in the space of a tuned encoder."""

    encoder: WordEncoder
    matrix: Tensor
    hubness: Tensor

    @classmethod
    def of(cls, encoder: WordEncoder, targets: Sequence[str], sources: Sequence[str]) -> Self:
        """Hubness is measured from `sources`."""
        matrix = encoder.embed(targets)
        return cls(encoder, matrix, hubness(matrix, encoder.embed(sources)))

    def csls(self, words: Sequence[str]) -> Tensor:
        """(words, targets)."""
        return 2 * self.encoder.embed(words) @ self.matrix.T - self.hubness

    def save(self, folder: Path) -> None:
        self.encoder.model.save_pretrained(folder)
        self.encoder.tokenizer.save_pretrained(folder)
        save_arrays(folder / "targets.npz", FORMAT_VERSION, keys=self.matrix, hubness=self.hubness)

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = load_arrays(folder / "targets.npz", FORMAT_VERSION)
        return cls(WordEncoder.open(folder), parts["keys"], parts["hubness"])


def _transformers() -> ModuleType:
    try:
        import transformers
    except ImportError:
        raise missing_extra("retrieval.encoder", "encoder") from None
    return transformers
