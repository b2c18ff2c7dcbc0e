"""The DataModule of a whole task: the source's text, and the target that it is to be like."""

from dataclasses import asdict, replace
from functools import cached_property
from hashlib import sha256
from inspect import signature
from typing import Any, Self

import numpy as np

from gri.core.arrays import as_numpy, as_tensor
from gri.core.errors import InputError
from gri.core.files import checksum
from gri.data.dictionary import Dictionary
from gri.data.embeddings import Embeddings
from gri.data.sources import DataFiles, Paths
from gri.data.task import Task
from gri.data.withholding import split_seeds
from gri.evaluation.dev_check import DevCheck
from gri.graph.similarity import Graph, graph_of_pairs
from gri.isomorphism.losses import Reference
from gri.runs.settings import LANGUAGES
from gri.runs.trained import Trained
from gri.runs.vectors import embeddings_of, plain_embeddings, with_counts
from gri.skipgram.datamodule import CorpusDataModule
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import SkipGram, SkipGramModule

_READING = (
    *("min_count", "max_words", "tokenizer", "encoding", "text_field"),
    *("dictionary_encoding", "dictionary_columns", "split"),
)


class BilingualDataModule(CorpusDataModule):
    """Serves the source corpus, and validates by `dev/p1` and the isometry of the seeds.

    `reference` is what a loss callback takes. It has only the `seeds` that training may see.
    """

    def __init__(
        self, task: Task, target: Embeddings, seeds: Dictionary, graph: Graph | None = None
    ) -> None:
        words = task.source.vocabulary
        pairs = seeds.rows(words, target.vocabulary)
        super().__init__(task.source, DevCheck(words, target.vectors, pairs, task.splits.dev))
        self.task, self.target, self.seeds = task, target, seeds
        self.reading: dict[str, Any] = {}  # the keys by which the files were read
        self._pairs, self._graph = pairs, graph

    @classmethod
    def from_files(
        cls,
        files: DataFiles,
        settings: SkipGram | None = None,
        thr: float = 0.3,
        withheld_words: int = 1000,
        **reading: Any,
    ) -> Self:
        """Read a task, and train its target with `settings`, unless the cache has that already.

        Up to `withheld_words` seeds, and at most a fifth, are kept for the parts that are fitted
        after skip-gram. `reading` takes keys of `gri train`, such as `min_count` and `split`.
        """
        task, settings = Task.read(files, **reading), settings or SkipGram()
        target = plain_embeddings(task.target, replace(settings, seed=0), FusedEngine(), Hardware())
        seeds, _ = split_seeds(task.splits.train, withheld_words)
        graph = graph_of_pairs(seeds, task.source.vocabulary, target.vectors, thr)
        data = cls(task, target, seeds, graph)
        data.reading = reading
        return data

    @cached_property
    def reference(self) -> Reference:
        """It copies the target's contexts, which a run with no loss never needs."""
        contexts = None if self.target.contexts is None else as_tensor(self.target.contexts)
        return Reference(self.target.vectors, self._pairs, contexts, self._graph)

    @property
    def counts(self) -> np.ndarray:
        """Of each source word, as a `SkipGramModule` takes them."""
        return self.corpus.counts

    def trained(self, module: SkipGramModule, with_text: bool) -> Trained:
        """The module's vectors and the target's. A reranker needs them `with_text`."""
        sides = {"source": embeddings_of(module, self.corpus), "target": self.target}
        if with_text:
            how = self.reading.get("encoding"), self.reading.get("text_field")
            sides = {side: with_counts(each, self.task, side, *how) for side, each in sides.items()}
        # The weights of its convolution were fitted to the seeds' graph, and serve no other word.
        source = replace(sides["source"], convolution={})
        return Trained(source, sides["target"], self.task.splits, taught=self.seeds)

    def record(self, module: SkipGramModule) -> dict[str, Any]:
        """What a run's `config.yaml` can truly say of a module that was trained by hand."""
        if not np.array_equal(module.counts, self.counts):
            raise InputError("this module was made for another corpus than this data's")
        if not module.steps_done:
            raise InputError("this module has not been trained")
        sides = self.corpus.vocabulary, self.target.vocabulary
        langs = {key: side.normalizer.lang for key, side in zip(LANGUAGES, sides, strict=True)}
        digest = sha256(as_numpy(module.word_vectors()).data)
        digest.update(np.ascontiguousarray(self.target.vectors.array).data)
        defaults = signature(Task.read).parameters
        return {
            "data": {name: _named(paths) for name, paths in self.task.files.items()} | langs,
            "checksums": {name: checksum(path) for name, path in self.task.files.items()},
            "vectors_checksum": digest.hexdigest(),
            "module": asdict(module.settings)
            | {"alpha": module.alpha, "steps": int(module.steps_done)},
            **{key: self.reading.get(key, defaults[key].default) for key in _READING},
        }


def _named(paths: Paths) -> str | list[str]:
    return list(map(str, paths)) if isinstance(paths, tuple) else str(paths)
