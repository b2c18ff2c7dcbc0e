"""Speed against gensim, and whether anything but training is slow. Run it on an idle machine."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Literal

import numpy as np
import torch
from gensim.models import FastText, Word2Vec
from pydantic import PositiveInt

import gri
from experiments.script import run_script
from experiments.whole_runs import Corpora, whole_run
from gri.commands.command import Command
from gri.commands.config import compose
from gri.core.files import read_lines
from gri.data.corpus import Corpus, load_corpus
from gri.data.embeddings import Embeddings
from gri.data.slabs import Slabs
from gri.data.vector_files import write_vectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.runs.parts import build
from gri.runs.settings import plain
from gri.skipgram.fused import FusedEngine
from gri.skipgram.hardware import Hardware
from gri.skipgram.kernels.cpu import CpuKernel
from gri.skipgram.module import SkipGram, SkipGramModule

Row = tuple[str, str]
SUBWORDS = 4, 6  # as in experiment=best


class Benchmark(Corpora):
    """usage: python -m experiments.benchmark source=FILE target=FILE dictionary=FILE"""

    part: Literal["all", "speed", "scale", "quality"] = "all"
    threads: PositiveInt = 2
    """on both sides"""
    every: PositiveInt = 5
    """FastText, which is slow, is timed over one line in so many, with the whole vocabulary"""
    seeds: PositiveInt = 3
    """runs of each side, for the quality"""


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


def train_gensim(
    corpus: Corpus, text: Path, threads: int, settings: SkipGram, subwords: bool = False
) -> tuple[Word2Vec, float]:
    """The model and the words a second of training alone, with our settings and learning rate."""
    shortest, longest = SUBWORDS
    kind = partial(FastText, min_n=shortest, max_n=longest) if subwords else Word2Vec
    model = kind(
        vector_size=settings.dim,
        window=settings.window,
        negative=settings.negatives,
        sample=settings.sample,
        seed=settings.seed,
        alpha=FusedEngine().lr,
        sg=1,
        min_count=1,
        workers=threads,
    )
    model.build_vocab_from_freq(dict(zip(corpus.vocabulary, corpus.counts.tolist(), strict=True)))
    words, epochs = sum(len(line.split()) for _, line in read_lines(text)), settings.epochs
    seconds = timed(lambda: model.train(corpus_file=str(text), total_words=words, epochs=epochs))
    return model, words * epochs / seconds


def default_engine() -> FusedEngine:
    return build(plain(compose("train", [])), "engine", FusedEngine)


def kernel_rate(corpus: Corpus) -> float:
    """GFLOP/s over a few slabs: each dot product and its two updates cost 6 · dim."""
    settings = SkipGram(epochs=1)
    engine = default_engine()
    module = SkipGramModule(corpus.counts, settings, engine)
    kernel = CpuKernel(module, engine.draws, engine.reuse, engine.least_step)
    warm_up, *slabs = islice(Slabs(corpus, 1, settings.seed), 21)
    kernel(warm_up, 0.05)
    began = perf_counter()
    products = sum(kernel(slab, 0.05).products for slab in slabs)
    return 6 * settings.dim * products / (perf_counter() - began) / 1e9


def matmul_rate(size: int = 3000) -> float:
    matrix = np.ones((size, size), dtype=np.float32)
    return 2 * size**3 / min(timed(lambda: matrix @ matrix) for _ in range(3)) / 1e9


def speed(options: Benchmark, scratch: Path) -> Iterator[Row]:
    """Our whole stage, as `metrics.json` times it, against one epoch of gensim's training alone."""
    corpus, threads, once = load_corpus(options.source), options.threads, SkipGram(epochs=1)
    words = int(corpus.counts.sum()) * options.epochs
    with Hardware().threads(threads):
        yield "Kernel", f"{kernel_rate(corpus):.0f} GFLOP/s; matrix multiply {matmul_rate():.0f}"
    word2vec = train_gensim(corpus, as_text(corpus, scratch / "all.txt"), threads, once)[1]
    part = as_text(corpus, scratch / "part.txt", options.every)
    fasttext = train_gensim(corpus, part, threads, once, subwords=True)[1]

    def seconds(name: str, *keys: str) -> dict[str, float]:
        brief = f"threads={threads}", "lexicon_words=1"
        return whole_run(options, scratch / name, *keys, *brief)["seconds"]

    def ratio(taken: float, peer: float) -> str:
        return f"{words / taken / peer:.1f} times: {words / taken:,.0f} words/s against {peer:,.0f}"

    yield "Skip-gram", ratio(seconds("plain", "experiment=baseline")["train_source"], word2vec)
    stages = seconds("gri", "experiment=gri")
    yield "GRI", ratio(stages["train_source"], word2vec)
    whole = sum(stages[stage] for stage in ("graph", "train_source", "convolve"))
    yield "GRI, with its graphs and last pull", ratio(whole, word2vec)
    for name, preset in (("Skip-gram", "experiment=baseline"), ("GRI", "experiment=gri")):
        stages = seconds(f"unchecked-{name}", preset, "checks=0")
        yield f"{name}, with checks=0", ratio(stages["train_source"], word2vec)
    stages = seconds("subwords", "experiment=baseline", f"subwords={list(SUBWORDS)}")
    yield "Subwords, against FastText", ratio(stages["train_source"], fasttext)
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
    """Both sides' source vectors are mapped onto the same target vectors."""
    corpus, brief = load_corpus(options.source), ("lexicon_words=1", f"threads={options.threads}")
    text, files = as_text(corpus, scratch / "all.txt"), {}
    for seed in range(1, options.seeds + 1):
        out, settings = scratch / f"ours-{seed}", SkipGram(epochs=options.epochs, seed=seed)
        ours = whole_run(options, out, "experiment=baseline", f"seed={seed}", *brief)["dev"]
        model, _ = train_gensim(corpus, text, options.threads, settings)
        for side, vectors in (
            ("source", Vectors(Vocabulary(model.wv.index_to_key), torch.tensor(model.wv.vectors))),
            ("target", Embeddings.open(out / "embeddings" / "target").vectors),
        ):
            files[side] = scratch / f"{side}.vec"
            write_vectors(files[side], vectors)
        theirs = gri.map_vectors(
            *(f"{side}={path}" for side, path in files.items()),
            f"data.dictionary={options.dictionary}",
            "split=muse",
            f"out={scratch / f'gensim-{seed}'}",
            *brief,
        )
        assert theirs
        for name, scores in (("ours", ours), ("gensim's", theirs.metrics["dev"])):
            shown = ", ".join(f"{100 * scores[key]:.1f}" for key in ("p1", "p10", "mrr"))
            yield (
                f"Dev P@1, P@10, MRR, seed {seed}, {name}",
                f"{shown} on {scores['covered']} words",
            )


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
