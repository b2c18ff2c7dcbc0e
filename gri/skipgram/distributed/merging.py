"""Making one table out of the copies that several ranks have trained."""

from collections.abc import Sequence

import torch
from torch import Tensor, distributed


def share_of_sum(total: Tensor, squares: Tensor) -> Tensor:
    """How much (n,) to keep of the summed changes (n, d), given their summed squared lengths (n,).

    Ranks that moved a row the same way all made one correction, as with a frequent word: the sum
    would overshoot, so it is averaged. Ranks that moved it at right angles, or alone, learnt
    different things, as with a rare word: the mean would starve it, so it is kept whole.
    """
    return (squares / torch.linalg.vector_norm(total, dim=1).square().clamp(min=1e-30)).clamp(max=1)


class Merger:
    """Remembers the tables as they were when the ranks last agreed."""

    def __init__(self, tables: Sequence[Tensor]) -> None:
        self.tables = [table.detach() for table in tables]
        self.agreed = [table.clone() for table in self.tables]
        self.pending = False  # whether any has been trained since

    def merge(self) -> None:
        if not self.pending:
            return
        for table, agreed in zip(self.tables, self.agreed, strict=True):
            change = table.sub_(agreed)  # in place, which saves a third copy
            squares = torch.linalg.vector_norm(change, dim=1).square()
            distributed.all_reduce(change)
            distributed.all_reduce(squares)
            share = share_of_sum(change, squares)
            distributed.broadcast(share, 0)  # unlike processors may round it differently
            table.copy_(agreed.add_(change.mul_(share[:, None])))
        self.pending = False
