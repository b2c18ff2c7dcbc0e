"""`gri map run=`: the config of a run that takes its vectors from another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.core.files import checksum
from gri.data.sources import language
from gri.runs import upgrade
from gri.runs.folder import RunFolder
from gri.runs.identity import INCIDENTAL, RECORDS, STOPPING, Difference, flatten, targets
from gri.runs.settings import DICTIONARIES, LANGUAGES, ORTHOGRAPHY, Settings
from gri.text.languages import find_language

AFTER_TRAINING = "graph", "convolution", "mapping", "retrieval"
KEYS = [key for key in Settings.model_fields if key not in (*INCIDENTAL, *RECORDS)]
_EDITING = ("corrections",)  # of one round; its verdicts are in `embeddings/`
_ALWAYS_TRAINED = "seed", "max_words", "normalization"
# These make the graph through which a loss pulls. The graph's other keys act after training.
_PULLING_GRAPH = "thr", "transductive", "weighted"
_ADVICE = {
    "seed": "set mapping.seed or retrieval.seed, or train again",
    "graph": "train again to change that, or take its vectors unsmoothed with graph.output=plain",
}


def parent_config(run: Path) -> dict[str, Any]:
    if (config := RunFolder(run.expanduser()).stored_config()) is None:
        raise InputError("no run here", run)
    return config


def with_training_of(run: Path, asked: Mapping[str, Any]) -> dict[str, Any]:
    """The config that a whole run would have, with the training of `run` and the rest as asked."""
    if run.expanduser().resolve() == Path(asked["out"]).expanduser().resolve():
        raise InputError("out= must be another folder than run=", run)
    parent = parent_config(run)
    config = {key: value for key, value in parent.items() if key not in (*RECORDS, *_EDITING)}
    config |= {
        key: asked[key] for key in (*KEYS, *AFTER_TRAINING, *INCIDENTAL, "command", "overrides")
    }
    stopping = {key: value for key, value in parent.get("trainer", {}).items() if key in STOPPING}
    config["trainer"] = config["trainer"] | stopping
    config["choices"] = parent.get("choices", {}) | {
        key: asked["choices"][key] for key in AFTER_TRAINING
    }
    config["checksums"] = parent["checksums"] | {"graph_vectors": _graph_checksum(asked)}
    if asked.get("corrections"):
        config |= {key: asked[key] for key in _EDITING}
        rounds = [parent["checksums"].get(name) for name in ("corrections", "earlier_corrections")]
        config["checksums"]["earlier_corrections"] = any(rounds) and fingerprint(rounds)
    config["checksums"] = {name: value for name, value in config["checksums"].items() if value}
    _require_same_training(parent, config, run)
    _require_own_parts_named(parent, config, run)
    for key in LANGUAGES:
        named, stored = language(key, asked["data"][key]), parent["data"].get(key)
        if named and named != (stored and find_language(str(stored))):
            raise InputError(
                f"data.{key} decided how its words were read, so it cannot change", run
            )
    for key in filter(asked["data"].get, ORTHOGRAPHY):
        if asked["data"][key] != parent["data"].get(key):
            raise InputError(
                f"data.{key} decided how its words were read, so it cannot change", run
            )
    return config | {
        "run": str(run),
        "new_dictionaries": {key: asked["data"][key] for key in DICTIONARIES if asked["data"][key]},
        "vectors_checksum": _vectors_checksum(run.expanduser(), parent),
    }


def _graph_checksum(config: Mapping[str, Any]) -> str | None:
    path = config["graph"].get("vectors")
    return checksum(Path(path).expanduser()) if path else None


def _vectors_checksum(run: Path, parent: Mapping[str, Any]) -> str:
    """Training on several threads does not repeat, so settings alone do not say which vectors."""
    vectors = RunFolder(run).embeddings / "source" / "vectors.npy"
    if vectors.exists():
        return checksum(vectors)
    if upgrade.is_recoverable(parent) and (run / "metrics.json").exists():
        return checksum(run / "metrics.json")
    raise InputError("this run has no embeddings/, or has not ended; run its command again", run)


def _require_same_training(parent: Mapping[str, Any], config: dict[str, Any], run: Path) -> None:
    pulled = "_target_" in parent.get("loss", {}) and parent.get("alpha", 1) < 1
    before, now = (_training_keys(each, pulled) for each in (parent, config))
    for key in before:
        if before[key] != now.get(key):
            advice = _ADVICE.get(key, "that shaped its vectors, so train again to change it")
            change = Difference(key, before[key], now.get(key))
            raise InputError(f"was trained with {change}; {advice}", run)


def _training_keys(config: Mapping[str, Any], pulled: bool) -> dict[str, Any]:
    keys = {key: config[key] for key in _ALWAYS_TRAINED}
    if pulled:
        keys["graph"] = bool(config["graph"])
        keys |= {f"graph.{key}": config["graph"].get(key) for key in _PULLING_GRAPH}
        if config["graph"]:
            keys |= flatten({"convolution": config["convolution"]})
        keys["checksums.graph_vectors"] = config["checksums"].get("graph_vectors")
    return keys


def _require_own_parts_named(parent: Mapping[str, Any], config: dict[str, Any], run: Path) -> None:
    """A stored file never chooses which code is run, so an added part must be typed again."""
    now = targets(config)
    typed = {each.lstrip("+").partition("=")[0] for each in config["overrides"]}
    untouched = () if "experiment" in typed else set(AFTER_TRAINING) - typed
    for key, target in targets({group: parent[group] for group in untouched}).items():
        if now.get(key) != target and not any(map(key.startswith, typed)):
            raise InputError(f"was made with {key}={target}; give that key again", run)
