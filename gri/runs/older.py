"""Presets and defaults change between releases. A run keeps the settings that it began with."""

import re
from collections.abc import Mapping
from typing import Any

from gri.core.release import VERSION
from gri.runs.identity import INCIDENTAL, PATHS, RECORDS, is_shipped

# What a run of format 1 did, for the keys that it lacks.
FORMAT_1_SETTINGS = {"normalization": 1, "split": "muse"}
# What the graphs of gri 0.1 did, for the keys that their files have gained.
_OLD_GRAPHS = "inductive", "transductive"
_OLD_GRAPH_SETTINGS = {"affixes": "after", "target_weight": 0, "rounds": 0}
_PRESETS = "experiment", "data"  # choices that set keys outside their own group


def with_stored_settings(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, Any]:
    """`asked`, with another release's values for all that is typed now as it was then."""
    release = stored.get("settings_from", stored["versions"].get("gri"))
    choices, now = stored.get("choices", {}), asked.get("choices", {})
    if release == VERSION or any(choices.get(group) != now.get(group) for group in _PRESETS):
        return dict(asked)
    retyped = {re.split(r"[.=]", each)[0] for each in _typed(stored) ^ _typed(asked)}
    passed = {*INCIDENTAL, *RECORDS, *PATHS, "checksums", "code", *retyped}
    kept = {
        key: value
        for key, value in stored.items()
        # A stored file never chooses which of the user's code is run.
        if key in asked and key not in passed and is_shipped({key: value})
    }
    return {**asked, **kept, "settings_from": release}


def with_old_graph(stored: Mapping[str, Any]) -> dict[str, Any]:
    """`stored`, with the steps that came after it turned off."""
    if stored.get("choices", {}).get("graph") not in _OLD_GRAPHS or not stored.get("graph"):
        return dict(stored)
    return {**stored, "graph": _OLD_GRAPH_SETTINGS | stored["graph"]}


def _typed(config: Mapping[str, Any]) -> set[str]:
    return {re.sub(r"^\++|['\"\s]", "", each) for each in config.get("overrides", ())}
