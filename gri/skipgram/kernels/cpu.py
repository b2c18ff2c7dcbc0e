"""Running the compiled kernel over a slab, on several threads."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from gri.data.slabs import Slab
from gri.skipgram.kernels import kernel
from gri.skipgram.kernels.sampling import keep_probability, noise_table
from gri.skipgram.module import SkipGramModule

CHUNKS_PER_THREAD = 8  # small enough that no thread waits long for the last


class Work(NamedTuple):
    loss: float  # the mean over labelled pairs
    pairs: float  # labelled pairs, positive and negative
    products: int  # dot products taken; each costs 6 · dim operations with its two updates


class CpuKernel:
    """Runs the kernel on as many lock-free threads as torch has."""

    def __init__(self, module: SkipGramModule, draws: int, reuse: int, least_step: float) -> None:
        settings = module.settings
        self.keep = keep_probability(module.counts, settings.sample)
        self.model = kernel.Model(
            module.inputs.detach().numpy(),
            module.contexts.detach().numpy(),
            module.held.numpy(),
            module.pieces.starts,
            module.pieces.rows,
            noise_table(module.counts, settings.seed),
            settings.window,
            settings.negatives,
            draws * settings.negatives,
            reuse=reuse,
            least_step=float(least_step),
        )
        self.workspace = cache(lambda _: kernel.workspace(self.model))  # one for each chunk

    def __call__(self, slab: Slab, rate: float) -> Work:
        def train(number: int, ids: np.ndarray) -> tuple[float, float, int]:
            random = np.random.default_rng([*slab.seed, number])
            words, lines = kernel.subsample(ids, self.keep, random.random(len(ids), np.float32))
            cursor = int(random.integers(len(self.model.noise)))
            return kernel.train(self.model, self.workspace(number), words, lines, rate, cursor)

        threads = torch.get_num_threads()
        chunks = np.array_split(slab.ids, threads * CHUNKS_PER_THREAD)
        with ThreadPoolExecutor(threads) as pool:
            each = pool.map if threads > 1 else map
            losses, pairs, products = np.array(list(each(train, range(len(chunks)), chunks))).T
        return Work(losses @ pairs / max(pairs.sum(), 1), pairs.sum(), int(products.sum()))
