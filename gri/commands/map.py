"""usage: gri map [-m] source=FILE target=FILE [key=value ...]

Map two sets of word vectors (word2vec, fastText or GloVe files), and write a scored lexicon.
Dictionaries are data.train=, data.dev= and data.test=, or one data.dictionary= to be split.

  gri map source=uk.vec target=en.vec data.train=train.txt data.test=test.txt out=runs/map
  gri map source=uk.vec target=en.vec mapping=unsupervised
"""

from gri.commands.launch import launch

GROUPS = "experiment", "graph", "mapping", "retrieval", "logger"


def main(arguments: list[str]) -> None:
    launch("map", __doc__, GROUPS, arguments)
