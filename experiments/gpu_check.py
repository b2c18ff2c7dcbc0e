"""Everything that needs a real GPU: the kernel's arithmetic, its speed, and what it learns."""

import sys
from collections.abc import Iterator
from cProfile import Profile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from pstats import Stats
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt
from pytorch_lightning import Callback
from torch.optim import Optimizer

from experiments.script import run_script
from experiments.whole_runs import Corpora, whole_run
from gri.commands.command import Command
from gri.commands.config import compose
from gri.core.errors import InputError
from gri.data.slabs import Slab, Slabs
from gri.data.sources.files import files
from gri.data.task import Task
from gri.data.vectors import Vectors
from gri.evaluation.bootstrap import paired_bootstrap, word_scores
from gri.evaluation.scores import outcomes_of
from gri.induction.retrieval import CslsTranslator, Evidence
from gri.mapping.vecmap import supervised
from gri.runs.parts import build
from gri.skipgram.exact import ExactEngine
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.gpu import MOST_TILES, GpuKernel
from gri.skipgram.kernels.startup import TOLERANCE, relative_errors
from gri.skipgram.kernels.torch_waves import TorchWaves
from gri.skipgram.module import Engine, SkipGram, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import Pieces
from gri.skipgram.training import fit

MARGIN = 0.01  # of P@1
SUBWORDS = 4, 6
EXACT_STEPS = 3  # slabs; all of them would take longer than the rest of the check
# The functions whose work is on the trainer's device, by file. None of them calls another.
MOVABLE = {
    "fused.py": ("step",),
    "neighbors.py": ("nearest",),
    "profiles.py": ("add_products",),
    "tiles.py": ("add",),
    "vecmap.py": ("fit",),
}
WORDS_PER_SECOND, TIMES_EXACT = 20e6, 10  # the aims, on an H100


class GpuCheck(Corpora):
    """usage: python -m experiments.gpu_check source=FILE target=FILE dictionary=FILE"""

    accelerator: Literal["gpu", "cpu"] = "gpu"
    """cpu runs only `training`, with the kernel's waves in plain torch, or `share`"""
    part: Literal["all", "arithmetic", "training", "runs", "share"] = "all"
    """`share` is no part of `all`: it needs no GPU, and takes a whole run on one core"""
    dim: PositiveInt = 300
    seeds: PositiveInt = 1
    """of `training`; its scores are their means"""
    threads: PositiveInt | None = None
    train: Path | None = None
    """for `training`: the seed pairs, if they are not to be cut from the dictionary"""
    test: Path | None = None
    """for `training`: pairs to keep out of dev; they are never scored"""


class Finding(NamedTuple):
    check: str
    result: str
    passed: bool | None = None  # None where there is nothing to pass


class Trial(NamedTuple):
    right: pd.DataFrame  # for each seed and dev word, whether its first translation is
    speed: float

    def __str__(self) -> str:
        return f"dev P@1 {self.right.to_numpy().mean():.1%}; {self.speed:,.0f} words/s"


class WavesEngine(FusedEngine):
    """The fused engine in waves of a chosen size, on any device."""

    def __init__(self, most_tiles: int = MOST_TILES) -> None:
        super().__init__(compose("train", []).engine.lr)
        self.most_tiles = most_tiles

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        optimizers = super().prepare(module)
        self.kernel = (GpuKernel if module.inputs.is_cuda else TorchWaves)(module, self.most_tiles)
        return optimizers


class Clock(Callback):
    """When each step ended. Each reads its loss back, so the device has finished too."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.words = 0.0  # of a step

    def on_train_batch_end(self, _: Any, __: Any, ___: Any, slab: Slab, index: int) -> None:
        self.words = slab.words
        self.times.append(perf_counter())


def default_engine() -> Engine:
    """As `gri train` has it, which the constructor's defaults need not be."""
    return build(compose("train", []), "engine", Engine)


def arithmetic(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """The compiled kernel against plain torch, from the same weights, on one slab."""
    corpus, settings = task.source, SkipGram(options.dim)
    slab, *earlier = islice(Slabs(corpus, options.epochs, settings.seed), 4)
    with_ngrams = Pieces.with_ngrams(corpus.vocabulary.normalized, *SUBWORDS)
    for name, pieces in (("whole words", None), ("subwords", with_ngrams)):
        module = SkipGramModule(corpus.counts, settings, FusedEngine(), pieces=pieces).to("cuda")
        module.held[::10] = True
        for each in earlier:  # the contexts start at zero, which would hide half of the work
            TorchWaves(module)(each, 0.05)
        errors = relative_errors(module, slab, 0.05, MOST_TILES)
        result = "relative error {:.1e} in the words, {:.1e} in the contexts".format(*errors)
        yield Finding(f"Arithmetic, {name}", result, all(error < TOLERANCE for error in errors))


def training(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """Plain skip-gram by each engine, mapped onto the target vectors of a default run."""
    assert not isinstance(task.target, Vectors)
    corpus, splits, hardware = task.source, task.splits, Hardware(options.accelerator)
    target = pretrain(task.target, SkipGram(options.dim, seed=0), default_engine(), Hardware())[0]
    target = target.to(hardware.device)

    def once(engine: Engine, where: Hardware, pieces: Pieces | None, seed: int) -> Trial:
        settings, clock = SkipGram(options.dim, epochs=options.epochs, seed=seed), Clock()
        module = SkipGramModule(corpus.counts, settings, engine, pieces=pieces)
        fit(module, corpus, where, [clock])
        # The first step compiles the kernel, so the time runs from its end.
        speed = clock.words / np.diff(clock.times).mean()
        source = Vectors(corpus.vocabulary, module.word_vectors()).to(hardware.device)
        space = Evidence(source, target, supervised, splits.train, splits.train).space(splits.train)
        assert splits.dev
        return Trial(word_scores([outcomes_of(CslsTranslator(space), splits.dev)]), speed)

    def train(engine: Engine, where: Hardware, pieces: Pieces | None = None) -> Trial:
        trials = [once(engine, where, pieces, seed) for seed in range(1, options.seeds + 1)]
        return Trial(pd.concat(each.right for each in trials), fmean(each.speed for each in trials))

    with_ngrams = Pieces.with_ngrams(corpus.vocabulary.normalized, *SUBWORDS)
    waves = {}
    for name, pieces in (("whole words", None), ("subwords", with_ngrams)):
        reference = train(default_engine(), Hardware(), pieces)
        yield Finding(f"`fused` on the CPU, {name}", str(reference))
        waves[name] = train(WavesEngine(), hardware, pieces)
        gain = paired_bootstrap(waves[name].right, reference.right, same_seeds=True)
        assert gain
        result = f"{waves[name]}; gain {gain.mean:+.1%} ({gain.low:+.1%} to {gain.high:+.1%})"
        yield Finding(f"Waves of {MOST_TILES} tiles, {name}", result, gain.mean >= -MARGIN)
    if options.accelerator == "cpu":
        return
    for tiles in (MOST_TILES // 2, 2 * MOST_TILES, 4 * MOST_TILES):
        yield Finding(f"Waves of {tiles} tiles", str(train(WavesEngine(tiles), hardware)))
    exact = train(ExactEngine(), replace(hardware, arguments={"max_steps": EXACT_STEPS}))
    yield Finding("`exact` on the GPU", f"{exact.speed:,.0f} words/s")
    fast, slow = waves["whole words"].speed, exact.speed
    for aim, share in (
        (f"{WORDS_PER_SECOND:,.0f} words/s on an H100", fast / WORDS_PER_SECOND),
        (f"{TIMES_EXACT} × `exact`", fast / slow / TIMES_EXACT),
    ):
        yield Finding(f"Aim: {aim}", f"{'met' if share >= 1 else 'missed'}, at {share:.0%} of it")


def runs(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """Whole runs, with the graph, the loss, mapping and retrieval, against the same on the CPU."""

    def dev_p1(*overrides: str) -> float:
        with TemporaryDirectory() as out:
            keys = f"dim={options.dim}", "lexicon_words=1000", *overrides
            return whole_run(options, Path(out), *keys)["dev"]["p1"]

    gpu, several = "trainer.accelerator=gpu", torch.cuda.device_count() > 1
    for preset in ("experiment=gri", "experiment=best"):
        reference = dev_p1(preset)
        for devices in ("trainer.devices=1", "trainer.devices=2")[: 1 + several]:
            p1 = dev_p1(preset, gpu, "engine=fused", devices)
            result = f"dev P@1 {p1:.1%}; {reference:.1%} on the CPU"
            yield Finding(f"`{preset} engine=fused {devices}`", result, p1 >= reference - MARGIN)
    # `exact` is slow, and another optimiser, so a few steps only show that it runs.
    devices = f"trainer.devices={1 + several}"
    p1 = dev_p1(gpu, devices, "engine=exact", "epochs=1", f"trainer.max_steps={EXACT_STEPS}")
    yield Finding(f"`engine=exact epochs=1 {devices}`", f"dev P@1 {p1:.1%}")


def share(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """How much of a `best` run's time on one core is work that a GPU takes over."""
    with TemporaryDirectory() as out, Profile() as profile:
        keys = "experiment=best", "threads=1", "write_vectors=false"
        p1 = whole_run(options, Path(out), *keys)["dev"]["p1_all"]
    stats: Any = Stats(profile)
    moved = 0.0
    for (file, _, name), (_, _, own, whole, callers) in stats.stats.items():
        if name in MOVABLE.get(Path(file).name, ()):
            moved += whole
        elif name == "of_forms":  # its own time is the product of the vectors
            moved += own
        elif name == "highest":
            moved += sum(times[3] for caller, times in callers.items() if caller[2] == "propose")
    result = f"{1 - moved / stats.total_tt:.0%} of {stats.total_tt:.0f} s; dev P@1 {p1:.1%}"
    yield Finding("Time of `experiment=best` that stays on the CPU", result)


def _card() -> str:
    if not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device here; accelerator=cpu checks what a CPU can")
    return torch.cuda.get_device_name()


def check(options: GpuCheck) -> None:
    """Prints a Markdown table. Ends with status 1 if a check failed; a missed aim is no failure."""
    on_gpu = options.accelerator == "gpu"
    card = _card() if on_gpu else "no GPU"
    if not on_gpu and options.part not in ("all", "training", "share"):
        raise InputError(f"part={options.part} needs a GPU")
    pairs: dict[str, Any] = options.model_dump(include={"dictionary", "train", "test"})
    task = Task.read(files(options.source, options.target, **pairs), split="muse")
    print(
        f"| Check | Result | |\n|---|---|---|\n| Hardware | {card}, torch {torch.__version__} | |"
    )
    failed = False
    with Hardware().threads(options.threads):
        parts = [arithmetic, training, runs] if on_gpu else [training]
        for part in [share] if options.part == "share" else parts:
            for row in part(options, task) if options.part in ("all", part.__name__) else ():
                verdict = "" if row.passed is None else "passed" if row.passed else "FAILED"
                print(f"| {row.check} | {row.result} | {verdict} |", flush=True)
                failed |= verdict == "FAILED"
    if failed:
        sys.exit(1)


main = Command("gpu_check", GpuCheck, check)

if __name__ == "__main__":
    run_script(main)
