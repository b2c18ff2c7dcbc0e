"""The target language's vectors: plain skip-gram, trained once and cached."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from gri.core.arrays import open_folder, save_folder
from gri.core.cache import cached
from gri.core.errors import Diverged, InputError
from gri.core.files import checksum, write_text
from gri.core.sources import source_checksum
from gri.data.corpus import Corpus
from gri.data.vectors import Vectors
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine, SkipGram, SkipGramModule
from gri.skipgram.training import fit

FORMAT_VERSION = 1


def pretrain(
    corpus: Corpus, settings: SkipGram, engine: Engine, hardware: Hardware
) -> tuple[Vectors, np.ndarray]:
    """The word vectors, and the context vectors. Any job resumes what another left half done.

    The arrays are the cache's own, so a run that stores them shares their disk space.
    """

    def build(folder: Path) -> None:
        module = SkipGramModule(corpus.counts, settings, engine)
        checkpoint = folder / "last.ckpt"
        try:
            fit(module, corpus, hardware.alone(), checkpoint=checkpoint, title="Train the target")
        except Diverged:
            checkpoint.unlink(missing_ok=True)
            raise
        contexts = module.contexts[:, : settings.dim]
        vectors = module.word_vectors()
        save_folder(folder, FORMAT_VERSION, words=vectors, contexts=contexts)
        checkpoint.unlink()
        write_text(folder / "checksum", _checksum(folder))

    # A run on one thread repeats exactly, so it must not take vectors that several threads made.
    machine = hardware.accelerator, torch.get_num_threads() == 1
    learnt = asdict(settings), engine.identity(), source_checksum("skipgram")
    key = FORMAT_VERSION, corpus.checksum, *learnt, machine
    folder = cached("vectors", key, build, resumable=True)
    try:
        parts = open_folder(folder, FORMAT_VERSION)
        if (folder / "checksum").read_bytes() == _checksum(folder).encode():
            return Vectors(corpus.vocabulary, parts["words"]), parts["contexts"]
    except (InputError, OSError):
        pass
    raise InputError("this cache entry is damaged; delete it, and it will be made again", folder)


def _checksum(folder: Path) -> str:
    """Every run into this language would inherit a damaged vector, and none would show it."""
    return " ".join(checksum(folder / f"{name}.npy") for name in ("words", "contexts"))
