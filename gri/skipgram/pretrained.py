"""The target language's vectors: plain skip-gram, trained once and cached."""

from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor

from gri.core.arrays import load_arrays, save_arrays
from gri.core.cache import cached
from gri.core.errors import Diverged, InputError
from gri.core.sources import source_checksum
from gri.data.corpus import Corpus
from gri.data.vectors import Vectors
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine, SkipGram, SkipGramModule
from gri.skipgram.training import fit

FORMAT_VERSION = 1


def pretrain(
    corpus: Corpus, settings: SkipGram, engine: Engine, hardware: Hardware
) -> tuple[Vectors, Tensor]:
    """The word vectors, and the context vectors. Any job resumes what another left half done."""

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
        save_arrays(folder / "vectors.npz", FORMAT_VERSION, words=vectors, contexts=contexts)
        checkpoint.unlink()

    # A run on one thread repeats exactly, so it must not take vectors that several threads made.
    machine = hardware.accelerator, torch.get_num_threads() == 1
    key: tuple[object, ...]
    key = FORMAT_VERSION, corpus.folder.name, asdict(settings), engine.identity(), machine
    if (
        corpus.vocabulary.normalizer.version > 1
    ):  # else a run of 0.1 may need the entry that it made
        key += (source_checksum("skipgram"),)
    folder = cached("vectors", key, build, resumable=True)
    try:
        parts = load_arrays(folder / "vectors.npz", FORMAT_VERSION)
    except InputError:
        cause = "this cache entry is damaged; delete it, and it will be made again"
        raise InputError(cause, folder) from None
    return Vectors(corpus.vocabulary, parts["words"]), parts["contexts"]
