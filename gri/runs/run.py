"""A finished run, opened. Nothing in its folder is executed."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from gri.core.arrays import load_arrays, open_folder, save_arrays, save_folder
from gri.core.cache import built_in
from gri.core.errors import InputError, newer_format
from gri.core.files import checksum, reading, write_text
from gri.core.limits import WORD_CHARACTERS
from gri.data.vectors import Vectors
from gri.induction.retrieval import (
    CosineTranslator,
    CslsTranslator,
    Retrieval,
    Translator,
    read_manifest,
)
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Candidates, Lexicon, WordPairs
from gri.runs import upgrade
from gri.runs.identity import FORMAT_VERSION, is_shipped

if TYPE_CHECKING:  # a look-up needs none of these, and would wait seconds for them
    import pandas as pd
    from torch import Tensor

    from gri.data.dictionary import Dictionary
    from gri.evaluation.scores import Outcome
    from gri.graph.similarity import Graph
    from gri.language.language import Language
    from gri.runs.trained import Trained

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
        return upgrade.open_translator(self._model, lambda: self.config, self._fit)

    @cached_property
    def reverse_translator(self) -> Translator:
        """From the target language to the source. The run keeps it from the first request on."""
        translator = Translator.load(self._kept("reverse", lambda at: self._fit_reverse().save(at)))
        translator.lexicon = self.lexicon.reversed()
        return translator

    @cached_property
    def lexicon(self) -> Lexicon:
        """What people have said, which comes before any guess."""
        return Lexicon.open(self._model / "lexicon")

    @property
    def verdicts(self) -> Lexicon:
        """The pairs that an editor has accepted and rejected, in all rounds of corrections."""
        return self.lexicon.verdicts

    @property
    def lift_files(self) -> list[Path]:
        """Copies of the user's lexicons in LIFT, which an export gives back."""
        return sorted((self._model / "lift").glob("*.lift"))

    @property
    def known_pairs(self) -> list[tuple[str, str]]:
        """Every pair that a person told the run. None of them can test it."""
        told = open_folder(self._model / "told", FORMAT_VERSION)["pairs"]
        return [(word, to) for word, to, *_ in [*told, *self.verdicts.pairs]]

    def language(self, side: str) -> "Language":
        """The `source` or the `target`. A run that did not need it learns it when first asked."""
        from gri.language.language import Language

        def build(folder: Path) -> None:
            if side == "source":
                self.trained.source_language(self._seeds, self.language("target")).save(folder)
            else:
                self.trained.target_language().save(folder)

        return Language.open(self._kept(side, build))

    @cached_property
    def trained(self) -> "Trained":
        """The unmapped vectors and the dictionaries or, if those are gone, what the model has."""
        from gri.data.dictionary import Dictionary, Splits
        from gri.data.embeddings import Embeddings
        from gri.runs.trained import Trained

        if (self._folder / "embeddings").exists():
            return Trained.open(self._folder / "embeddings")
        space, judged = SharedSpace.load(self._model / "space"), self.verdicts
        pairs = tuple(dict.fromkeys(pair for pair in self.known_pairs if not judged.origin(*pair)))
        splits = Splits(Dictionary(pairs, normalizer=space.source.vocabulary.normalizer))
        return Trained(Embeddings(space.source), Embeddings(space.target), splits, None, judged)

    @property
    def calibrated(self) -> bool:
        """Whether a score is the probability that the translation is right."""
        return upgrade.is_calibrated(self.path)

    @cached_property
    def languages(self) -> tuple[str | None, str | None]:
        """The tags of the source and the target, where they were given."""
        return self.lexicon.source.tag, self.lexicon.target.tag

    @cached_property
    def config(self) -> dict[str, Any]:
        return upgrade.current_config(self._read("config.yaml"))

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
    def _folder(self) -> Path:
        return upgrade.current_folder(
            self.path, lambda: self.config, self.metrics["format_version"]
        )

    @property
    def _model(self) -> Path:
        return self._folder / "model"

    def _kept(self, name: str, build: Callable[[Path], None]) -> Path:
        """A part of the model that is made once, so that no later release changes its answers."""
        if (self._model / name).exists():
            return self._model / name
        # With its seconds, metrics.json tells apart even two runs of one command.
        return built_in(self._model, name, build, checksum(self.path / "metrics.json"))

    def refitted(self) -> Translator:
        """The translator that today's code fits to the run's vectors. It is not stored."""
        return self._fit(self.config)

    def _fit_reverse(self) -> Translator:
        kind = read_manifest(self._model)["kind"]
        if kind in (CslsTranslator.kind, CosineTranslator.kind):
            space = self.translator.space
            return Translator.kinds[kind](SharedSpace(space.target, space.source))
        if not is_shipped({group: self.config[group] for group in ("mapping", "retrieval")}):
            cause = "its mapping or retrieval is code of your own, which a stored run never calls"
            raise InputError(f"{cause}; train with the two languages swapped", self.path)
        if not (self._folder / "embeddings").exists():
            advice = "map it again first, with `gri map run=`, and reverse that run"
            raise InputError(f"this run has no embeddings/; {advice}", self.path)
        log.info("Fitting the reverse direction of %s, which is done only once", self.path)
        return self._fit(self.config, reverse=True)

    def _fit(self, config: Mapping[str, Any], reverse: bool = False) -> Translator:
        from gri.runs.parts import build, build_mapping

        retrieval, trained = build(config, "retrieval", Retrieval), self.trained
        for_scoring = not self.metrics.get("learnt_after_scoring")
        evidence = trained.evidence(
            build_mapping(config), *trained.withhold(retrieval), for_scoring
        )
        evidence = replace(evidence, languages=(self.language("source"), self.language("target")))
        return retrieval.fit(evidence.reversed() if reverse else evidence)

    @property
    def _seeds(self) -> "Dictionary":
        """Those that training saw. No model has to guess them."""
        return self.trained.taught or self.trained.splits.train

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


def save_told(folder: Path, pairs: WordPairs) -> None:
    """The seeds that people gave, whether or not they come before the guesses."""
    save_folder(folder / "model" / "told", FORMAT_VERSION, pairs=pairs)


def save_outcomes(folder: Path, outcomes: dict[str, list["Outcome"]]) -> None:
    splits = {split: list(map(vars, rows)) for split, rows in outcomes.items()}
    content = {"format_version": FORMAT_VERSION, "splits": splits}
    write_text(folder / "outcomes.json", json.dumps(content, ensure_ascii=False) + "\n")


def save_shape(
    folder: Path, source: Vectors, target: Vectors, seeds: "Tensor", graphs: dict[str, "Graph"]
) -> None:
    """Keep what the reports need of the spaces before mapping, and of the graphs."""
    from gri.isomorphism.measures import SEEDS, one_to_one

    measured = one_to_one(seeds)[:SEEDS]
    save_arrays(
        folder / "model" / "shape.npz",
        FORMAT_VERSION,
        seeds=seeds,
        source=source.normalized(measured[:, 0]),
        target=target.normalized(measured[:, 1]),
        graphs=list(graphs),
        **{
            f"{name}_{part}": value
            for name in graphs
            for part, value in asdict(graphs[name]).items()
        },
    )
