"""A slab's random choices, made on the module's device."""

import numpy as np
import torch
from torch import Tensor

from gri.data.slabs import Slab
from gri.skipgram.kernels.sampling import keep_probability, noise_table
from gri.skipgram.module import SkipGramModule


class Sampler:
    def __init__(self, module: SkipGramModule) -> None:
        counts, settings, self.device = module.counts, module.settings, module.device
        self.keep = torch.from_numpy(keep_probability(counts, settings.sample)).to(self.device)
        self.noise = torch.from_numpy(noise_table(counts, settings.seed)).to(self.device)

    def generator(self, slab: Slab) -> torch.Generator:
        seed = int(np.random.SeedSequence(slab.seed).generate_state(1)[0])
        return torch.Generator(self.device).manual_seed(seed)

    def subsample(self, slab: Slab, random: torch.Generator) -> tuple[Tensor, Tensor]:
        """The words that stay, and the line of each."""
        ids = torch.from_numpy(slab.ids).to(self.device).long()
        uniform = torch.rand(len(ids), generator=random, device=self.device)
        stays = ((ids >= 0) & (uniform < self.keep[ids])).nonzero()[:, 0]
        return ids[stays], (ids < 0).cumsum(0)[stays]

    def negatives(self, shape: tuple[int, ...], random: torch.Generator) -> Tensor:
        places = torch.randint(len(self.noise), shape, generator=random, device=self.device)
        return self.noise[places].long()
