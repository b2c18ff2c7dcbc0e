"""Queries and documents as vectors of a sentence-transformers model that the user names."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gri.core.cache import cached
from gri.core.console import stderr
from gri.core.errors import InputError
from gri.core.extras import missing_extra

_VECTORS = "vectors.npy"
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


class DenseRetriever:
    """The model brings its own pooling, prompts and longest text. None of its code is run."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise missing_extra("dense=", "encoder") from None
        folder = Path(name).expanduser()
        try:
            with _without_conversion():
                self._model = SentenceTransformer(
                    str(folder) if folder.is_dir() else name,
                    revision=revision,
                    trust_remote_code=False,
                    # A pickle could run code, and so could a kernel that the config names.
                    model_kwargs={"use_safetensors": True, "attn_implementation": "eager"},
                )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"dense={name}: cannot be opened: {cause}") from None

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors (n, d)."""
        return np.asarray(self._model.encode_query(list(texts), normalize_embeddings=True))

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors (n, d), which the cache keeps for these weights and these texts."""

        def build(folder: Path) -> None:
            vectors = self._model.encode_document(
                list(texts), normalize_embeddings=True, show_progress_bar=stderr.is_terminal
            )
            np.save(folder / _VECTORS, vectors)

        entry = cached("dense", [self._identity(), texts], build)
        return np.load(entry / _VECTORS, mmap_mode="r")

    def _identity(self) -> object:
        """A name would not do: a hub's branch moves, and a folder may be trained further."""
        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().cpu().float().contiguous().numpy().data)
        model = self._model
        return digest.hexdigest(), repr(model), model.prompts, model.max_seq_length


@contextmanager
def _without_conversion() -> Iterator[None]:
    """Or transformers asks the hub to convert a model with no safetensors, and loads the result."""
    before = os.environ.get(_NO_CONVERSION, "0")
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        os.environ[_NO_CONVERSION] = before
