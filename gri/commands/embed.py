"""usage: gri embed [-m] text=FILE out=FILE [key=value ...]

Train word vectors for one language by skip-gram, and write them in word2vec's text format.
What made them is recorded beside them, in a .yaml file. An interrupted command resumes.

  gri embed text=uk.txt.xz lang=uk out=uk.vec
  gri embed -m text=uk.txt.xz subwords=[4,6] dim=100,300 out=vectors
"""

from pathlib import Path
from typing import TYPE_CHECKING

from gri.commands.command import ConfigCommand
from gri.commands.sizes import check_sizes
from gri.commands.system.imports import preload
from gri.commands.system.outputs import Outputs
from gri.runs.settings import EmbedSettings

if TYPE_CHECKING:
    from omegaconf import DictConfig


def embed(config: "DictConfig") -> Path:
    check_sizes(config)
    preload("gri.stages.one_language")  # late, so that help never waits for torch
    from gri.stages.one_language import embed_text

    return embed_text(config)


def show(path: Path) -> None:
    print(f"The vectors are in {path}")


main = ConfigCommand("embed", EmbedSettings, embed, show, Outputs(".vec"), ["engine"], __doc__)
