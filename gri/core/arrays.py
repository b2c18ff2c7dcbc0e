"""Tensors and word lists in one `.npz` file, with a version and without pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gri.core.errors import InputError, newer_format
from gri.core.files import writing

_PLAIN = "json"  # the member that holds the version, and every value that is not a tensor


def save_arrays(path: Path, version: int, /, **parts: Any) -> None:
    """Each part is a tensor, or anything that JSON can hold."""
    arrays: dict[str, Any] = {
        name: part.detach().cpu().numpy()
        for name, part in parts.items()
        if isinstance(part, Tensor)
    }
    plain = {name: part for name, part in parts.items() if name not in arrays}
    text = json.dumps({"format_version": version, **plain}, ensure_ascii=False)
    arrays[_PLAIN] = np.frombuffer(text.encode(), dtype=np.uint8)
    with writing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)


def load_arrays(path: Path, version: int) -> dict[str, Any]:
    """The parts of a file of this version or an earlier one, with its `format_version`."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            parts = json.loads(stored[_PLAIN].tobytes())
            parts |= {name: torch.from_numpy(stored[name]) for name in stored if name != _PLAIN}
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        raise InputError("the file is damaged", path) from None
    if parts["format_version"] > version:
        raise newer_format(path)
    return parts
