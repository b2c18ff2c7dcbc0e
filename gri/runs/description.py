"""What `config.yaml` holds: a run's settings, and checksums of its files and its own code."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

from gri.core.files import checksum, each_file
from gri.core.release import VERSION
from gri.data.sources import DataFiles
from gri.runs.identity import FORMAT_VERSION
from gri.runs.own_code import definitions, own_code
from gri.runs.parts import build
from gri.runs.settings import DICTIONARIES, SPELLING_FILES

_LIBRARIES = "torch", "pytorch-lightning", "torch-geometric", "numba", "numpy", "scikit-learn"
# The groups whose code a command runs. That of `data` counts through the files that it gives.
_CODE = {
    "train": ("loss", "engine", "graph", "convolution", "callbacks", "mapping", "retrieval"),
    "map": ("graph", "convolution", "mapping", "retrieval"),
    "embed": ("engine",),
}


def describe(config: Mapping[str, Any], checksums: Mapping[str, str]) -> dict[str, Any]:
    """What `config` has from the run that it maps again is kept, unless it is given anew."""
    command = config.get("command", "train")
    groups = {group: config[group] for group in _CODE[command] if group in config}
    trained = {group: code for group, code in config.get("code", {}).items() if group not in groups}
    return {
        "format_version": FORMAT_VERSION,
        **config,
        "checksums": {**config.get("checksums", {}), **checksums},
        "code": trained | own_code(groups),
        "definitions": definitions(groups),
        "versions": {"gri": VERSION} | _library_versions(),
    }


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def describe_job(config: Mapping[str, Any]) -> dict[str, Any]:
    """`describe`, with the checksums of the files that the config names."""
    return describe(config, {name: checksum(path) for name, path in input_files(config).items()})


def input_files(config: Mapping[str, Any]) -> dict[str, Any]:
    """What a job reads under each key. Files that are to be downloaded are fetched now."""
    if config["command"] == "train":
        typed: dict[str, Any] = build(config, "data", DataFiles).paths
    elif config["command"] == "embed":
        typed = {"text": config["text"], "spelling": config.get("spelling")}
    elif config.get("run"):
        typed = dict(config["new_dictionaries"])
    else:
        typed = {name: config["data"].get(name) for name in (*DICTIONARIES, *SPELLING_FILES)}
        typed |= {side: config[side] for side in ("source", "target")}
    typed["corrections"] = config.get("corrections")
    typed["graph_vectors"] = config.get("graph", {}).get("vectors")
    paths = {name: each_file(path) for name, path in typed.items() if path}
    return {name: each[0] if len(each) == 1 else tuple(each) for name, each in paths.items()}
