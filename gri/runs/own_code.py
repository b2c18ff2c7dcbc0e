"""Checksums of the code behind a run's components. A user's own is an input, like any file."""

import ast
import inspect
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from hydra.utils import get_object

from gri.core.cache import fingerprint
from gri.core.files import checksum
from gri.core.sources import source_checksum
from gri.runs.identity import targets
from gri.runs.settings import GROUPS

_PACKAGES = {
    "reading": ("text", "formats", "data"),
    "engine": ("skipgram",),
    "loss": ("isomorphism",),
    "graph": ("graph", "language"),
    "mapping": ("mapping", "geometry"),
    "retrieval": ("induction", "language", "lexicon"),
    "scores": ("stages", "evaluation"),
}
_VERSIONED = "gri", "torch", "pytorch_lightning", "torch_geometric"  # a run records their releases
_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def own_code(groups: Mapping[str, Any]) -> dict[str, str]:
    """A checksum for each of these groups that names code from outside gri."""
    found: dict[str, list[str]] = {}
    for key, target in targets(groups).items():
        if target.partition(".")[0] not in _VERSIONED:
            found.setdefault(key.partition(".")[0], []).extend(_checksums(get_object(target)))
    return {group: fingerprint(checksums) for group, checksums in found.items()}


def definitions(groups: Mapping[str, Any]) -> dict[str, str]:
    """The same for the code inside gri, which a checkout's owner may edit.

    A loss or a mapping also counts as it is loaded, since a notebook may replace one.
    """
    found = {
        group: source_checksum(*packages)
        for group, packages in _PACKAGES.items()
        if group not in GROUPS or "_target_" in groups.get(group, {})
    }
    for group in ("loss", "mapping"):
        if (target := groups.get(group, {}).get("_target_", "")).startswith("gri."):
            found[group] = fingerprint([found[group], _definition(get_object(target))])
    return found


def _checksums(component: Any) -> list[str]:
    module = getattr(component, "__module__", "__main__")
    if module == "__main__":  # the rest of a script or a notebook is no part of the component
        return _definition(component)
    return sorted(map(checksum, _files(module).values()))


def _definition(component: Any) -> list[str]:
    """The source of a function, or of a class's methods."""
    is_class = inspect.isclass(component)
    members = vars(component).values() if is_class else [component]
    functions = [inspect.unwrap(each) for each in members if inspect.isfunction(each)]
    try:
        return [inspect.getsource(each) for each in functions]
    except OSError:  # typed at a prompt, which keeps no source
        return [
            repr([code.co_code, code.co_names, *filter(_is_plain, code.co_consts)])
            for code in (each.__code__ for each in functions)
        ]


def _is_plain(constant: object) -> bool:
    return isinstance(constant, str | int | float | tuple)


def _files(module: str) -> dict[str, Path]:
    """A module's file, and those of all that it imports, but for gri and installed libraries."""
    package, files, waiting = module.partition(".")[0], {}, [module]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in files or top == "gri" or (top != package and _is_installed(top)):
            continue
        if path := _file_of(name):
            files[name] = path
            waiting += _imports(path, name) if path.suffix == ".py" else []
    return files


def _is_installed(package: str) -> bool:
    path = _file_of(package)
    return path is not None and any(map(path.is_relative_to, _INSTALLED))


def _file_of(module: str) -> Path | None:
    with suppress(ImportError, ValueError):  # `from a import b` may name no module
        if (spec := find_spec(module)) and spec.has_location and spec.origin:
            return Path(spec.origin)
    return None


def _imports(path: Path, module: str) -> Iterator[str]:
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield from (parent, *(f"{parent}.{alias.name}" for alias in node.names))
