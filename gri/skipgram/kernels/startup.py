"""Before the Triton kernel trains anything, it must take the steps that plain torch takes."""

from dataclasses import replace
from itertools import product

import numpy as np
import torch

from gri.core.errors import InputError
from gri.data.slabs import Slab
from gri.skipgram.kernels.gpu import GpuKernel
from gri.skipgram.kernels.torch_waves import TorchWaves
from gri.skipgram.module import SkipGramModule
from gri.skipgram.subwords import Pieces

TOLERANCE = 0.01  # of the change in the weights; tensor cores keep 10 bits of each factor
_ADVICE = "engine=exact trains on the GPU in plain torch"
# Words of one to five syllables, so that some have more pieces than a program reads at once.
_WORDS = ["".join(each) for size in range(1, 6) for each in product(("ka", "mi"), repeat=size)]
_IDS, _LINE, _WAVE = 90, 11, 3  # two waves of three tiles, with lines that cross them
_RATE = 0.05


def check_kernel(module: SkipGramModule) -> None:
    """Raise unless the kernel works here, compiled as this module will need it.

    It trains a small module of the same shape, and leaves this one as it is.
    """
    small = _small_like(module)
    ids = np.random.default_rng(0).integers(len(_WORDS), size=_IDS, dtype=np.int32)
    ids[_LINE::_LINE] = -1
    slab = Slab(ids, step=0, steps=10**6, words=_IDS, seed=(0,))  # of a long run: whole waves
    try:
        errors = relative_errors(small, slab, _RATE, _WAVE)
    except ImportError as error:
        cause = f"needs Triton, which comes with torch's CUDA builds for Linux ({error})"
        raise InputError(f"engine=fused on a GPU {cause}; {_ADVICE}") from None
    except torch.OutOfMemoryError:
        raise  # no fault of the kernel's
    except Exception as error:  # Triton passes on those of its compilers and of the driver
        lines = str(error).strip().splitlines() or [type(error).__name__]
        if lines[0].startswith("CUDA error"):  # torch's own, whose cause comes first
            build = f"this torch is built for CUDA {torch.version.cuda}"
            advice = "install one that supports the card and its driver"
            raise InputError(
                f"the GPU cannot be used ({lines[0]}); {build}, so {advice}"
            ) from error
        said = lines[-1]
        needs = "Triton needs a C compiler, Python's headers and a card that it supports"
        cause = f"the GPU kernel of engine=fused cannot run here ({said})"
        raise InputError(f"{cause}. {needs}; {_ADVICE}") from error
    if not all(error < TOLERANCE for error in errors):  # so that NaN fails too
        cause = f"its steps differ from plain torch's by {np.max(errors):.0%} on this card"
        raise InputError(f"the GPU kernel of engine=fused failed its check: {cause}; {_ADVICE}")


def relative_errors(module: SkipGramModule, slab: Slab, rate: float, tiles: int) -> list[float]:
    """How far the kernel's change of each table is from plain torch's, in waves of `tiles`."""
    tables = [table.detach() for table in (module.inputs, module.contexts)]
    starts, moves = [table.clone() for table in tables], []
    for kind in (GpuKernel, TorchWaves):
        kind(module, tiles)(slab, rate)
        moves.append([table - start for table, start in zip(tables, starts, strict=True)])
        for table, start in zip(tables, starts, strict=True):
            table.copy_(start)
    return [float((ours - plain).norm() / plain.norm()) for ours, plain in zip(*moves, strict=True)]


def _small_like(module: SkipGramModule) -> SkipGramModule:
    settings = replace(module.settings, sample=0)
    pieces = Pieces.with_ngrams(_WORDS, 2, 5) if module.pieces.ngrams else None
    small = SkipGramModule(np.full(len(_WORDS), 10), settings, module.engine, pieces=pieces)
    random = torch.Generator().manual_seed(0)
    for table in (small.inputs, small.contexts):  # contexts at zero would hide half of the work
        table.detach()[:, : settings.dim].normal_(std=settings.dim**-0.5, generator=random)
    small.held[::10] = True
    return small.to(module.device)
