"""usage: gri map [-m] run=FOLDER | source=FILE target=FILE [key=value ...]

Map a run's vectors again, or two vector files (word2vec, fastText or GloVe), and write a scored
lexicon. A run brings its dictionaries and its settings, and the keys that you type replace them.
Dictionaries are data.train=, data.dev= and data.test=, or one data.dictionary= to be split.
corrections= is a sheet from `gri export`: its verdicts are final, and the run learns from them.

  gri map -m run=runs/uk mapping=procrustes,vecmap,rcsls out=runs/uk-mappings
  gri map run=runs/uk corrections=glossary.xlsx out=runs/uk2
  gri map source=uk.vec target=en.vec data.train=train.txt data.test=test.txt out=runs/map
  gri map source=uk.vec target=en.vec mapping=unsupervised
"""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gri.commands.command import ConfigCommand
from gri.commands.sizes import check_sizes
from gri.commands.sweeps.runs import Runs, show_run
from gri.commands.system.imports import preload
from gri.core.interpolation import literal
from gri.runs.settings import MapSettings, TrainSettings

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from gri.runs.run import Run

GROUPS = "experiment", "graph", "convolution", "mapping", "retrieval", "logger"
_HARDWARE = "", "accelerator", "devices", "num_nodes"  # the keys of `trainer` that apply


def map_vectors(config: "DictConfig", report: bool = True) -> "Run | None":
    check_sizes(config)
    preload("gri.pipeline")  # late, so that help and a mistyped key never wait for torch
    from gri import pipeline

    return pipeline.map_vectors(config, report)


def inherited(typed: list[str]) -> list[str]:
    """The settings of the run that is named, as overrides, but for those that are typed."""
    from gri.commands.system.overrides import parsed
    from gri.runs.identity import flatten
    from gri.runs.lineage import AFTER_TRAINING, KEYS, parent_config

    given = {each.key_or_group: each.value() for each in map(parsed, typed) if each}
    if not given.get("run"):
        return []
    parent = parent_config(Path(str(given["run"])))
    groups = [] if "experiment" in given else [each for each in AFTER_TRAINING if each not in given]
    values = flatten({key: parent[key] for key in (*KEYS, *groups) if key in parent})

    def is_inherited(key: str) -> bool:
        name = key.rpartition(".")[2]
        follows_top = key != name and name in ("seed", "thr") and values[key] == values[name]
        return not (key in given or follows_top or name.startswith("_"))

    return [
        *(f"{group}={parent['choices'][group]}" for group in groups),
        *(f"++{key}={_in_grammar(values[key])}" for key in values if is_inherited(key)),
    ]


def why_idle(key: str) -> str | None:
    """Presets also set keys of training, so the config has them, but they may not be typed."""
    of_training = TrainSettings.model_fields.keys() - MapSettings.model_fields.keys()
    group, _, name = key.partition(".")
    is_trainers = group == "trainer" and name not in _HARDWARE
    if group in {*of_training, "loss", "engine", "callbacks"} or is_trainers:
        return f"there is no key '{key}' in gri map, which trains nothing"
    return None


def _in_grammar(value: object) -> str:
    from gri.commands.system.overrides import quote

    if isinstance(value, list):
        return f"[{','.join(map(_in_grammar, value))}]"
    return quote(literal(value)) if isinstance(value, str) else json.dumps(value)


job = partial(map_vectors, report=False)  # `gri report` draws the pages of a sweep's runs
main = ConfigCommand(
    "map", MapSettings, map_vectors, show_run, Runs(), GROUPS, __doc__, inherited, job, why_idle
)
