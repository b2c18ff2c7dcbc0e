"""usage: gri train [-m] [key=value ...]

Train vectors on two corpora, map them with a seed dictionary, and write a scored lexicon.
This is the command for experiments. To make a dictionary, use `gri build`.

  gri train data=toy
  gri train data=files data.source_text=uk.txt data.target_text=en.txt \\
            data.train=train.txt data.dev=dev.txt out=runs/uk
  gri train -m alpha=0.5,0.7,0.9 loss=l2,proc out=runs/sweep
"""

from functools import partial
from typing import TYPE_CHECKING

from gri.commands.command import ConfigCommand
from gri.commands.sizes import check_sizes
from gri.commands.sweeps.runs import Runs, show_run
from gri.commands.system.imports import preload
from gri.runs.settings import TrainSettings

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from gri.runs.run import Run

GROUPS = (
    *("data", "experiment", "loss", "graph", "convolution", "engine", "mapping", "retrieval"),
    *("callbacks", "logger"),
)


def train(config: "DictConfig", report: bool = True) -> "Run | None":
    check_sizes(config)
    preload("gri.pipeline")  # late, so that help and a mistyped key never wait for torch
    from gri import pipeline

    return pipeline.train(config, report)


job = partial(train, report=False)  # `gri report` draws the pages of a sweep's runs
main = ConfigCommand("train", TrainSettings, train, show_run, Runs(), GROUPS, __doc__, in_sweep=job)
