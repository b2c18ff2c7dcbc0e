"""What makes two runs the same run: the settings that decide the result, and the inputs' bytes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PACKAGE = Path(__file__).parents[1]
# A wheel has `conf` inside the package, and a checkout has it beside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

FORMAT_VERSION = 3  # of a run
INCIDENTAL = "out", "threads", "logger", "trainer"  # where a run goes, and how fast
# The keys of `trainer` that are not incidental.
STOPPING = "max_steps", "max_time", "min_steps", "min_epochs"
RECORDS = (
    *("format_version", "versions", "command", "choices", "overrides"),
    *("definitions", "settings_from", "first_checkpoint", "vectors_checksum"),
)
# Checksums stand for these.
PATHS = (
    *("data", "source", "target", "text", "spelling", "run"),
    *("new_dictionaries", "corrections", "graph.vectors"),
)
_READING = [  # these choose how words are read
    f"data.{side}_{key}"
    for side in ("source", "target")
    for key in ("lang", "letters", "keep_case")
]
_STOPPING = tuple(f"trainer.{key}" for key in STOPPING)
# A checkpoint outlives an edit to the readers, since it is held to its corpus by itself.
_AFTER_TRAINING = (
    *("mapping.", "hold_target", "lexicon_", "write_vectors"),
    *("code.mapping", "code.retrieval", "code.scores", "code.reading"),
)


@dataclass(frozen=True)
class Difference:
    key: str
    stored: Any
    asked: Any

    def __str__(self) -> str:
        group, _, name = self.key.rpartition(".")
        if group == "checksums":
            return f"another {name} file" if self.stored else f"no {name} file"
        if group == "code":
            return f"other code for its {name}"
        if name == "vectors_checksum":
            return "other vectors"
        key = group if name == "_target_" else self.key
        return f"{key}={_shown(self.stored)}, not {_shown(self.asked)}"


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as dotted ones, which is how they are typed."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def decisive(config: Mapping[str, Any]) -> dict[str, Any]:
    """The dotted keys of a `config.yaml` that say what the run is."""
    passed = {*INCIDENTAL, *RECORDS, *PATHS}
    return {
        key: value
        for key, value in flatten(config).items()
        if key in _READING
        or (key in _STOPPING and value is not None)
        or not ({key, key.partition(".")[0]} & passed or "._partial_" in key)
    }


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[Difference]:
    """How two configs differ. A key that gri has gained since `stored` had its default there."""
    same_release = stored.get("versions", {}).get("gri") == asked.get("versions", {}).get("gri")
    before, now = (_compared(config, same_release) for config in (stored, asked))

    def differs(key: str) -> bool:
        if before.get(key) == now.get(key):
            return False
        if key.startswith("code."):
            return key in before and key in now  # format 1 has none; else the _target_ differs
        is_never_default = key.startswith(("checksums.", "vectors_checksum", "callbacks."))
        if is_never_default or _is_group_target(key):
            return True
        if key not in before:
            return not _is_default(key, now)
        return key in now or same_release  # otherwise gri has dropped the key

    found = [Difference(key, before.get(key), now.get(key)) for key in now | before if differs(key)]
    # The keys and the code of two different classes have nothing to do with each other.
    swapped = {each.key.partition(".")[0] for each in found if _is_group_target(each.key)}
    return [
        each
        for each in found
        if _is_group_target(each.key)
        or each.key.removeprefix("code.").partition(".")[0] not in swapped
    ]


def of_training(changes: list[Difference]) -> list[Difference]:
    """Those on which a checkpoint depends."""
    return [change for change in changes if not change.key.startswith(_AFTER_TRAINING)]


def targets(config: Mapping[str, Any]) -> dict[str, str]:
    """The functions and classes that a config names, by dotted key."""
    return {key: value for key, value in flatten(config).items() if key.endswith("._target_")}


def is_shipped(groups: Mapping[str, Any]) -> bool:
    """Whether these groups name only what gri's own files do, and so are safe to build."""
    return all(
        any(target in shipped.values() for shipped in _shipped(key.partition(".")[0]))
        for key, target in targets(groups).items()
    )


def _compared(config: Mapping[str, Any], same_release: bool) -> dict[str, Any]:
    """Code inside gri counts only within a release, where a change to it is the user's."""
    code = config.get("definitions", {}) if same_release else {}
    own = config.get("code", {})
    both = {group: f"{own[group]} {code[group]}" for group in own.keys() & code.keys()}
    records = {"code": code | both, "vectors_checksum": config.get("vectors_checksum")}
    return decisive(config) | flatten(records)


def _is_group_target(key: str) -> bool:
    return key.partition(".")[2] == "_target_"


def _is_default(key: str, config: Mapping[str, Any]) -> bool:
    group, _, name = key.partition(".") if "." in key else ("", "", key)
    return any(
        shipped[name] == config[key] or str(shipped[name]).startswith("${")
        for shipped in _shipped(group)
        if name in shipped and shipped.get("_target_") == config.get(f"{group}._target_")
    )


@cache
def _shipped(group: str) -> list[dict[str, Any]]:
    texts = (path.read_text(encoding="utf-8") for path in (CONF / group).glob("*.yaml"))
    return [flatten(yaml.safe_load(text) or {}) for text in texts]


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value.rpartition(".")[2] if value.startswith("gri.") else value
    return "none" if value is None else str(value).lower().replace(" ", "")
