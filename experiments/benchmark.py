"""Speed against gensim, and whether anything but training is slow. Run it on an idle machine."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Literal

import numpy as np
import torch
from gensim.models import Word2Vec

import gri
from experiments.script import run_script
from experiments.whole_runs import Corpora, whole_run
from gri.commands.system import Command
from gri.core.files import read_lines
from gri.data.corpus import Corpus, load_corpus
from gri.data.slabs import Slabs
from gri.data.vector_files import write_vectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.cpu import CpuKernel
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.pretrained import pretrain
from gri.skipgram.training import fit

Row = tuple[str, str]


class Benchmark(Corpora):
    """usage: python -m experiments.benchmark source=FILE target=FILE dictionary=FILE"""

    part: Literal["all", "speed", "scale", "quality"] = "all"
    every: int = 5
    """gensim is timed over one line in so many, with the whole vocabulary"""


def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def as_text(corpus: Corpus, path: Path, every: int = 1) -> Path:
    """The very tokens that we train on, for gensim's `corpus_file`."""
    spellings = np.array([f"{word} " for word in corpus.vocabulary] + ["\n"], dtype=object)
    ids = corpus.read(np.array([0]), len(corpus))
    path.write_text("\n".join("".join(spellings[ids]).split("\n")[::every]), encoding="utf-8")
    return path


def train_gensim(corpus: Corpus, text: Path, threads: int, epochs: int) -> tuple[Word2Vec, float]:
    """The model and the words a second of training alone, with our settings and learning rate."""
    ours = SkipGram()
    model = Word2Vec(
        vector_size=ours.dim,
        window=ours.window,
        negative=ours.negatives,
        sample=ours.sample,
        alpha=FusedEngine().lr,
        sg=1,
        min_count=1,
        workers=threads,
    )
    model.build_vocab_from_freq(dict(zip(corpus.vocabulary, corpus.counts.tolist(), strict=True)))
    words = sum(len(line.split()) for _, line in read_lines(text))
    seconds = timed(lambda: model.train(corpus_file=str(text), total_words=words, epochs=epochs))
    return model, words * epochs / seconds


def kernel_rate(corpus: Corpus) -> float:
    """GFLOP/s over a few slabs: each dot product and its two updates cost 6 · dim."""
    settings = SkipGram(epochs=1)
    kernel = CpuKernel(SkipGramModule(corpus.counts, settings, FusedEngine()))
    warm_up, *slabs = islice(Slabs(corpus, 1, settings.seed), 21)
    kernel(warm_up, 0.05)
    began = perf_counter()
    products = sum(kernel(slab, 0.05).products for slab in slabs)
    return 6 * settings.dim * products / (perf_counter() - began) / 1e9


def matmul_rate(size: int = 3000) -> float:
    matrix = np.ones((size, size), dtype=np.float32)
    return 2 * size**3 / min(timed(lambda: matrix @ matrix) for _ in range(3)) / 1e9


def speed(options: Benchmark, scratch: Path) -> Iterator[Row]:
    corpus = load_corpus(options.source)
    text, peer = as_text(corpus, scratch / "tokens.txt", options.every), {}
    words = int(corpus.counts.sum())
    for threads in (1, 2):
        with Hardware().threads(threads):
            kernel, limit = kernel_rate(corpus), matmul_rate()
            module = SkipGramModule(corpus.counts, SkipGram(epochs=1), FusedEngine())
            ours = words / timed(lambda: fit(module, corpus))  # noqa: B023
        peer[threads] = train_gensim(corpus, text, threads, epochs=1)[1]
        rates = f"{ours:,.0f} words/s against {peer[threads]:,.0f}"
        yield f"Skip-gram, {threads} thread(s)", f"{ours / peer[threads]:.1f} × gensim: {rates}"
        yield f"Kernel, {threads} thread(s)", f"{kernel:.0f} GFLOP/s; matrix multiply {limit:.0f}"

    seconds = whole_run(options, scratch / "gri", "experiment=gri", "threads=2")["seconds"]
    training = sum(seconds[stage] for stage in ("graph", "train_source", "convolve"))
    ours = words * options.epochs / training
    yield "Whole GRI, 2 threads", f"{ours / peer[2]:.1f} × gensim's skip-gram: {ours:,.0f} words/s"
    output = sum(seconds[stage] for stage in ("map", "write", "score", "report"))
    sizes = len(corpus.vocabulary), len(load_corpus(options.target).vocabulary)
    yield "Mapping and all output, {:,} × {:,} words".format(*sizes), f"{output:.0f} s"
    asking = [sys.executable, "-m", "gri", "train", "--help"]
    yield "`gri train --help`", f"{timed(lambda: subprocess.check_output(asking)):.2f} s"


_ONE_EPOCH = """
import json, sys, time
from pathlib import Path
from gri.data.corpus import load_corpus
from gri.skipgram.fused import FusedEngine
from gri.skipgram.module import SkipGram, SkipGramModule
from gri.skipgram.training import fit
began = time.perf_counter()
corpus = load_corpus(Path(sys.argv[1]), max_words=int(sys.argv[2]))
read = time.perf_counter()
fit(SkipGramModule(corpus.counts, SkipGram(epochs=1), FusedEngine()), corpus)
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
seconds = read - began, time.perf_counter() - read
print(json.dumps([corpus.tokens, len(corpus.counts), *seconds, peak]))
"""


def scale(options: Benchmark, scratch: Path) -> Iterator[Row]:
    """Encode and train in a new process with an empty cache. Peak memory needs Linux."""
    lines = [line + "\n" for _, line in read_lines(options.source)]
    words = 200_000
    for name, part, capped in (
        ("A tenth", lines[::10], False),
        ("The whole, with the tenth's vocabulary size", lines, True),
        ("The whole", lines, False),
    ):
        text = scratch / "part.txt"
        text.write_text("".join(part), encoding="utf-8")
        with TemporaryDirectory(dir=scratch) as cache:
            command = [
                sys.executable,
                "-c",
                _ONE_EPOCH,
                str(text),
                str(words if capped else 200_000),
            ]
            output = subprocess.check_output(command, env=os.environ | {"GRI_CACHE": cache})
        tokens, words, encoding, training, peak = json.loads(output)
        yield (
            f"{name}: {tokens:,} tokens, {words:,} words",
            f"encoded at {tokens / encoding / 1e6:.1f}M tokens/s; "
            f"one epoch in {training:.1f} s; {peak / 1024:,.0f} MB",
        )


def quality(options: Benchmark, scratch: Path) -> Iterator[Row]:
    """Both source spaces are mapped onto the same target vectors."""
    corpus, settings = load_corpus(options.source), SkipGram(epochs=options.epochs, seed=0)
    brief = "lexicon_words=1", "threads=2"
    ours = whole_run(options, scratch / "ours", "experiment=baseline", *brief)["dev"]
    model, _ = train_gensim(corpus, as_text(corpus, scratch / "tokens.txt"), 2, options.epochs)
    peer = Vectors(Vocabulary(model.wv.index_to_key), torch.from_numpy(model.wv.vectors))
    with Hardware().threads(2):
        target, _ = pretrain(load_corpus(options.target), settings, FusedEngine(), Hardware())
    for side, vectors in (("source", peer), ("target", target)):
        write_vectors(scratch / f"{side}.vec", vectors)
    theirs = gri.map_vectors(
        *(f"{side}={scratch / side}.vec" for side in ("source", "target")),
        f"data.dictionary={options.dictionary}",
        f"out={scratch / 'gensim'}",
        *brief,
    )
    assert theirs
    for name, scores in (("ours", ours), ("gensim's", theirs.metrics["dev"])):
        shown = ", ".join(f"{100 * scores[key]:.1f}" for key in ("p1", "p10", "mrr"))
        yield f"Dev P@1, P@10 and MRR, {name}", f"{shown}, over {scores['covered']} words"


def benchmark(options: Benchmark) -> None:
    print("| Measure | Result |\n|---|---|")
    for part in (speed, scale, quality):
        if options.part in ("all", part.__name__):
            with TemporaryDirectory() as scratch:
                for measure, result in part(options, Path(scratch)):
                    print(f"| {measure} | {result} |", flush=True)


main = Command("benchmark", Benchmark, benchmark)

if __name__ == "__main__":
    run_script(main)
