"""The runs under a folder, grouped into settings and ranked on dev. Test never ranks anything."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan, nan
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from gri.core.cache import fingerprint
from gri.core.errors import InputError
from gri.reporting.rerun import rerun_command
from gri.runs.identity import decisive, flatten
from gri.runs.run import Run

LEAK_MARK = "†"
_MARKERS = {"metrics.json", "error.txt", "config.yaml"}
_INSIDE_A_RUN = {"wandb", "model", "embeddings", "upgraded"}
_GROUPS = "data", "loss", "graph", "convolution", "engine", "mapping", "retrieval", "callbacks"


@dataclass(frozen=True, eq=False)
class Setting:
    """Runs that differ only in their seed."""

    keys: dict[str, str]  # those in which the sweep's settings differ
    runs: list[Run]
    all_keys: dict[str, str] = field(default_factory=dict)  # with those that all settings share

    @property
    def seeds(self) -> list[int]:
        return [run.config["seed"] for run in self.runs]

    @property
    def mark(self) -> str:
        return LEAK_MARK * self.leaked

    @property
    def leaked(self) -> bool:
        return self.runs[0].metrics["saw_test_dictionary"]

    @property
    def name(self) -> str:
        pairs = " ".join(f"{key}={value}" for key, value in self.keys.items() if value)
        return (pairs or self.runs[0].path.resolve().name) + f" {LEAK_MARK}" * self.leaked

    @property
    def command(self) -> str | None:
        return rerun_command(self.runs[0].config)

    def values(self, group: str, key: str) -> list[float]:
        return [run.metrics[group][key] for run in self.runs if key in run.metrics.get(group, {})]

    def mean(self, group: str, key: str) -> float:
        return fmean(self.values(group, key) or [nan])

    def percent(self, split: str, key: str) -> str:
        """The mean over seeds, and their standard deviation if there are several."""
        sample = [100 * value for value in self.values(split, key)]
        deviation = f" ± {stdev(sample):.1f}" if len(sample) > 1 else ""
        return f"{fmean(sample):.1f}{deviation}" if sample else "–"


@dataclass(frozen=True)
class Ranking:
    """The settings that share a dev dictionary, the best first and those that leak last."""

    settings: list[Setting]
    by: str

    @property
    def best(self) -> Setting | None:
        first = self.settings[0]
        return None if first.leaked or isnan(first.mean("dev", self.by)) else first

    @property
    def verdict(self) -> str:
        if self.best:
            return f"Best on dev: {self.best.name}"
        if self.settings[0].leaked:
            return "No setting is recommended: every one saw the test dictionary."
        return "No setting is recommended: there is no dev dictionary, and test must not choose."

    def place(self, setting: Setting) -> str:
        """Settings that tie share a place."""
        mean = setting.mean("dev", self.by)
        if setting.leaked or isnan(mean):
            return LEAK_MARK if setting.leaked else "–"
        fair = (other.mean("dev", self.by) for other in self.settings if not other.leaked)
        return str(1 + sum(other > mean for other in fair))


class Sweep:
    def __init__(self, path: str | Path, by: str = "p1", others: Sequence[Path] = ()) -> None:
        """`others` are more folders, whose runs are ranked with those under `path`."""
        self.path, self.by = Path(path).expanduser(), by
        if not self.path.is_dir():
            cause = "this is a file, not a folder" if self.path.exists() else "no such folder"
            raise InputError(cause, self.path)
        self.runs: list[Run] = []
        self.troubles: dict[Path, str] = {}  # the jobs with no result, and why
        for folder in _job_folders(self.path, others):
            self._open(folder)
        if not self.runs and not self.troubles:
            raise InputError("there are no runs in this folder", self.path)
        keys = _deciding_keys(self.runs)
        self.repeats = _repeats(keys)
        self.runs = [run for run in self.runs if run.path not in self.repeats]
        self.settings = _settings({run: keys[run] for run in self.runs})

    @property
    def rankings(self) -> list[Ranking]:
        """Scores on different dev dictionaries do not compare, so each has its own ranking."""

        def order(setting: Setting) -> tuple[bool, float]:
            return setting.leaked, -fmean(setting.values("dev", self.by) or [0])

        tasks: dict[str | None, list[Setting]] = {}
        for setting in self.settings:
            tasks.setdefault(_dev_words(setting.runs[0]), []).append(setting)
        return [Ranking(sorted(settings, key=order), self.by) for settings in tasks.values()]

    def short_name(self, folder: Path) -> Path:
        return folder.relative_to(self.path) if folder.is_relative_to(self.path) else folder

    def table(self) -> pd.DataFrame:
        """A row for each run: the keys that vary, its seed, its scores and its measures."""
        return pd.DataFrame(
            {**setting.keys, "seed": run.config["seed"], "path": run.path} | flatten(run.metrics)
            for setting in self.settings
            for run in setting.runs
        )

    def _open(self, folder: Path) -> None:
        error = folder / "error.txt"
        if (folder / "metrics.json").exists():
            try:
                self.runs.append(_checked(Run(folder)))
            except InputError as fault:
                self.troubles[folder] = f"unreadable: {fault}".replace(f"{folder}{os.sep}", "")
        elif error.exists():
            lines = error.read_text(encoding="utf-8", errors="replace").strip().splitlines()
            self.troubles[folder] = f"failed: {lines[-1]}" if lines else "failed"
        else:
            self.troubles[folder] = "unfinished"


def _job_folders(root: Path, others: Sequence[Path]) -> Iterator[Path]:
    """Each once, however many links lead to it, and under its own name if that is under `root`."""
    seen, tops = set(), [root, *others]
    for top in tops:
        for name, children, files in os.walk(top):
            folder = Path(name)
            if folder.resolve() in seen:
                children.clear()
                continue
            seen.add(folder.resolve())
            is_job = _MARKERS & set(files) and _is_ours(folder)
            inner = _INSIDE_A_RUN if is_job else set()
            children[:] = sorted(each for each in children if each[0] != "." and each not in inner)
            links = [folder / each for each in children if (folder / each).is_symlink()]
            tops += [link for link in links if not root.resolve().is_relative_to(link.resolve())]
            if is_job:
                yield folder


def _is_ours(folder: Path) -> bool:
    """Other tools write files named config.yaml and metrics.json too."""
    config = folder / "config.yaml"
    stamped = config.is_file() and config.read_bytes().startswith(b"format_version:")
    return stamped or any((folder / name).exists() for name in ("error.txt", "lexicon.tsv"))


def _checked(run: Run) -> Run:
    """A table needs these. Whatever else is damaged shows when the run itself is opened."""
    config, metrics = run.config, run.metrics
    has_tables = all(isinstance(config.get(key), dict) for key in ("checksums", "data", "loss"))
    if not (has_tables and isinstance(config.get("seed"), int) and "thr" in config):
        raise InputError("config.yaml lacks some of its keys")
    if {"dev", "test"} & set(config["checksums"]) and not {"dev", "test"} & set(metrics):
        raise InputError("metrics.json has no scores")
    return run


def _deciding_keys(runs: Sequence[Run]) -> dict[Run, dict[str, Any]]:
    """The dotted keys that say what each run is. A user's code is a key of its group.

    Code inside gri counts only if runs of one release disagree on it, since then it was edited.
    """

    def definitions(run: Run) -> Iterator[tuple[str, str, str]]:
        release = run.config.get("versions", {}).get("gri")
        for group, digest in run.config.get("definitions", {}).items():
            target = run.config.get(group, {}).get("_target_")
            yield f"{release} {group} {target}", group, digest

    versions = Counter(name for name, *_ in {each for run in runs for each in definitions(run)})
    keys = {}
    for run in runs:
        config = run.config
        edited = {group: digest for name, group, digest in definitions(run) if versions[name] > 1}
        code = config.pop("code", {}) | edited
        keys[run] = decisive(config) | {f"{group}.code": code[group] for group in code}
    return keys


def _dev_words(run: Run) -> str | None:
    """A name that runs share if they have the same dev words."""
    if "dev" not in run.metrics:
        return None
    checksums = run.config["checksums"]
    if "dev" in checksums or "train" in checksums:
        return checksums.get("dev", checksums.get("dictionary"))
    return f"{checksums.get('dictionary')} {run.config.get('split')}"


def _repeats(keys: Mapping[Run, dict[str, Any]]) -> dict[Path, Path]:
    """For each run that has another's settings and seed, that other.

    A copy, or a second run with the same seed, is no new evidence. Scores play no part in which
    is kept: the first that was trained, or else the first.
    """
    kept: dict[str, Run] = {}
    repeats = {}
    for run in sorted(keys, key=lambda run: bool(run.config.get("run"))):
        first = kept.setdefault(fingerprint(keys[run]), run)
        if first is not run:
            repeats[run.path] = first.path
    return repeats


def _settings(keys: Mapping[Run, dict[str, Any]]) -> list[Setting]:
    groups: dict[str, list[Run]] = {}
    for run in sorted(keys, key=lambda run: run.config["seed"]):
        shared = {key: value for key, value in keys[run].items() if not _is_seed(key)}
        groups.setdefault(fingerprint(shared), []).append(run)
    described = [_described(first.config, keys[first]) for first, *_ in groups.values()]
    shown = _telling_keys(described)
    return [
        Setting({key: typed.get(key, "") for key in shown}, group, _preset(group[0]) | typed)
        for typed, group in zip(described, groups.values(), strict=True)
    ]


def _preset(run: Run) -> dict[str, str]:
    """It names a setting, but does not tell two apart: its keys do."""
    preset = run.config.get("choices", {}).get("experiment")
    return {"experiment": preset} if preset else {}


def _is_seed(key: str) -> bool:
    return key.rpartition(".")[2] == "seed"  # a group's own seed follows the run's


def _described(config: dict[str, Any], flat: dict[str, Any]) -> dict[str, str]:
    """The keys as they would be typed, the groups' choices first."""
    choices, files = config.get("choices", {}), config["data"] | config.get("new_dictionaries", {})
    keys = {group: choices[group] for group in _GROUPS if group in choices}
    for key, value in flat.items():
        group, _, name = key.partition(".")
        if group == "checksums":
            path = files.get(name) or config.get(name)
            # Two files of one name may differ, so a little of the checksum is shown.
            keys[f"data.{name}"] = f"{Path(str(path or '')).name}@{value[:4]}"
        elif name == "code":
            keys[key] = str(value)[:4]
        elif name == "_target_":
            keys[key if group in keys else group] = value.rpartition(".")[2]
        elif not _is_seed(key) and (key != "graph.thr" or value != flat["thr"]):
            keys[key] = "null" if value is None else str(value).lower().replace(" ", "")
    return keys


def _telling_keys(described: Sequence[dict[str, str]]) -> list[str]:
    """The keys that vary, but for those that only follow from a group's choice.

    A top-level key that older runs merely lack is shown only if nothing else parts the settings.
    """

    def varies(key: str, lack_counts: bool) -> bool:
        group = key.rpartition(".")[0].partition(".")[0]
        seen: dict[str | None, set[str | None]] = {}
        for keys in described:
            if key in keys or group or lack_counts:
                seen.setdefault(keys.get(group), set()).add(keys.get(key))
        return any(len(values) > 1 for values in seen.values())

    every = dict.fromkeys(key for keys in described for key in keys)
    telling = [key for key in every if varies(key, lack_counts=False)]
    if len({tuple(map(keys.get, telling)) for keys in described}) == len(described):
        return telling
    return [key for key in every if varies(key, lack_counts=True)]
