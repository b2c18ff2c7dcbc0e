"""usage: gri train [-m] [key=value ...]

Train vectors on two corpora, map them with a seed dictionary, and write a scored lexicon.

  gri train data=toy
  gri train data=files data.source_text=uk.txt data.target_text=en.txt \\
            data.dictionary=uk-en.txt experiment=best out=runs/uk
  gri train -m alpha=0.5,0.7,0.9 loss=l2,proc out=runs/sweep
"""

from gri.commands.launch import launch

GROUPS = "data", "experiment", "loss", "graph", "engine", "mapping", "retrieval", "logger"


def main(arguments: list[str]) -> None:
    launch("train", __doc__, GROUPS, arguments)
