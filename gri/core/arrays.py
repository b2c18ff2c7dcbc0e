"""Arrays and word lists on disk, with a version, without pickle, and without importing torch.

A folder has a memory-mapped `.npy` file for each array, and a manifest for the rest. A single
`.npz` file, which is read whole, serves small things and the cache.
"""

import json
import mmap
import os
import shutil
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array

from gri.core.errors import InputError, newer_format
from gri.core.files import write_text, writing

if TYPE_CHECKING:
    from torch import Tensor

Array: TypeAlias = "np.ndarray | Tensor"
Record = TypeVar("Record")

MANIFEST = "manifest.json"
ROW_MULTIPLE = 16  # floats in a cache line
BLOCK_ROWS = 8192  # 10 MB of vectors with 300 dimensions
_SPARSE = "data", "indices", "indptr", "shape"
_PLAIN = "json"  # the member of an `.npz` file that stands for the manifest


def as_numpy(array: Array) -> np.ndarray:
    """It shares the memory of a tensor on the CPU."""
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


def as_tensor(array: Array) -> "Tensor":
    """A stored array is copied, since torch cannot keep a tensor from being written to."""
    import torch

    if not isinstance(array, np.ndarray):
        return array
    return torch.from_numpy(array if array.flags.writeable else np.array(array))


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """Rows that start on a cache line. NumPy asks for huge pages too, which torch does not."""
    memory = np.zeros(rows * width + ROW_MULTIPLE, dtype=np.float32)
    start = -memory.ctypes.data // 4 % ROW_MULTIPLE
    return memory[start : start + rows * width].reshape(rows, width)


class LazyTensor:
    """A dataclass field that takes either kind of array, and makes a tensor when it is read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, array: Array) -> None:
        vars(instance)[self._name] = array

    def __get__(self, instance: object, owner: type | None = None) -> "Tensor":
        if instance is None:
            raise AttributeError(self._name)  # which tells `dataclass` that there is no default
        if (cached := f"_{self._name}_tensor") not in vars(instance):
            vars(instance)[cached] = as_tensor(held(instance, self._name))
        return vars(instance)[cached]


def held(instance: object, field: str) -> Array:
    """What a `LazyTensor` field was given."""
    return vars(instance)[field]


def save_folder(folder: Path, version: int, /, **parts: Any) -> None:
    """Each part is an array, a tensor, or anything that JSON can hold.

    An array that `open_folder` gave is hard-linked where the file system allows it. The manifest
    is written last, so a folder that has one is whole. Other files in the folder are left alone.
    """
    arrays, plain = _split(parts)
    with suppress(OSError):  # writing will give the cause
        (folder / MANIFEST).unlink()
    for name, array in arrays.items():
        with writing(folder / f"{name}.npy") as draft:
            if not _link(array, draft):
                np.save(draft, np.asarray(array, order="C"), allow_pickle=False)
    manifest = {"format_version": version, "arrays": list(arrays), "values": plain}
    write_text(folder / MANIFEST, json.dumps(manifest, ensure_ascii=False) + "\n")


def open_folder(folder: Path, version: int) -> dict[str, Any]:
    """The parts of a folder of this version or an earlier one, with its `format_version`.

    Arrays are read-only, and only the pages that are used are read.
    """
    with _decoding(folder / MANIFEST):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > version:
            raise newer_format(folder / MANIFEST)
        arrays = {name: _map(folder / f"{name}.npy") for name in manifest["arrays"]}
        return _Parts(
            folder / MANIFEST,
            manifest["values"] | arrays | {"format_version": manifest["format_version"]},
        )


def save_fields(folder: Path, version: int, record: Any, leave_out: Collection[str] = ()) -> None:
    """A dataclass as a folder. A dataclass or a sparse matrix in it gets a folder inside."""
    parts = {}
    for field in fields(record):
        if field.name in leave_out:
            continue
        if is_dataclass(field.type):
            save_fields(folder / field.name, version, getattr(record, field.name))
        elif field.type is csr_array:
            matrix = getattr(record, field.name)
            save_folder(folder / field.name, version, **{n: getattr(matrix, n) for n in _SPARSE})
        else:
            parts[field.name] = getattr(record, field.name)
    save_folder(folder, version, **parts)


def open_fields(folder: Path, version: int, kind: type[Record], /, **left_out: Any) -> Record:
    """The inverse of `save_fields`."""
    parts, values = open_folder(folder, version), dict(left_out)
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in left_out:
            continue
        if isinstance(field.type, type) and is_dataclass(field.type):
            values[field.name] = open_fields(folder / field.name, version, field.type)
        elif field.type is csr_array:
            values[field.name] = _open_sparse(folder / field.name, version)
        else:
            values[field.name] = parts[field.name]
    return kind(**values)


def _open_sparse(folder: Path, version: int) -> csr_array:
    *arrays, shape = map(open_folder(folder, version).__getitem__, _SPARSE)
    with _decoding(folder / MANIFEST):
        matrix = csr_array(tuple(arrays), tuple(shape))
        matrix.check_format()  # SciPy's loops trust the indices
        return matrix


def link_folder(folder: Path, copy: Path) -> None:
    """A copy that shares the files' disk space, where the file system allows it."""
    for file in sorted(folder.rglob("[!.]*"), key=lambda path: path.name == MANIFEST):
        if file.is_file():
            with writing(copy / file.relative_to(folder)) as draft:
                try:
                    draft.hardlink_to(file)
                except OSError:
                    shutil.copyfile(file, draft)


def row_blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    """One pass over an array. The pages of a stored one are let go as the pass leaves them."""
    for start in range(0, len(array), BLOCK_ROWS):
        yield array[start : start + BLOCK_ROWS]
        if hasattr(array, "file_status") and isinstance(array.base, mmap.mmap):
            array.base.madvise(mmap.MADV_DONTNEED)


def save_arrays(path: Path, version: int, /, **parts: Any) -> None:
    """As `save_folder`, in one `.npz` file."""
    arrays, plain = _split(parts)
    text = json.dumps({"format_version": version, **plain}, ensure_ascii=False)
    arrays[_PLAIN] = np.frombuffer(text.encode(), dtype=np.uint8)
    with writing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **arrays)


def read_arrays(path: Path, version: int) -> dict[str, Any]:
    """The parts of an `.npz` file of this version or an earlier one, with its `format_version`."""
    with _decoding(path), np.load(path, allow_pickle=False) as stored:
        parts = json.loads(stored[_PLAIN].tobytes())
        if parts["format_version"] > version:
            raise newer_format(path)
        return _Parts(path, parts | {name: stored[name] for name in stored if name != _PLAIN})


def load_arrays(path: Path, version: int) -> dict[str, Any]:
    """As `read_arrays`, with tensors."""
    parts = read_arrays(path, version)
    parts |= {name: as_tensor(part) for name, part in parts.items() if isinstance(part, np.ndarray)}
    return parts


class _Parts(dict[str, Any]):
    def __init__(self, path: Path, parts: dict[str, Any]) -> None:
        super().__init__(parts)
        self._path = path

    def __missing__(self, name: str) -> None:
        raise InputError(f"the file is damaged: it has no '{name}'", self._path)


def _split(parts: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    arrays = {name: as_numpy(part) for name, part in parts.items() if hasattr(part, "__dlpack__")}
    return arrays, {name: part for name, part in parts.items() if name not in arrays}


def _map(path: Path) -> np.ndarray:
    with _decoding(path):
        array = np.load(path, mmap_mode="r", allow_pickle=False)
        array.file_status = path.stat()  # a slice of the array does not inherit it
        return array


def _link(array: Any, path: Path) -> bool:
    """It fails between file systems, and if the array's file has been moved or replaced."""
    with suppress(AttributeError, OSError):
        if os.path.samestat(array.file_status, Path(array.filename).stat()):
            path.hardlink_to(array.filename)
            return True
    return False


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except PermissionError as error:
        raise InputError(f"cannot be read ({error.strerror})", path) from None
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        raise InputError("the file is damaged", path) from None
