"""Bilingual dictionaries from two monolingual corpora and a small seed dictionary.

>>> import gri
>>> gri.train("data=toy", "out=runs/toy").metrics["test"]["p1"]  # doctest: +SKIP
>>> gri.load("runs/uk").translate("вікно", k=5)  # doctest: +SKIP
"""

from pathlib import Path
from typing import TYPE_CHECKING

from gri.core.errors import InputError
from gri.core.release import VERSION

if TYPE_CHECKING:
    from gri.runs.run import Run
    from gri.skipgram.module import SkipGramModule
    from gri.stages.datamodule import BilingualDataModule

__all__ = ["InputError", "build", "embed", "export", "load", "map_module", "map_vectors", "train"]
__version__ = VERSION


# Each function imports what it needs, so that `gri.clir` and `--help` load no torch.


def load(path: str | Path) -> "Run":
    """Open a finished run."""
    from gri.runs.run import Run

    return Run(path)


def build(*overrides: str) -> "Run | None":
    """`gri build` with these `key=value` overrides."""
    from gri import pipeline
    from gri.commands.config import compose

    return pipeline.train(compose("build", overrides))


def train(*overrides: str) -> "Run | None":
    """`gri train` with these `key=value` overrides. Under DDP only rank 0 gets the run."""
    from gri import pipeline
    from gri.commands.config import compose

    return pipeline.train(compose("train", overrides))


def map_vectors(*overrides: str) -> "Run | None":
    """`gri map` with these `key=value` overrides."""
    from gri import pipeline
    from gri.commands.config import compose

    return pipeline.map_vectors(compose("map", overrides))


def map_module(module: "SkipGramModule", data: "BilingualDataModule", *overrides: str) -> "Run":
    """The scored run of a module that you have trained on this data. It takes `gri map`'s keys."""
    from gri import pipeline
    from gri.commands.config import compose

    return pipeline.map_module(module, data, compose("map", overrides))


def embed(*overrides: str) -> Path:
    """`gri embed` with these `key=value` overrides. Returns the path of the vector file."""
    from gri.commands.config import compose
    from gri.stages.one_language import embed_text

    return embed_text(compose("embed", overrides))


def export(*overrides: str) -> Path:
    """`gri export` with these `key=value` overrides. Returns the path of the glossary."""
    from gri.glossary.export import export_glossary
    from gri.glossary.options import ExportOptions

    return export_glossary(ExportOptions.parse(overrides))
