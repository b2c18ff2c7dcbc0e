"""Running the Triton kernel over a slab, in waves.

A wave is many tiles from far-apart places in the slab, all scored against the same weights. A
frequent word is in dozens of them, and their summed steps would overshoot: one after another, each
would have found less left to correct. So each row takes the share of its steps that the same
number of successive steps would have amounted to. For most rows that is all of them.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gri.data.slabs import Slab
from gri.skipgram.kernels.cpu import Work
from gri.skipgram.kernels.draws import Sampler
from gri.skipgram.kernels.kernel import Model
from gri.skipgram.kernels.sampling import NOISE_POWER, keep_probability
from gri.skipgram.module import SkipGramModule

TILE, BLOCK, CHUNK = 16, 64, 64  # words, outputs and dimensions that a program takes at once
MOST_TILES = 256  # in a wave: two programs for each multiprocessor of an H100
LEAST_WAVES = 3000  # in a run, so that a small corpus still takes enough steps
DRAWS = 3  # at least, for each of `negatives`; they share the same total weight
CURVATURE = 0.1  # of one labelled pair's loss, along the direction in which it is steepest
LIMIT = Model._field_defaults["limit"]


class TilePlan(NamedTuple):
    """A slab, ready for the kernel. Wave i takes the tiles i, i + waves, i + 2 · waves…"""

    words: Tensor  # (length,)
    before: Tensor  # (length,), neighbours within the window and the line
    after: Tensor
    outputs: Tensor  # (tiles, blocks · BLOCK): the neighbours, then the negatives
    per_negative: float  # the weight of a negative, for each unit of weight of the neighbours
    waves: int
    input_shares: Tensor  # how much of its steps each row takes
    context_shares: Tensor


def successive_share(stiffness: Tensor) -> Tensor:
    """(1 − e^−x) / x: how far small steps in turn go on a parabola, if at once they would go x."""
    stiffness = stiffness.clamp(min=1e-6)
    return -torch.expm1(-stiffness) / stiffness


class GpuKernel:
    def __init__(self, module: SkipGramModule, most_tiles: int = MOST_TILES) -> None:
        self.module, self.sampler, self.most_tiles = module, Sampler(module), most_tiles
        settings, pieces = module.settings, module.pieces
        self.piece_starts = torch.from_numpy(pieces.starts).to(module.device)
        self.pieces = torch.from_numpy(pieces.rows).to(module.device)

        # The labelled pairs that each row is expected in, for one word of subsampled text.
        kept = module.counts * keep_probability(module.counts, settings.sample)
        noise = module.counts**NOISE_POWER
        kept, noise = (share * (settings.window + 1) / share.sum() for share in (kept, noise))
        as_piece = np.bincount(pieces.rows, kept.repeat(np.diff(pieces.starts)), pieces.table_rows)
        self.input_pairs, self.context_pairs = (
            torch.from_numpy(pairs).float().to(module.device)
            for pairs in (as_piece * (1 + settings.negatives), kept + noise * settings.negatives)
        )

    def __call__(self, slab: Slab, rate: float) -> Work:
        random = self.sampler.generator(slab)
        words, lines = self.sampler.subsample(slab, random)
        if not len(words):
            return Work(0.0, 0.0, 0)
        tiles = ceil(len(words) / TILE)
        waves = max(ceil(tiles / self.most_tiles), min(tiles, ceil(LEAST_WAVES / slab.steps)))
        plan = self.plan(words, lines, waves, rate, random)
        loss, pairs = self.run(plan, rate).tolist()
        return Work(loss / max(pairs, 1), pairs, plan.outputs.numel() * TILE)

    def plan(
        self, words: Tensor, lines: Tensor, waves: int, rate: float, random: torch.Generator
    ) -> TilePlan:
        window, negatives = self.module.settings.window, self.module.settings.negatives
        places = torch.arange(len(words), device=words.device)
        before = (places - torch.searchsorted(lines, lines)).clamp(max=window)
        after = (torch.searchsorted(lines, lines, right=True) - 1 - places).clamp(max=window)

        tiles, span = ceil(len(words) / TILE), TILE + 2 * window
        padded = functional.pad(words, (window, tiles * TILE - len(words) + window))
        draws = ceil((span + DRAWS * negatives) / BLOCK) * BLOCK - span  # they fill the last block
        drawn = self.sampler.negatives((tiles, draws), random)
        outputs = torch.cat([padded.unfold(0, span, TILE), drawn], dim=1)

        # A tile alone needs no damping, as on the CPU.
        stiffness = CURVATURE * rate * TILE * (ceil(tiles / waves) - 1)
        return TilePlan(
            words,
            before.int(),
            after.int(),
            outputs,
            negatives / draws,
            waves,
            successive_share(stiffness * self.input_pairs),
            successive_share(stiffness * self.context_pairs) * ~self.module.held,
        )

    def run(self, plan: TilePlan, rate: float) -> Tensor:
        """Update the tables in place. Returns the summed loss, and the labelled pairs."""
        # Triton comes with torch's CUDA builds, and the CPU builds do without it.
        from gri.skipgram.kernels.triton_kernel import score, update

        inputs, contexts = self.module.inputs.detach(), self.module.contexts.detach()
        tiles, blocks, width = len(plan.outputs), plan.outputs.shape[1] // BLOCK, inputs.shape[1]
        programs = ceil(tiles / plan.waves) * blocks
        vectors, changes = (inputs.new_empty(programs, TILE, width) for _ in range(2))
        scratch = vectors, changes, inputs.new_empty(programs, BLOCK, TILE)
        totals = inputs.new_empty(tiles * blocks, 2)
        model = inputs, contexts, self.piece_starts, self.pieces, plan.words
        scoring = *model, plan.before, plan.after, plan.outputs, *scratch, totals
        scoring_by = float(rate), LIMIT, plan.per_negative
        updating = *model, plan.outputs, *scratch, plan.input_shares, plan.context_shares
        window, pieces = self.module.settings.window, 8 if self.module.pieces.ngrams else 1
        for wave in range(plan.waves):
            grid = ceil((tiles - wave) / plan.waves), blocks
            where = wave, plan.waves, len(plan.words)
            score[grid](*scoring, *scoring_by, *where, window, width, pieces)
            update[*grid, ceil(width / CHUNK)](*updating, *where, width, pieces)
        return totals.sum(dim=0)
