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

_WHERE_AND_HOW_FAST = "out", "threads", "logger", "trainer"
_RECORDS = "format_version", "versions", "command", "choices", "overrides"
_PATHS = "data", "source", "target", "graph.vectors"  # their checksums stand for them
_LANGUAGES = "data.source_lang", "data.target_lang"  # which choose the tokenisers


@dataclass(frozen=True)
class Difference:
    key: str
    stored: Any
    asked: Any

    def __str__(self) -> str:
        group, _, name = self.key.rpartition(".")
        if group == "checksums":
            return f"another {name} file" if self.stored else f"no {name} file"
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
    passed = {*_WHERE_AND_HOW_FAST, *_RECORDS, *_PATHS}
    return {
        key: value
        for key, value in flatten(config).items()
        if key in _LANGUAGES or not ({key, key.partition(".")[0]} & passed or "._partial_" in key)
    }


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[Difference]:
    """How two configs differ. A key that gri has gained since `stored` had its default there."""
    before, now = decisive(stored), decisive(asked)
    same_release = stored.get("versions", {}).get("gri") == asked.get("versions", {}).get("gri")

    def differs(key: str) -> bool:
        if before.get(key) == now.get(key):
            return False
        if key.startswith("checksums.") or key.endswith("._target_"):
            return True
        if key not in before:
            return not _is_default(key, now)
        return key in now or same_release  # otherwise gri has dropped the key

    found = [Difference(key, before.get(key), now.get(key)) for key in now | before if differs(key)]
    # The keys of two different classes have nothing to do with each other.
    swapped = {each.key.removesuffix("._target_") for each in found if "._target_" in each.key}
    return [
        each
        for each in found
        if each.key.endswith("._target_") or each.key.partition(".")[0] not in swapped
    ]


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
