"""All that gri knows of the runs of earlier releases. Other modules see today's formats alone.

An old run's own files are never changed. When it is first opened, `upgraded/` is added to it, with
a `model/` and an `embeddings/` that share the old ones' disk space. A reranker's features are not
kept from one format to the next, so its answers are: the words of its `lexicon.tsv` get those
rows, and a ranker is fitted anew when another word is first asked for.

Format 1 is that of release 0.1.0, and format 2 of 0.2.0.
"""

import json
import logging
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from gri.core.arrays import link_folder, open_folder, read_arrays, save_folder
from gri.core.cache import built_in
from gri.core.errors import InputError
from gri.core.files import checksum, read_lines, write_text
from gri.core.release import VERSION
from gri.data.ngrams import NgramVectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.geometry.projection import Projection
from gri.induction import retrieval
from gri.induction.retrieval import Translator, read_manifest
from gri.induction.space import SIDES, MappedVectors, SharedSpace
from gri.lexicon.lexicon import Candidates, Lexicon, Origin, Pair
from gri.runs.identity import CONF, FORMAT_VERSION, INCIDENTAL, PATHS, RECORDS, is_shipped
from gri.text.normalizer import Normalizer

if TYPE_CHECKING:
    from gri.induction.knowledge.model import BilingualModel
    from gri.runs.trained import Trained

log = logging.getLogger(__name__)

FOLDER = "upgraded"
_PRESETS = "experiment", "data"  # choices that set keys outside their own group
_FORMAT_1_SETTINGS = {
    "normalization": 1,
    "split": "muse",
}  # what it did, for the keys that it lacks
_OLD_GRAPH = {"source_weight": 0, "target_weight": 0, "rounds": 0, "withheld_words": 0}
_OLD_FUSED_ENGINE = {"reuse": 1, "loss_every": 0, "least_step": 0}
_FORMAT_1_FILES = [
    *("lexicon.tsv", "source.vec", "target.vec", "report.html", "outcomes.json"),
    *("model/translator.json", "model/space.npz", "model/shape.npz"),
]
_SAME_VECTORS = 0.999  # a mean cosine; another processor's rounding stays above it


def current_config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A `config.yaml` under today's keys."""
    config = dict(stored)
    if config["format_version"] == FORMAT_VERSION:
        return config
    if config["format_version"] == 1:
        config |= _FORMAT_1_SETTINGS
    config.pop("lexicon_relisted", None)
    if config.get("engine", {}).get("_target_") == _shipped("engine/fused")["_target_"]:
        config["engine"] = _OLD_FUSED_ENGINE | config["engine"]
    if "graph" in config:
        config["convolution"] = _shipped("convolution/gcn")
        config["choices"] = config.get("choices", {}) | {"convolution": "gcn"}
    if (
        config.get("graph", {}).get("_target_")
        == (graph := _shipped("graph/inductive"))["_target_"]
    ):
        config["graph"] = _under_keys_of(graph | _OLD_GRAPH, config["graph"])
    old, new = config.get("retrieval", {}), _shipped("retrieval/rerank")
    if old.get("_target_") == new["_target_"]:
        config["retrieval"] = _under_keys_of(new | {"least_anchors": 0}, old)  # any seeds anchored
        for key in ("candidates", "features"):
            own = {
                name: part
                for name, part in old.get(key, {}).items()
                if (not part["_target_"].startswith("gri.") if part else name in new[key])
            }
            config["retrieval"][key] = new[key] | own
    return config


def _shipped(name: str) -> dict[str, Any]:
    return yaml.safe_load((CONF / f"{name}.yaml").read_text(encoding="utf-8"))


def _under_keys_of(new: dict[str, Any], old: Mapping[str, Any]) -> dict[str, Any]:
    return {key: old.get(key, value) for key, value in new.items()}


def with_stored_settings(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, Any]:
    """Presets change between releases, and a run keeps the settings that it began with.

    This is `asked`, with another release's values for all that is typed now as it was then.
    """
    release = stored.get("settings_from", stored["versions"].get("gri"))
    choices, now = stored.get("choices", {}), asked.get("choices", {})
    if release == VERSION or any(choices.get(group) != now.get(group) for group in _PRESETS):
        return dict(asked)
    retyped = {re.split(r"[.=]", each)[0] for each in _typed(stored) ^ _typed(asked)}
    passed = {*INCIDENTAL, *RECORDS, *PATHS, "checksums", "code", *retyped}
    passed.discard("normalization")  # which can no longer be typed
    kept = {
        key: value
        for key, value in stored.items()
        # A stored file never chooses which of the user's code is run.
        if key in asked and key not in passed and is_shipped({key: value})
    }
    return {**asked, **kept, "settings_from": release}


def _typed(config: Mapping[str, Any]) -> set[str]:
    return {re.sub(r"^\++|['\"\s]", "", each) for each in config.get("overrides", ())}


def result_files(
    metrics: Mapping[str, Any], config: Callable[[], Mapping[str, Any] | None]
) -> list[str]:
    """Those that a run had when it ended."""
    if metrics["format_version"] > 1:
        return metrics["files"]
    reranks = (config() or {}).get("choices", {}).get("retrieval") == "rerank"
    return _FORMAT_1_FILES + ["model/reranker.npz"] * reranks


def has_receipts(config: Mapping[str, Any]) -> bool:
    return config["format_version"] > 2


def may_lack_origin(checkpoint: Mapping[str, Any]) -> bool:
    return checkpoint["format_version"] == 1


def vouches_for(config: Mapping[str, Any], checkpoint: Path) -> bool:
    """Whether a `config.yaml` shows that a checkpoint with no origin is its own."""
    named = config.get("first_checkpoint")
    return config.get("format_version") == 1 or bool(named and named == checksum(checkpoint))


def is_recoverable(config: Mapping[str, Any]) -> bool:
    """Whether the run never had `embeddings/`, and its vectors must be found again."""
    return config["format_version"] == 1


def current_folder(run: Path, config: Callable[[], Mapping[str, Any]], version: int) -> Path:
    """The folder that has a finished run's `model/` and `embeddings/` in today's formats."""
    if version == FORMAT_VERSION:
        return run

    def build(folder: Path) -> None:
        log.info("%s is from an earlier release. It is upgraded once, and stays as it is", run)
        _upgrade_model(run, folder / "model")
        if (run / "embeddings").exists():
            _trained(run, config()).save(folder / "embeddings")

    return built_in(run, FOLDER, build, checksum(run / "metrics.json"))


def is_calibrated(run: Path) -> bool:
    manifest = read_manifest(run / "model")
    return bool(manifest.get("calibrated", manifest["kind"] == "rerank"))


def _upgrade_model(run: Path, model: Path) -> None:
    old = run / "model"
    kind, space = read_manifest(old)["kind"], _space(old)
    if kind not in ("csls", "nn", "rerank"):  # the user's own, with files of its own
        link_folder(old, model)
        shutil.rmtree(model / "space", ignore_errors=True)
    space.save(model / "space")
    source, target = space.source.vocabulary, space.target.vocabulary
    given = _reranked_seeds(old) if kind == "rerank" else []
    verdicts = _verdicts(open_folder(old / "verdicts", 1) if (old / "verdicts").exists() else {})
    pairs = tuple(Pair(*pair) for pair in given)
    Lexicon(pairs, source.normalizer, target.normalizer).overruled_by(verdicts).save(
        model / "lexicon"
    )
    rows = read_arrays(old / "shape.npz", 2)["seeds"].tolist()
    told = [*given, *((source[row], target[to]) for row, to in rows)]
    if (run / "embeddings").exists():
        stored = open_folder(run / "embeddings" / "dictionaries", 1)
        told = stored["train"] + (stored["taught"] or [])
    save_folder(model / "told", FORMAT_VERSION, pairs=told)
    if kind == "rerank":
        _save_listing(run / "lexicon.tsv", source, model / "listing")
    manifest = {
        "format_version": retrieval.FORMAT_VERSION,
        "kind": kind,
        "calibrated": is_calibrated(run),
    }
    write_text(model / "translator.json", json.dumps(manifest) + "\n")


def _space(model: Path) -> SharedSpace:
    is_folder = (model / "space").exists()
    parts = open_folder(model / "space", 2) if is_folder else read_arrays(model / "space.npz", 2)
    source, target = (
        Vocabulary(
            parts[f"{side}_words"], Normalizer(**parts.get(f"{side}_normalizer", {"version": 1}))
        )
        for side in SIDES
    )
    ngrams = projection = None
    vectors = Vectors(source, parts["unmapped_source" if "unmapped_source" in parts else "source"])
    if "ngrams" in parts:
        ngrams = NgramVectors(parts["ngrams"], parts["ngram_vectors"])
        projection = Projection(parts["center"], parts["projection"])
        if "unmapped_source" in parts:
            vectors = MappedVectors(vectors, projection)
    targets = Vectors(target, parts["target"])
    return SharedSpace(vectors, targets, parts["hubness"], projection, ngrams)


def _reranked_seeds(model: Path) -> list[tuple[str, str]]:
    if (model / "reranker.npz").exists():
        pairs = read_arrays(model / "reranker.npz", 1)["pairs"]
        return [(word, to) for word, to, probability in pairs if probability == 1]
    seeds = open_folder(model / "knowledge", 2)["seeds"]
    return [(word, to) for word, translations in seeds.items() for to in translations]


def _verdicts(stored: Mapping[str, Any]) -> tuple[Pair, ...]:
    origins = Origin.ACCEPTED, Origin.REJECTED
    return tuple(
        Pair(word, to, origin) for origin in origins for word, to in stored.get(origin) or ()
    )


def _save_listing(lexicon: Path, source: Vocabulary, folder: Path) -> None:
    words, numbers, targets, scores = [], dict[str, int](), [], []
    for _, line in read_lines(lexicon) if lexicon.exists() else ():
        word, rank, target, score, *_ = [*map(str.strip, line.split("\t")), "", "", ""]
        if rank.isdigit() and re.fullmatch(r"[\d.]+", score):
            words.append(word)
            targets.append(numbers.setdefault(target, len(numbers)))
            scores.append(float(score))
    row_of = {word: -1 if (row := source.find(word)) is None else row for word in set(words)}
    rows = np.array([row_of[word] for word in words], dtype=np.int64)
    order = rows.argsort(kind="stable")
    save_folder(
        folder,
        FORMAT_VERSION,
        starts=rows[order].searchsorted(np.arange(len(source) + 1)),
        targets=np.array(targets, dtype=np.int32)[order],
        scores=np.array(scores)[order],
        translations=list(numbers),
    )


def _trained(run: Path, config: Mapping[str, Any]) -> "Trained":
    """Only its config shows that a run's dev and test were drawn from the user's dictionary."""
    from gri.data.dictionary import Dictionary, Splits
    from gri.data.embeddings import Embeddings
    from gri.runs.trained import Trained

    stored, files = open_folder(run / "embeddings" / "dictionaries", 1), config["checksums"]
    was_split = config["split"] == "all" and "dictionary" in files and "train" not in files

    def part(name: str, pairs: Sequence[Sequence[str]]) -> Dictionary:
        is_drawn = was_split and name in ("dev", "test") and name not in files
        listed = tuple((word, to) for word, to in pairs)
        return Dictionary(listed, normalizer=Normalizer(**stored["normalizer"]), is_drawn=is_drawn)

    dev, test, taught = (
        None if stored.get(name) is None else part(name, stored[name])
        for name in ("dev", "test", "taught")
    )
    drawn = [pair for each in (dev, test) if each and each.is_drawn for pair in each.pairs]
    whole = part("whole", stored["train"] + drawn) if was_split else None
    source, target = (Embeddings.open(run / "embeddings" / side) for side in SIDES)
    verdicts = Lexicon(
        _verdicts(stored), source.vocabulary.normalizer, target.vocabulary.normalizer
    )
    splits = Splits(part("train", stored["train"]), dev, test, whole)
    return Trained(source, target, splits, taught, verdicts)


def open_translator(
    model: Path,
    config: Callable[[], Mapping[str, Any]],
    refit: Callable[[Mapping[str, Any]], Translator],
) -> Translator:
    """`refit` fits one on the run's vectors and seeds, under the config that it is given."""
    if not (model / "listing").exists():
        return Translator.load(model)

    def build(folder: Path) -> None:
        log.info("Fitting a ranker for the words that this run did not list, which is done once")
        refit(_for_refitting(config(), model.parents[1] / "model" / "encoder")).save(folder)

    def refitted() -> Translator:
        return Translator.load(
            built_in(model, "refitted", build, checksum(model / "listing" / "scores.npy"))
        )

    translator = ListedTranslator(SharedSpace.load(model / "space"), model / "listing", refitted)
    translator.answer_first_from(Lexicon.open(model / "lexicon"))
    return translator


def _for_refitting(config: Mapping[str, Any], encoder: Path) -> dict[str, Any]:
    """With gri's own parts alone, and the run's stored encoder, which is tuned already."""
    settings = _shipped("retrieval/rerank") | {"seed": config["seed"]}
    kept = (
        "withheld_words",
        "withheld_share",
        "withheld_lateness",
        "encoder_words",
        "encoder_tuning",
    )
    settings |= {key: config["retrieval"][key] for key in kept if key in config["retrieval"]}
    if encoder.exists():
        settings |= {"encoder": str(encoder), "encoder_epochs": 0, "encoder_layers": 1000}
    return {"mapping": _shipped("mapping/vecmap"), "retrieval": settings}


class ListedTranslator(Translator):
    """An earlier release's reranker, as the answers that it gave."""

    calibrated = True

    def __init__(self, space: SharedSpace, listing: Path, refit: Callable[[], Translator]) -> None:
        super().__init__(space)
        self._listing, self._refit = open_folder(listing, FORMAT_VERSION), refit

    def guess(self, words: Sequence[str], k: int) -> list[Candidates]:
        listed = [
            self._listed(row)[:k] for row in self.space.source.vocabulary.rows(words).tolist()
        ]
        others = [word for word, found in zip(words, listed, strict=True) if not found]
        if not others or not self._refitted.calibrated:
            return listed
        guessed = iter(self._refitted.guess(others, k))
        return [found or next(guessed) for found in listed]

    @property
    def bilingual_model(self) -> "BilingualModel | None":
        return self._refitted.bilingual_model

    def _listed(self, row: int) -> Candidates:
        span = slice(*self._listing["starts"][row : row + 2]) if row >= 0 else slice(0)
        targets, scores = (self._listing[name][span].tolist() for name in ("targets", "scores"))
        return [(self._listing["translations"][n], p) for n, p in zip(targets, scores, strict=True)]

    @cached_property
    def _refitted(self) -> Translator:
        translator = self._refit()
        translator.lexicon = self.lexicon
        return translator


def open_trained(run: Path, stored: Mapping[str, Any], asked: Mapping[str, Any]) -> "Trained":
    """What `gri map run=` starts from, whether or not the run has its results."""
    from gri.runs.trained import Trained

    if not (run / "embeddings").exists():
        return _recovered(run, stored, asked)
    if stored["format_version"] == FORMAT_VERSION:
        return Trained.open(run / "embeddings")
    return _trained(run, stored)


def _recovered(run: Path, stored: Mapping[str, Any], asked: Mapping[str, Any]) -> "Trained":
    """Format 1 has the source in its checkpoint. The target is in the cache, or is trained."""
    from gri.runs.description import input_files
    from gri.runs.inputs import read_vector_files
    from gri.runs.settings import MapSettings
    from gri.runs.trained import Trained

    try:
        if not is_shipped({group: stored[group] for group in ("data", "engine")}):
            raise InputError("its data or its engine is code of your own")
        files = input_files({**stored, "graph": {}})
        for name, path in files.items():
            if checksum(path) != stored["checksums"].get(name):
                raise InputError("this file has changed since", path)
        # Keys that came later have their defaults.
        keys = {**asked, **{key: value for key, value in stored.items() if key not in RECORDS}}
        if stored["command"] == "map":
            return Trained(
                *read_vector_files(files, (Normalizer(version=1),) * 2, MapSettings.of(keys))
            )
        return _from_checkpoint(run, keys)
    except InputError as error:
        needs = "is of format 1, which needs its last.ckpt and its input files to be mapped again"
        raise InputError(f"{needs}: {error}", run) from None


def _from_checkpoint(run: Path, keys: dict[str, Any]) -> "Trained":
    from gri.data.sources import DataFiles
    from gri.runs.inputs import read_task
    from gri.runs.parts import build
    from gri.runs.settings import TrainSettings
    from gri.runs.trained import Trained
    from gri.runs.vectors import embeddings_of, new_module, plain_embeddings
    from gri.skipgram.checkpoints import read_checkpoint
    from gri.skipgram.hardware import Hardware
    from gri.skipgram.module import Engine

    if not (path := run / "last.ckpt").exists():
        raise InputError("no such file", path)
    settings = TrainSettings.check({key: keys.get(key) for key in TrainSettings.model_fields})
    task = read_task(build(keys, "data", DataFiles), settings)
    engine = build(keys, "engine", Engine)
    convolution = build(keys, "convolution", partial)(settings.dim) if keys["graph"] else None
    module = new_module(task.source, settings, engine, settings.alpha, convolution)
    checkpoint = read_checkpoint(path, module)
    if checkpoint["state_dict"]["steps_done"] < checkpoint["steps"]:
        raise InputError("this is not the end of its training", path)
    module.load_state_dict(checkpoint["state_dict"])
    with (hardware := Hardware()).threads(settings.threads):
        target = plain_embeddings(
            task.target, settings.skipgram(settings.target_seed, task.target), engine, hardware
        )
    taught = task.splits.train if keys["loss"] else None
    if taught and is_shipped({"retrieval": keys["retrieval"]}):
        taught, _ = build(keys, "retrieval", retrieval.Retrieval).withhold(taught)
    trained = Trained(embeddings_of(module, task.source), target, task.splits, taught)
    _compare_with_kept_rows(trained, run, convolved=bool(keys["graph"]))
    return trained


def _compare_with_kept_rows(trained: "Trained", run: Path, convolved: bool) -> None:
    """The run kept some seeds' unmapped rows for its report. They show if these are its own."""
    from gri.core.arrays import load_arrays
    from gri.isomorphism.measures import SEEDS, one_to_one

    kept = load_arrays(run / "model" / "shape.npz", 1)
    pairs = one_to_one(kept["seeds"])[:SEEDS]
    source, target = (
        (side.vectors.normalized(rows) * kept[name]).sum(dim=1).mean()
        for name, side, rows in zip(SIDES, (trained.source, trained.target), pairs.T, strict=True)
    )
    if source < _SAME_VECTORS and not convolved:
        raise InputError("this checkpoint is from another run", run / "last.ckpt")
    if target < _SAME_VECTORS:
        log.warning(
            "%s did not keep its target vectors, and they were not in the cache. Trained again, "
            "they have a mean cosine of %.3f with the old ones, so the scores will differ",
            run,
            target,
        )
