"""Losses as a user would write them."""

import torch
from torch import nn

from gri.isomorphism.losses import IsomorphismLoss


class Cosine(IsomorphismLoss):
    def __init__(self, reference, constant=0.0):
        super().__init__(reference)
        self.constant = constant

    def distance(self, source, target):
        return self.constant - (source * target).sum(dim=1).mean()


class Learnt(IsomorphismLoss):
    """Has weights of each kind: a parameter, a module in a list, and one that `prepare` makes."""

    def __init__(self, reference):
        super().__init__(reference)
        dim = reference.target.matrix.shape[1]
        self.scale = nn.Parameter(torch.ones(()))
        self.layers = [nn.Linear(dim, dim, bias=False)]

    def prepare(self, module):
        self.shift = nn.Parameter(torch.zeros(module.settings.dim))
        self.table = module.inputs  # which is the model's to train

    def distance(self, source, target):
        return (self.scale * self.layers[0](source) + self.shift - target).square().mean()
