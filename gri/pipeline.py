"""The whole method, in order. Hydra's config stops here: the stages take plain values.

1. Train the target language by plain skip-gram, or read its vectors.
2. Join the dictionary's words whose translations are alike into a graph.
3. Train the source language on alpha · skip-gram + (1 − alpha) · an isomorphism loss.
4. Convolve the source vectors over the graph.
5. Map both languages into one space, and rank translations there.
6. Write the lexicon; only then score it on dev and test.

`gri map` starts from two vector files, and so skips 1 and 3.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from omegaconf import DictConfig
from pytorch_lightning import Callback

from gri.core.console import stderr
from gri.core.errors import InputError
from gri.data.corpus import Corpus
from gri.data.dictionary import Splits, check_coverage, read_splits
from gri.data.module import Task
from gri.data.vector_files import read_vectors, write_vectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.monitor import Monitor
from gri.evaluation.scores import score
from gri.graph.convolution import AttentiveGCN
from gri.graph.forms import GraphForm
from gri.graph.similarity import Graph
from gri.induction.lexicon import write_lexicon
from gri.induction.retrieval import Evidence, Retrieval
from gri.isomorphism.losses import Reference
from gri.isomorphism.measures import measure
from gri.mapping.checks import require_same_dimensions
from gri.mapping.rehearsal import rehearse
from gri.reporting.run_report import write_report
from gri.reporting.tracking import Tracker
from gri.runs.folder import FORMAT_VERSION, RunFolder
from gri.runs.run import Run, save_outcomes, save_shape
from gri.runs.settings import MapSettings, Settings, TrainSettings, build, plain
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import NgramVectors, Pieces
from gri.skipgram.training import fit


def train(config: DictConfig) -> Run | None:
    """From two corpora to a finished run. Ranks other than 0 only train, and return None."""
    settings = TrainSettings.of(config)
    job = _Job(config, settings)
    if job.hardware.must_spawn:
        job.hardware.spawn(partial(train, config))
        return Run(settings.out)
    with job.folder.stage("read"):
        files = build(config, "data")
        task = Task.read(
            files,
            settings.min_count,
            settings.max_words,
            settings.encoding,
            settings.tokenizer,
            settings.dictionary_encoding,
            settings.target_min_count,
        )
        if isinstance(task.target, Vectors) and task.target.matrix.shape[1] != settings.dim:
            size = task.target.matrix.shape[1]
            cause = f"these vectors have {size} dimensions, but dim={settings.dim}; set dim={size}"
            raise InputError(cause, files.target_vectors)
        job.take(task.splits, task.files)

    with job.running() as has_work:
        if has_work:
            target, contexts = job.train_target(task.target, settings)
            job.build_graph(task.source.vocabulary, target)
            module = job.train_source(task.source, target, contexts, settings)
            if job.hardware.is_leader:
                source = Vectors(task.source.vocabulary, module.word_vectors())
                convolution, ngrams = module.convolution, module.ngram_vectors()
                del module, contexts  # the largest things in memory
                job.induce(job.convolve(source, target, convolution), target, ngrams)
    return Run(settings.out) if job.hardware.is_leader else None


def map_vectors(config: DictConfig) -> Run | None:
    """From two vector files to a finished run. Ranks other than 0 have nothing to do."""
    settings = MapSettings.of(config)
    job = _Job(config, settings)
    if not job.hardware.is_leader:
        return None
    if not settings.source or not settings.target:
        raise InputError("source= and target= are required: the two vector files")
    with job.folder.stage("read"):
        files = {name: Path(str(path)).expanduser() for name, path in config.data.items() if path}
        splits = read_splits(**files, encoding=settings.dictionary_encoding or settings.encoding)
        files |= {"source": settings.source.expanduser(), "target": settings.target.expanduser()}
        source, target = (
            read_vectors(files[side], settings.max_words, settings.encoding)
            for side in ("source", "target")
        )
        require_same_dimensions(source.matrix.shape[1], target.matrix.shape[1])
        check_coverage(splits, source.vocabulary, target.vocabulary)
        job.take(splits, files)

    with job.running() as has_work:
        if has_work:
            job.build_graph(source.vocabulary, target)
            convolution = AttentiveGCN(source.matrix.shape[1])
            job.induce(job.convolve(source, target, convolution), target)
    return Run(settings.out)


class _Job:
    """One run's chosen parts, and the stages that use them."""

    def __init__(self, config: DictConfig, settings: Settings) -> None:
        self.config, self.settings = config, settings
        self.hardware: Hardware = build(config, "trainer")
        self.form: GraphForm | None = build(config, "graph")
        self.retrieval: Retrieval = build(config, "retrieval")
        self.tracker: Tracker = build(config, "logger")
        self.engine, self.loss = build(config, "engine"), build(config, "loss")
        self.mapping = build(config, "mapping")
        self.folder = RunFolder(self.settings.out.expanduser())
        self.graphs: dict[str, Graph] = {}
        self.resumed_from_step = 0

    def take(self, splits: Splits, files: Mapping[str, Path]) -> None:
        """Accept the inputs, and read the last of them."""
        self.splits, self.files, self.meanings = splits, dict(files), None
        rehearse(self.mapping, seeded=bool(splits.train.pairs))
        self.seeds, self.withheld = self.retrieval.withhold(splits.train)
        if self.form and self.form.vectors:
            self.files["graph_vectors"] = self.form.vectors
            self.meanings = read_vectors(self.form.vectors, self.settings.max_words)

    @contextmanager
    def running(self) -> Iterator[bool]:
        """Hold the folder, the threads and the logger. Yields False if the run is already done."""
        config = plain(self.config)
        with self.hardware.threads(self.settings.threads):
            if not self.hardware.is_leader:
                yield not self.folder.finished
                return
            with self.folder.claim(config, self.files):
                if self.folder.finished:
                    yield False
                    return
                with self.tracker.tracking(self.folder.path, config):
                    yield True

    def train_target(
        self, target: Corpus | Vectors, settings: TrainSettings
    ) -> tuple[Vectors, torch.Tensor | None]:
        if isinstance(target, Vectors):
            return target, None
        with self.folder.stage("train_target"):
            skipgram = settings.skipgram(settings.target_seed)
            return pretrain(target, skipgram, self.engine, self.hardware)

    def build_graph(self, source: Vocabulary, target: Vectors) -> None:
        if self.form:
            with self.folder.stage("graph"):
                known = replace(self.splits, train=self.seeds)
                graph = self.form.during_training(source, known, self.meanings or target)
                self.graphs["training"] = graph

    def train_source(
        self,
        corpus: Corpus,
        target: Vectors,
        contexts: torch.Tensor | None,
        settings: TrainSettings,
    ) -> SkipGramModule:
        words = corpus.vocabulary
        seeds = self.seeds.rows(words, target.vocabulary)
        callbacks: list[Callback] = [
            Monitor(words, target, seeds, self.splits.dev, settings.checks)
        ]
        if self.loss:
            reference = Reference(target, seeds, contexts, self.graphs.get("training"))
            callbacks.append(self.loss(reference))
        with self.folder.stage("train_source"):
            module = SkipGramModule(
                corpus.counts,
                settings.skipgram(settings.seed),
                self.engine,
                settings.alpha,
                AttentiveGCN(settings.dim) if self.form else None,
                Pieces.with_ngrams(words.words, *settings.subwords) if settings.subwords else None,
            )
            self.resumed_from_step = fit(
                module,
                corpus,
                self.hardware,
                callbacks,
                self.tracker.loggers,
                self.folder.checkpoint,
                "Train the source",
            )
        return module

    def convolve(
        self, source: Vectors, target: Vectors, convolution: AttentiveGCN | None
    ) -> Vectors:
        source = source.to(self.hardware.device)
        if not self.form or not convolution:
            return source
        with self.folder.stage("convolve"):
            seeds = self.seeds.rows(source.vocabulary, target.vocabulary)
            graph = self.form.after_training(source, self.graphs["training"], seeds)
            self.graphs["output"] = graph
            return self.form.apply(source, graph, convolution)

    def induce(self, source: Vectors, target: Vectors, ngrams: NgramVectors | None = None) -> None:
        folder, out, settings = self.folder, self.folder.path, self.settings
        target = target.to(self.hardware.device)
        with folder.stage("map"), stderr.status("Mapping"):
            evidence = Evidence(source, target, self.mapping, self.seeds, self.withheld, ngrams)
            translator = self.retrieval.fit(evidence)
        with folder.stage("write"):
            write_lexicon(
                out / "lexicon.tsv", translator, settings.lexicon_k, settings.lexicon_words
            )
            write_vectors(out / "source.vec", translator.space.source)
            write_vectors(out / "target.vec", translator.space.target)
            translator.save(out / "model")

        metrics: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "saw_test_dictionary": bool(self.form and self.form.transductive),
            "resumed_from_step": self.resumed_from_step,
        }
        with folder.stage("score"):
            outcomes = {}
            for name, part in (("dev", self.splits.dev), ("test", self.splits.test)):
                if part:
                    metrics[name], outcomes[name] = score(translator, part)
            seeds = self.splits.train.rows(source.vocabulary, target.vocabulary)
            metrics["isometry"] = measure(source, target, seeds)
            save_outcomes(out, outcomes)
            save_shape(out, source, target, seeds, self.graphs)
        metrics["graph"] = {name: graph.summary() for name, graph in self.graphs.items()}
        metrics["seconds"] = folder.seconds
        run = Run(out, metrics)
        run.translator = translator
        with folder.stage("report"):
            write_report(run)
        self.tracker.publish(run)
        folder.finish(metrics)
