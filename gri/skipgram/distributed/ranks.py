"""Training on several processes: Lightning's DDP, with exchanges that suit tables of vectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor, distributed

from gri.core.errors import InputError
from gri.data.slabs import Slab
from gri.skipgram.distributed.merging import Merger
from gri.skipgram.kernels.sparse import row_gradient
from gri.skipgram.module import SkipGramModule


class Ranks(DDPStrategy):
    """DDP without torch's wrapper, for which the engines stand in.

    The wrapper cannot see a kernel's updates, and NCCL does not reduce sparse gradients.
    """

    def __init__(self, merge_every: int = 2) -> None:
        super().__init__()
        self.merge_every = merge_every
        self.merger: Merger | None = None

    def _configure_launcher(self) -> None:
        """The processes exist already. Lightning's launcher would also reset their threads."""

    def configure_ddp(self) -> None:
        pass

    def on_train_start(self) -> None:
        """Start from rank 0's weights, once the checkpoint and the losses have set them."""
        module = self.lightning_module
        assert isinstance(module, SkipGramModule)
        state = module.state_dict()
        if len(set(gather(int(state["steps_done"]), self.root_device))) > 1:
            raise InputError("not every process sees the checkpoint; out= must be on a shared disk")
        for tensor in (*state.values(), *module.loss_weights):
            distributed.broadcast(tensor.detach(), 0)

    def drift(self, tables: Sequence[Tensor]) -> None:
        """From here on each rank changes its own copy of these, until they are merged."""
        self.merger = self.merger or Merger(tables)

    def merge_if_due(self, slab: Slab) -> None:
        assert self.merger is not None
        self.merger.pending = True
        if (slab.step + 1) % self.merge_every == 0 or slab.step + 1 == slab.steps:
            self.merger.merge()

    def lightning_module_state_dict(self) -> dict[str, Any]:
        """Every rank calls this for a checkpoint, which must hold the work of all."""
        if self.merger:
            self.merger.merge()
        return super().lightning_module_state_dict()

    def on_train_end(self) -> None:
        if self.merger:  # training may have stopped between two merges
            self.merger.merge()

    def teardown(self) -> None:
        self.merger = None
        super().teardown()


def require_ranks(trainer: Trainer) -> None:
    """Under another strategy each process would go on with tables of its own, and say nothing."""
    if trainer.world_size > 1 and not isinstance(trainer.strategy, Ranks):
        advice = f"start them with torchrun or srun, and give the Trainer a {__name__}.Ranks"
        raise InputError(f"this strategy cannot keep several processes' vectors alike; {advice}")


def gather(number: int, device: torch.device) -> list[int]:
    """Each rank's number, in order."""
    numbers = torch.zeros(distributed.get_world_size(), dtype=torch.long, device=device)
    numbers[distributed.get_rank()] = number
    distributed.all_reduce(numbers)
    return numbers.tolist()


def sum_gradients(parameters: Iterable[Tensor]) -> None:
    """Give every rank the same sum. Only the rows that some rank touched travel."""
    for parameter in parameters:
        if parameter.grad is None:
            continue
        if not parameter.grad.is_sparse:
            distributed.all_reduce(parameter.grad)
            continue
        mine = parameter.grad.coalesce()
        touched = torch.zeros(len(parameter), dtype=torch.uint8, device=parameter.device)
        touched[mine.indices()[0]] = 1
        distributed.all_reduce(touched, distributed.ReduceOp.MAX)
        rows = touched.nonzero()[:, 0]
        values = parameter.new_zeros(len(rows), parameter.shape[1])
        values[torch.searchsorted(rows, mine.indices()[0])] = mine.values()
        distributed.all_reduce(values)
        parameter.grad = row_gradient(parameter, rows, values)
