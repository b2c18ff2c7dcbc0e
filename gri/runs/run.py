"""A finished run, opened. Nothing in its folder is executed."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from gri.core.arrays import load_arrays, open_folder, save_arrays, save_folder
from gri.core.errors import InputError, newer_format
from gri.core.files import reading, write_text
from gri.core.limits import WORD_CHARACTERS
from gri.data.vectors import Vectors
from gri.formats.verdicts import Pair, Verdicts
from gri.induction.editing.translator import edited, stored_verdicts
from gri.induction.retrieval import Candidates, Translator, read_manifest, stored_space
from gri.runs.derived.reverse import reverse_translator
from gri.runs.folder import FORMAT_VERSION

if TYPE_CHECKING:  # a look-up needs none of these, and would wait seconds for them
    import pandas as pd
    from torch import Tensor

    from gri.evaluation.scores import Outcome
    from gri.graph.similarity import Graph

log = logging.getLogger(__name__)

_SCORES = "p1", "p5", "p10", "mrr", "p1_all", "covered", "total"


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
        if metrics is None and (missing := _missing_metric(self.metrics)):
            raise InputError(
                f"the file is damaged: it has no {missing}", self.path / "metrics.json"
            )

    def translate(self, word: str, k: int = 5, reverse: bool = False) -> Candidates:
        """Up to k (translation, score) pairs, the best first; none for an unknown word.

        `word` may be a phrase. With `reverse` it is of the target language.
        """
        if k < 1:
            raise InputError(f"k={k}: must be 1 or more")
        word = word.strip()
        translator = self.reverse_translator if reverse else self.translator
        return translator.rank([word], k)[0] if len(word) <= WORD_CHARACTERS else []

    @cached_property
    def translator(self) -> Translator:
        return edited(Translator.load(self.path / "model"), self.verdicts, self.given_pairs)

    @cached_property
    def reverse_translator(self) -> Translator:
        """From the target language to the source. It is fitted when it is first asked for."""
        return reverse_translator(self)

    @cached_property
    def verdicts(self) -> Verdicts:
        """The pairs that an editor has accepted and rejected, in all rounds of corrections."""
        return stored_verdicts(self.path / "model")

    @property
    def given_pairs(self) -> list[Pair]:
        """Those of the user's dictionary that come before any guess."""
        return [(word, to) for word, to in self._dictionary.get("given", ())]

    @property
    def known_pairs(self) -> list[Pair]:
        """Every pair that the run was taught or told. None of them can test it."""
        pairs = self._dictionary.get("known")
        if pairs is None and (self.path / "embeddings").exists():  # before format 3
            stored = open_folder(self.path / "embeddings" / "dictionaries", 1)
            pairs = stored["train"] + (stored["taught"] or [])
        elif pairs is None:
            space = self.translator.space
            source, target = space.source.vocabulary, space.target.vocabulary
            pairs = [(source[row], target[to]) for row, to in self.seeds.tolist()]
        return [
            *((word, to) for word, to in pairs),
            *self.verdicts.accepted,
            *self.verdicts.rejected,
        ]

    @cached_property
    def _dictionary(self) -> dict[str, Any]:
        folder = self.path / "model" / "dictionary"
        return open_folder(folder, FORMAT_VERSION) if self.metrics["format_version"] > 2 else {}

    @property
    def calibrated(self) -> bool:
        """Whether a score is the probability that the translation is right."""
        stored = read_manifest(self.path / "model").get("calibrated")
        return Translator.class_of(self.path / "model").calibrated if stored is None else stored

    @cached_property
    def languages(self) -> tuple[str | None, str | None]:
        """The tags of the source and the target, where they were given."""
        space = stored_space(self.path / "model")
        return space.source.vocabulary.normalizer.tag, space.target.vocabulary.normalizer.tag

    @cached_property
    def config(self) -> dict[str, Any]:
        return self._read("config.yaml")

    @cached_property
    def outcomes(self) -> dict[str, list["Outcome"]]:
        """Each dev and test word, or else each withheld seed, with its gold and its candidates."""
        from gri.evaluation.scores import Outcome

        try:
            return {
                split: [
                    Outcome(**row | {"candidates": list(map(tuple, row["candidates"]))})
                    for row in rows
                ]
                for split, rows in self._read("outcomes.json")["splits"].items()
            }
        except (KeyError, TypeError, AttributeError):
            raise InputError("the file is damaged", self.path / "outcomes.json") from None

    @cached_property
    def history(self) -> "pd.DataFrame":
        """What was logged in training, one row a step. It is empty after `gri map`."""
        import pandas as pd

        path = self.path / "history.csv"
        try:
            if path.exists():
                return pd.read_csv(path, dtype=float).astype({"step": int}).set_index("step")
        except (OSError, ValueError, KeyError):
            log.warning("%s: the file is damaged, so the curves of training are left out", path)
        return pd.DataFrame()

    @property
    def seeds(self) -> "Tensor":
        """The (n, 2) source and target rows of the training pairs."""
        return self._shape["seeds"]

    @property
    def seed_vectors(self) -> tuple["Tensor", "Tensor"]:
        """The normalised, unmapped rows of each side on which isometry was measured."""
        return self._shape["source"], self._shape["target"]

    @property
    def graphs(self) -> dict[str, "Graph"]:
        """The `training` graph and the `output` graph, where the run had them."""
        from gri.graph.similarity import Graph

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


def _missing_metric(metrics: dict[str, Any]) -> str | None:
    """A run without dev or test is whole, but not one that has them without their scores."""
    for name, kind in ("saw_test_dictionary", bool), ("isometry", dict), ("seconds", dict):
        if not isinstance(metrics.get(name), kind):
            return name
    for split in filter(metrics.__contains__, ("dev", "test")):
        scores = metrics[split] if isinstance(metrics[split], dict) else {}
        for name in _SCORES:
            if not isinstance(scores.get(name), int | float):
                return f"{split}.{name}"
    return None


def run_beside(path: Path, *names: str) -> Run | None:
    """The run that wrote this file, if the file is in its folder under one of these names."""
    path = path.expanduser().resolve()
    is_of_run = path.name in names and (path.parent / "model" / "translator.json").is_file()
    return Run(path.parent) if is_of_run and (path.parent / "metrics.json").is_file() else None


def save_dictionary(folder: Path, known: Sequence[Pair], given: Sequence[Pair]) -> None:
    save_folder(folder / "model" / "dictionary", FORMAT_VERSION, known=known, given=given)


def save_outcomes(folder: Path, outcomes: dict[str, list["Outcome"]]) -> None:
    splits = {split: list(map(vars, rows)) for split, rows in outcomes.items()}
    content = {"format_version": FORMAT_VERSION, "splits": splits}
    write_text(folder / "outcomes.json", json.dumps(content, ensure_ascii=False) + "\n")


def save_shape(
    folder: Path, source: Vectors, target: Vectors, seeds: "Tensor", graphs: dict[str, "Graph"]
) -> None:
    """Keep what the reports need of the spaces before mapping, and of the graphs."""
    from gri.isomorphism.measures import SEEDS, normalized_rows, one_to_one

    measured = one_to_one(seeds)[:SEEDS]
    save_arrays(
        folder / "model" / "shape.npz",
        FORMAT_VERSION,
        seeds=seeds,
        source=normalized_rows(source, measured[:, 0]),
        target=normalized_rows(target, measured[:, 1]),
        graphs=list(graphs),
        **{
            f"{name}_{part}": value
            for name in graphs
            for part, value in asdict(graphs[name]).items()
        },
    )
