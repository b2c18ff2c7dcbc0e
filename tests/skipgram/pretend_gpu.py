"""A pretend CUDA device: its tensors are on the CPU, but torch's rules for devices are enforced.

It finds what a real one would refuse, such as mixed devices or `.numpy()`, and nothing more.
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type"}


class Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        generator = super().__new__(cls)
        generator.on_gpu = _is_cuda(device)
        return generator

    def __init__(self, device="cpu"):
        pass


def _is_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


def _on_gpu(value):
    return getattr(value, "on_gpu", False)


def _placed(result, on_gpu):
    for leaf in tree_leaves(result):
        if isinstance(leaf, Tensor):
            leaf.on_gpu = on_gpu
    return result


class PretendGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.used = set()  # the names of the functions that ran on it

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in ("__get__", "__set__"):
            return self._attribute(function, *args)
        if name in ("to", "cpu"):
            return self._move(name, *args, **kwargs)
        if name in ("numpy", "__array__") and _on_gpu(args[0]):
            raise TypeError("can't convert a cuda tensor to numpy")
        if name in MAY_MIX:
            return function(*args, **kwargs)

        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        on_gpu = any(map(_on_gpu, tensors))
        if kwargs.get("device") is not None:
            on_gpu, kwargs = _is_cuda(kwargs["device"]), kwargs | {"device": CPU}
        elif on_gpu:
            _require_one_device(name, args, tensors)
        if kwargs.get("generator") and _on_gpu(kwargs["generator"]) != on_gpu:
            raise RuntimeError(f"{name}: the generator is on another device")
        if on_gpu:
            self.used.add(name)
        return _placed(function(*args, **kwargs), on_gpu)

    def _attribute(self, function, tensor, *value):
        name, on_gpu = getattr(function.__self__, "__name__", ""), _on_gpu(tensor)
        if value:
            if name == "data":
                tensor.on_gpu = _on_gpu(value[0])
            return function(tensor, *value)
        answers = {"device": CUDA, "is_cuda": True, "is_cpu": False} if on_gpu else {}
        return answers[name] if name in answers else _placed(function(tensor), on_gpu)

    def _move(self, name, tensor, *args, **kwargs):
        on_gpu, dtype = name == "to" and _on_gpu(tensor), tensor.dtype
        for value in (*args, *kwargs.values()):
            if isinstance(value, Tensor):
                on_gpu, dtype = _on_gpu(value), value.dtype
            elif isinstance(value, str | torch.device):
                on_gpu = _is_cuda(value)
            elif isinstance(value, torch.dtype):
                dtype = value
        return _placed(tensor.to(dtype, copy=on_gpu != _on_gpu(tensor)), on_gpu)


def _require_one_device(name, args, tensors):
    """As in torch, a CPU scalar goes with anything, and a CPU index with a GPU tensor."""
    indexing = name in ("__getitem__", "__setitem__")
    if indexing:
        tensors = [args[0], *(value for value in args[2:] if isinstance(value, Tensor))]
    if (indexing and not _on_gpu(args[0])) or any(t.dim() and not _on_gpu(t) for t in tensors):
        raise RuntimeError(f"{name}: expected all tensors to be on the same device")
