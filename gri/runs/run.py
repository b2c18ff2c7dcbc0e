"""A finished run, opened. Nothing in its folder is executed."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from torch import Tensor

from gri.core.arrays import load_arrays, save_arrays
from gri.core.errors import InputError, newer_format
from gri.core.files import reading, write_text
from gri.data.vectors import Vectors
from gri.evaluation.scores import Outcome
from gri.geometry.normalize import unit_center_unit
from gri.graph.similarity import Graph
from gri.induction import reranking  # noqa: F401 (it defines a kind of translator)
from gri.induction.retrieval import Candidates, Translator
from gri.isomorphism.measures import SEEDS, one_to_one
from gri.runs.folder import FORMAT_VERSION


class Run:
    """What `gri.load` returns. Each part is read when it is first asked for."""

    def __init__(self, path: str | Path, metrics: dict[str, Any] | None = None) -> None:
        """`metrics` stands in for `metrics.json`, which is written after the report."""
        self.path = Path(path).expanduser()
        if metrics is None and not (self.path / "metrics.json").exists():
            started = (self.path / "config.yaml").exists()
            cause = "this run is not finished; run its command again" if started else "no run here"
            raise InputError(cause, self.path)
        self.metrics: dict[str, Any] = metrics or self._read("metrics.json")

    def translate(self, word: str, k: int = 5) -> Candidates:
        """Up to k (translation, score) pairs, the best first; none for an unknown word."""
        if k < 1:
            raise InputError(f"k={k}: must be 1 or more")
        return self.translator.rank([word.strip()], k)[0]

    @cached_property
    def translator(self) -> Translator:
        return Translator.load(self.path / "model")

    @property
    def calibrated(self) -> bool:
        """Whether a score is the chance that the translation is right."""
        return Translator.class_of(self.path / "model").calibrated

    @cached_property
    def config(self) -> dict[str, Any]:
        return self._read("config.yaml")

    @cached_property
    def outcomes(self) -> dict[str, list[Outcome]]:
        """Each dev and test word with its gold translations and its candidates."""
        return {
            split: [
                Outcome(**row | {"candidates": list(map(tuple, row["candidates"]))}) for row in rows
            ]
            for split, rows in self._read("outcomes.json")["splits"].items()
        }

    @cached_property
    def history(self) -> pd.DataFrame:
        """What was logged in training, one row a step. It is empty after `gri map`."""
        path = self.path / "history.csv"
        return pd.read_csv(path, index_col="step") if path.exists() else pd.DataFrame()

    @property
    def seeds(self) -> Tensor:
        """The (n, 2) source and target rows of the training pairs."""
        return self._shape["seeds"]

    @property
    def seed_vectors(self) -> tuple[Tensor, Tensor]:
        """The normalised, unmapped rows of each side on which isometry was measured."""
        return self._shape["source"], self._shape["target"]

    @property
    def graphs(self) -> dict[str, Graph]:
        """The `training` graph and the `output` graph, where the run had them."""
        parts = self._shape
        return {
            name: Graph(*(parts[f"{name}_{part}"] for part in ("words", "edges", "weights")))
            for name in parts["graphs"]
        }

    @cached_property
    def _shape(self) -> dict[str, Any]:
        return load_arrays(self.path / "model" / "shape.npz", FORMAT_VERSION)

    def _read(self, name: str) -> dict[str, Any]:
        path = self.path / name
        with reading(path) as stream:
            try:
                content = (json.load if path.suffix == ".json" else yaml.safe_load)(stream)
                newer = content["format_version"] > FORMAT_VERSION
            except (ValueError, KeyError, TypeError, yaml.YAMLError):
                raise InputError("the file is damaged", path) from None
        if newer:
            raise newer_format(path)
        return content


def save_outcomes(folder: Path, outcomes: dict[str, list[Outcome]]) -> None:
    splits = {split: list(map(asdict, rows)) for split, rows in outcomes.items()}
    content = {"format_version": FORMAT_VERSION, "splits": splits}
    write_text(folder / "outcomes.json", json.dumps(content, ensure_ascii=False) + "\n")


def save_shape(
    folder: Path, source: Vectors, target: Vectors, seeds: Tensor, graphs: dict[str, Graph]
) -> None:
    """Keep what the reports need of the spaces before mapping, and of the graphs."""
    measured = one_to_one(seeds)[:SEEDS]
    save_arrays(
        folder / "model" / "shape.npz",
        FORMAT_VERSION,
        seeds=seeds,
        source=unit_center_unit(source.matrix)[measured[:, 0]],
        target=unit_center_unit(target.matrix)[measured[:, 1]],
        graphs=list(graphs),
        **{
            f"{name}_{part}": value
            for name in graphs
            for part, value in asdict(graphs[name]).items()
        },
    )
