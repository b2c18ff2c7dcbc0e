"""usage: gri map [-m] source=FILE target=FILE [key=value ...]

Map two sets of word vectors (word2vec, fastText or GloVe files), and write a scored lexicon.
Dictionaries are data.train=, data.dev= and data.test=, or one data.dictionary= to be split.

  gri map source=uk.vec target=en.vec data.train=train.txt data.test=test.txt out=runs/map
  gri map source=uk.vec target=en.vec mapping=unsupervised
"""

from typing import TYPE_CHECKING

from gri.commands.sweeps.runs import Runs, show_run
from gri.commands.system import ConfigCommand
from gri.runs.settings import MapSettings

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from gri.runs.run import Run

GROUPS = "experiment", "graph", "mapping", "retrieval", "logger"


def map_vectors(config: "DictConfig") -> "Run | None":
    from gri import pipeline  # late, so that help and a mistyped key never wait for torch

    return pipeline.map_vectors(config)


main = ConfigCommand("map", MapSettings, map_vectors, show_run, Runs(), GROUPS, __doc__)
