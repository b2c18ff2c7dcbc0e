"""Everything that needs a real GPU: the kernel's arithmetic, its speed, and what it learns."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from pydantic import PositiveInt
from pytorch_lightning import Callback
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer

from experiments.script import run_script
from experiments.whole_runs import Corpora, whole_run
from gri.commands.system import Command
from gri.core.errors import InputError
from gri.data.module import Task
from gri.data.slabs import Slabs
from gri.data.sources.files import files
from gri.data.vectors import Vectors
from gri.evaluation.scores import outcomes_of, summarize
from gri.induction.retrieval import CslsTranslator, Evidence
from gri.mapping.vecmap import supervised
from gri.skipgram.exact import ExactEngine
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.gpu import LIMIT, MOST_TILES, TILE, GpuKernel, Plan
from gri.skipgram.module import Engine, SkipGram, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.subwords import Pieces
from gri.skipgram.training import fit

TOLERANCE = 0.01  # of the change in the weights; tensor cores keep 10 bits of each factor
MARGIN = 0.01  # of P@1
WORDS_PER_SECOND, TIMES_EXACT = 20e6, 10  # the aims, on an H100


class GpuCheck(Corpora):
    """usage: python -m experiments.gpu_check source=FILE target=FILE dictionary=FILE"""

    accelerator: Literal["gpu", "cpu"] = "gpu"
    """cpu runs only `training`, with the kernel's waves in plain torch"""
    part: Literal["all", "arithmetic", "training", "runs"] = "all"
    dim: PositiveInt = 300


class Finding(NamedTuple):
    check: str
    result: str
    passed: bool | None = None  # None where there is nothing to pass


class TorchWaves(GpuKernel):
    """The kernel's plan and arithmetic, with no Triton: its oracle, and its stand-in on a CPU."""

    @torch.no_grad()
    def run(self, plan: Plan, rate: float) -> Tensor:
        module, (tiles, outputs) = self.module, plan.outputs.shape
        window, inputs, contexts = module.settings.window, module.inputs, module.contexts
        words, before, after = (
            functional.pad(each, (0, tiles * TILE - len(each))).view(tiles, TILE, 1)
            for each in (plan.words, plan.before, plan.after)
        )
        output = torch.arange(outputs, device=inputs.device)
        offset = output - window - output[:TILE, None]
        shares = (offset != 0) * (window + 1 - offset.abs()) / window
        as_negative = (output >= TILE + 2 * window) * plan.per_negative
        totals = inputs.new_zeros(2)
        for wave in range(plan.waves):
            mine = slice(wave, None, plan.waves)
            own, rows = words[mine].flatten(), plan.outputs[mine].flatten()
            x = module.pieces.compose(inputs, own).unflatten(0, (-1, TILE))
            y = contexts.index_select(0, rows).unflatten(0, (-1, outputs))
            positive = shares * ((offset >= -before[mine]) & (offset <= after[mine]))
            total = positive + positive.sum(dim=2, keepdim=True) * as_negative
            scores = x @ y.mT  # (tiles, TILE, outputs)
            steps = rate * (positive - total * scores.sigmoid()).clamp(min=-LIMIT)
            loss = total * functional.softplus(scores) - positive * scores
            totals += torch.stack([loss.sum(), total.sum()])
            taken = steps.mT * plan.context_shares[plan.outputs[mine], None]
            self._add_to_pieces(own, (steps @ y).flatten(0, 1), plan.input_shares)
            contexts.index_add_(0, rows, (taken @ x).flatten(0, 1))
        return totals

    def _add_to_pieces(self, words: Tensor, changes: Tensor, shares: Tensor) -> None:
        first, end = self.piece_starts[words], self.piece_starts[words + 1]
        for piece in range(int((end - first).max())):
            valid = first + piece < end
            rows = self.pieces[first[valid] + piece].long()
            self.module.inputs.index_add_(0, rows, changes[valid] * shares[rows, None])


class WavesEngine(FusedEngine):
    """The fused engine in waves of a chosen size, on any device."""

    def __init__(self, most_tiles: int = MOST_TILES) -> None:
        super().__init__()
        self.most_tiles = most_tiles

    def prepare(self, module: SkipGramModule) -> list[Optimizer]:
        optimizers = super().prepare(module)
        self.kernel = (GpuKernel if module.inputs.is_cuda else TorchWaves)(module, self.most_tiles)
        return optimizers


class Clock(Callback):
    """When each step ended. Each reads its loss back, so the device has finished too."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def on_train_batch_end(self, *_: Any) -> None:
        self.times.append(perf_counter())


def arithmetic(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """The compiled kernel against plain torch, from the same weights, on one slab."""
    corpus, settings = task.source, SkipGram(options.dim)
    slab, *earlier = islice(Slabs(corpus, options.epochs, settings.seed), 4)
    with_ngrams = Pieces.with_ngrams(corpus.vocabulary.words, 4, 6)
    for name, pieces in (("whole words", None), ("subwords", with_ngrams)):
        module = SkipGramModule(corpus.counts, settings, FusedEngine(), pieces=pieces).to("cuda")
        module.held[::10] = True
        for each in earlier:  # the contexts start at zero, which would hide half of the work
            TorchWaves(module)(each, 0.05)
        start, moves = {key: value.clone() for key, value in module.state_dict().items()}, []
        for kind in (GpuKernel, TorchWaves):
            module.load_state_dict(start)
            kind(module)(slab, 0.05)
            now = module.state_dict()
            moves.append([now[table] - start[table] for table in ("inputs", "contexts")])
        errors = [float((a - b).norm() / b.norm()) for a, b in zip(*moves, strict=True)]
        result = "relative error {:.1e} in the words, {:.1e} in the contexts".format(*errors)
        yield Finding(f"Arithmetic, {name}", result, all(error < TOLERANCE for error in errors))


def training(options: GpuCheck, task: Task) -> Iterator[Finding]:
    """Plain skip-gram by each engine, mapped onto the same target vectors."""
    assert not isinstance(task.target, Vectors)
    corpus, splits, hardware = task.source, task.splits, Hardware(options.accelerator)
    settings = SkipGram(options.dim, epochs=options.epochs)
    target = pretrain(task.target, replace(settings, seed=0), FusedEngine(), Hardware())[0]
    target = target.to(hardware.device)

    def train(engine: Engine, where: Hardware) -> tuple[float, float, str]:
        module, clock = SkipGramModule(corpus.counts, settings, engine), Clock()
        fit(module, corpus, where, [clock])
        # The first step compiles the kernel, so the time runs from its end.
        speed = corpus.tokens * options.epochs / len(clock.times) / np.diff(clock.times).mean()
        source = Vectors(corpus.vocabulary, module.word_vectors()).to(hardware.device)
        space = Evidence(source, target, supervised, splits.train, splits.train).space(splits.train)
        assert splits.dev
        p1 = summarize(outcomes_of(CslsTranslator(space), splits.dev))["p1"]
        return p1, speed, f"dev P@1 {p1:.1%}; {speed:,.0f} words/s"

    reference, _, result = train(FusedEngine(), Hardware())
    yield Finding("`fused` on the CPU", result)
    p1, fast, result = train(WavesEngine(), hardware)
    yield Finding(f"`fused` in waves of {MOST_TILES} tiles", result, p1 >= reference - MARGIN)
    if options.accelerator == "cpu":
        return
    for tiles in (MOST_TILES // 2, 2 * MOST_TILES, 4 * MOST_TILES):
        yield Finding(f"`fused` in waves of {tiles} tiles", train(WavesEngine(tiles), hardware)[2])
    _, slow, result = train(ExactEngine(), hardware)
    yield Finding("`exact` on the GPU", result)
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
    # `exact` is slow, and another optimiser, so one epoch only shows that it runs.
    devices = f"trainer.devices={1 + several}"
    p1 = dev_p1(gpu, devices, "epochs=1")
    yield Finding(f"`engine=exact epochs=1 {devices}`", f"dev P@1 {p1:.1%}")


def _card() -> str:
    if not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device here; accelerator=cpu checks what a CPU can")
    return torch.cuda.get_device_name()


def check(options: GpuCheck) -> None:
    """Prints a Markdown table. Ends with status 1 if a check failed; a missed aim is no failure."""
    on_gpu = options.accelerator == "gpu"
    card = _card() if on_gpu else "no GPU"
    if not on_gpu and options.part not in ("all", "training"):
        raise InputError(f"part={options.part} needs a GPU")
    task = Task.read(files(options.source, options.target, dictionary=options.dictionary))
    print(
        f"| Check | Result | |\n|---|---|---|\n| Hardware | {card}, torch {torch.__version__} | |"
    )
    failed = False
    for part in (arithmetic, training, runs) if on_gpu else (training,):
        for row in part(options, task) if options.part in ("all", part.__name__) else ():
            verdict = "" if row.passed is None else "passed" if row.passed else "FAILED"
            print(f"| {row.check} | {row.result} | {verdict} |", flush=True)
            failed |= verdict == "FAILED"
    if failed:
        sys.exit(1)


main = Command("gpu_check", GpuCheck, check)

if __name__ == "__main__":
    run_script(main)
