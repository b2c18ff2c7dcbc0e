"""`--help`, from the settings class and the config files, so that it cannot disagree with them."""

import inspect
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from gri.commands.system import keys
from gri.commands.system.arguments import choices
from gri.commands.system.definition import Definition

_SWEEPS = "sweep over lists of values; add hydra/launcher=slurm for a cluster"
_SEARCHES = "or hydra/sweeper=search for Optuna"
_FLAGS = [
    ("--cfg", "print every key's value, and run nothing"),
    ("--config-dir FOLDER", "more config files: your own choices and presets"),
]
_LAUNCHER = "--cfg hydra", "print the launcher's keys"


def command_help(command: Definition[Any], folders: Sequence[Path], with_flags: bool) -> str:
    groups = [f"  {group}={'|'.join(choices(group, folders))}" for group in command.groups]
    flags = _FLAGS if with_flags else []
    if with_flags and command.outputs:
        searches = [("", _SEARCHES)] if command.outputs.score_name else []
        flags = [("-m", _SWEEPS), *searches, _FLAGS[0], _LAUNCHER, *_FLAGS[1:]]
    listed = _keys(command, folders)
    width = max(len(left) for left, _ in [*listed, *flags])
    tables = [
        [f"  {left:{width}}  {right}".rstrip() for left, right in rows] for rows in (listed, flags)
    ]
    about = inspect.cleandoc(command.about or command.settings.__doc__ or "")
    return "\n\n".join("\n".join(part) for part in ([about], groups, *tables) if part)


def file_help(path: Path) -> str:
    """The keys of one config file, with their comments."""
    keys = [(f"{key}=", note) for key, _, note in _written(path, []) if not key.startswith("_")]
    width = max(len(key) for key, _ in keys)
    return "\n".join(f"  {key:{width}}  {note}".rstrip() for key, note in keys)


def group_help(prefix: str, summaries: Mapping[str, str], example: str) -> str:
    width = max(map(len, summaries))
    lines = [f"  {name:{width}}  {summary}" for name, summary in summaries.items()]
    closing = f"`{prefix} COMMAND --help` lists a command's keys. Try `{example}`."
    return "\n".join([f"usage: {prefix} COMMAND [key=value ...]", "", *lines, "", closing])


def _keys(command: Definition[Any], folders: Sequence[Path]) -> list[tuple[str, str]]:
    """A key is described by its field's docstring, or by the comment beside it in YAML."""
    fields, path = command.settings.model_fields, keys.config_file(command.name)
    values = {key: _shown(value) for key, value in keys.defaults(command.settings).items()}
    notes = {key: fields[key].description or "" for key in values}
    written = _written(path, folders) if path else []
    for key, value, comment in written:
        values[key], notes[key] = value, notes.get(key) or comment
    order = dict.fromkeys([*(key for key, *_ in written), *values])
    listed = [key for key in order if notes[key] or not path]
    return [(f"{key}={values[key]}", notes[key]) for key in listed if key not in command.groups]


def _written(path: Path, folders: Sequence[Path]) -> list[tuple[str, str, str]]:
    """The top-level keys of a file and of those that it includes, with values and comments."""
    text = path.read_text(encoding="utf-8")
    found = re.findall(r"^(\w+): +([^#\n]*?) *(?:# (.*))?$", text, re.MULTILINE)
    for name in (yaml.safe_load(text) or {}).get("defaults", []):
        included = [folder / f"{name}.yaml" for folder in folders if isinstance(name, str)]
        if first := next(filter(Path.exists, included), None):
            own = {key for key, *_ in found}
            found += [row for row in _written(first, folders) if row[0] not in own]
    return [(key, _shown(value), comment) for key, value, comment in found]


def _shown(value: object) -> str:
    if value == keys.MISSING:
        return "(required)"
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
