"""A pretrained multilingual encoder, as one more view of what words mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import cross_entropy

from gri.core.arrays import as_numpy, open_folder, save_folder
from gri.core.cache import cached
from gri.core.console import progress_bar
from gri.core.errors import InputError
from gri.core.extras import missing_extra
from gri.core.options import Hyperparameters
from gri.geometry.device import current_device, placed, resident
from gri.geometry.neighbors import hubness, nearest
from gri.geometry.normalize import unit

FORMAT_VERSION = 3
_WEIGHTS = "model*.safetensors"
_NO_WEIGHTS = "it has no model.safetensors, and weights in a pickle could run code"
_HUB_FILES = [_WEIGHTS, "*.json", "*.txt", "*.model"]  # with the config, and any tokenizer's


class EncoderSettings(Hyperparameters):
    batch: PositiveInt = 128  # pairs, each of which is a negative for the others
    rate: PositiveFloat = 1e-4  # above BERT's usual, as there are only some dozens of steps
    temperature: PositiveFloat = 0.05  # of InfoNCE, as is usual for sentence encoders
    tokens: PositiveInt = 12  # the rest of a longer word is cut off
    # The share of withheld words that it must match with their translations, or it is left out.
    # Chance is under 0.01.
    least_matched: NonNegativeFloat = 0.05
    pooler: bool = (
        False  # take the model's own pooled output, as a sentence encoder's is made to be
    )


@dataclass(frozen=True)
class WordEncoder:
    """A normalised word's vector is the mean of its tokens' states, or the pooled output."""

    tokenizer: Any
    model: Any
    settings: EncoderSettings

    @classmethod
    def open(cls, folder: Path, settings: EncoderSettings, layers: int | None = None) -> Self:
        """The first `layers` of a model, in single precision. None of its code is run."""
        if not any(folder.glob(_WEIGHTS)):
            raise InputError(f"retrieval.encoder: {_NO_WEIGHTS}", folder)
        transformers, safe = _transformers(), {"trust_remote_code": False, "local_files_only": True}
        from safetensors import SafetensorError

        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the weights that we leave out
        try:
            config = transformers.AutoConfig.from_pretrained(folder, **safe)
            if layers:
                config.num_hidden_layers = min(config.num_hidden_layers, layers)
            model = transformers.AutoModel.from_pretrained(
                folder,
                config=config,
                use_safetensors=True,
                dtype=torch.float32,
                attn_implementation="eager",  # the config might name a kernel on the hub
                **safe,
            )
            return cls(
                transformers.AutoTokenizer.from_pretrained(folder, **safe), model.eval(), settings
            )
        except (OSError, ValueError, SafetensorError) as error:
            raise _unopened(folder, error) from None
        finally:
            transformers.logging.set_verbosity(verbosity)

    def tune(self, pairs: Sequence[tuple[str, str]], epochs: int, seed: int) -> None:
        """InfoNCE in both directions, with the batch's other pairs as negatives."""
        rate, temperature = self.settings.rate, self.settings.temperature
        self.model.to(_device())
        self.model.get_input_embeddings().requires_grad_(False)  # the seeds show few of its rows
        optimizer = torch.optim.AdamW([p for p in self.model.parameters() if p.requires_grad], rate)
        generator = torch.Generator().manual_seed(seed)
        orders = [torch.randperm(len(pairs), generator=generator) for _ in range(epochs)]
        batches = [batch.tolist() for order in orders for batch in order.split(self.settings.batch)]
        with progress_bar() as bar:
            task = bar.add_task("Tune the encoder", total=len(batches), note="")
            for step, batch in enumerate(batches):
                words, translations = zip(*(pairs[at] for at in batch), strict=True)
                logits = self._states(words) @ self._states(translations).T / temperature
                right = torch.arange(len(batch), device=logits.device)
                (cross_entropy(logits, right) + cross_entropy(logits.T, right)).backward()
                optimizer.param_groups[0]["lr"] = rate * (1 - step / len(batches))
                optimizer.step()
                optimizer.zero_grad()
                bar.advance(task)

    def matches(self, pairs: Sequence[tuple[str, str]]) -> bool:
        """Whether it picks enough words' translations out of those of all the `pairs`."""
        translated = {(word, translation) for word, translation in pairs if word != translation}
        if not translated:
            return False
        words, targets = (sorted(set(side)) for side in zip(*translated, strict=True))
        picked = nearest(self.embed(words), self.embed(targets), 1)[1][:, 0]
        right = [(word, targets[at]) in translated for word, at in zip(words, picked, strict=True)]
        return bool(np.mean(right) >= self.settings.least_matched)

    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> np.ndarray:
        """Unit vectors (n, d)."""
        return as_numpy(self._states(words))

    def _states(self, words: Sequence[str]) -> Tensor:
        """Words of equally many tokens go through the model together, so nothing is padded."""
        longest = self.settings.tokens
        ids = self.tokenizer(list(words), truncation=True, max_length=longest)["input_ids"]
        sizes = torch.tensor([len(each) for each in ids])
        if self.model.device.type != _device().type:
            self.model.to(_device())
        states = torch.zeros(len(words), self.model.config.hidden_size, device=_device())
        for size in sizes.unique():
            for places in (sizes == size).nonzero()[:, 0].split(self.settings.batch):
                tokens = torch.tensor([ids[at] for at in places.tolist()], device=_device())
                output = self.model(input_ids=tokens)
                pooler = self.settings.pooler
                states[places] = (
                    output.pooler_output if pooler else output.last_hidden_state.mean(1)
                )
        return unit(states)


@dataclass(frozen=True)
class EncodedTargets:
    """The most frequent target words, in the space of a tuned encoder."""

    encoder: WordEncoder
    matrix: np.ndarray
    hubness: np.ndarray

    @classmethod
    def of(
        cls,
        encoder: WordEncoder,
        targets: Sequence[str],
        sources: Sequence[str],
        commit: str | None = None,
    ) -> Self:
        """Hubness is measured from `sources`. The cache keeps an untuned `commit`'s targets."""

        def build(folder: Path) -> None:
            save_folder(folder, FORMAT_VERSION, keys=encoder.embed(targets))

        if commit:
            model = commit, encoder.model.config.num_hidden_layers, encoder.settings.model_dump()
            entry = cached("encoded", [*model, list(targets)], build)
            matrix = open_folder(entry, FORMAT_VERSION)["keys"]
        else:
            matrix = encoder.embed(targets)
        return cls(encoder, matrix, hubness(matrix, encoder.embed(sources)))

    def csls(self, words: Sequence[str]) -> np.ndarray:
        """(words, targets)."""
        cosines = placed(self.encoder.embed(words)) @ resident(self.matrix).T
        return 2 * as_numpy(cosines) - self.hubness

    def save(self, folder: Path) -> None:
        self.encoder.model.save_pretrained(folder)
        self.encoder.tokenizer.save_pretrained(folder)
        save_folder(
            folder / "targets",
            FORMAT_VERSION,
            keys=self.matrix,
            hubness=self.hubness,
            settings=self.encoder.settings.model_dump(),
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        parts = open_folder(folder / "targets", FORMAT_VERSION)
        settings = EncoderSettings.model_validate(parts["settings"])
        return cls(WordEncoder.open(folder, settings), parts["keys"], parts["hubness"])


def locate(name: str, revision: str | None) -> tuple[Path, str | None]:
    """The folder of a model, and its commit if it is from the hub.

    Given a hub's name, transformers would ask the hub to convert a model that has no safetensors.
    """
    _transformers()
    from huggingface_hub import snapshot_download

    if (folder := Path(name).expanduser()).is_dir():
        return folder, None
    try:
        files: dict[str, Any] = {"allow_patterns": _HUB_FILES, "ignore_patterns": "*/*"}
        folder = Path(snapshot_download(name, revision=revision, **files))
    except ValueError:
        raise InputError(f"retrieval.encoder={name}: no such folder, nor a hub's name") from None
    except OSError as error:
        raise _unopened(name, error) from None
    if not any(folder.glob(_WEIGHTS)):
        raise InputError(f"retrieval.encoder={name}: {_NO_WEIGHTS}")
    return folder, folder.name


def _device() -> torch.device:
    return current_device() or torch.device("cpu")


def _unopened(name: str | Path, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0]
    return InputError(f"retrieval.encoder={name}: cannot be opened: {cause}")


def _transformers() -> ModuleType:
    try:
        import transformers
    except ImportError:
        raise missing_extra("retrieval.encoder", "encoder") from None
    return transformers
