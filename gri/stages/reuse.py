"""What `gri map` starts from: two vector files, or another run."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gri.core.errors import InputError
from gri.core.files import checksum
from gri.data.dictionary import Splits, check_coverage
from gri.data.module import tokenizer_for
from gri.data.parallel.seeds import with_aligned_seeds
from gri.data.sources import DataFiles, language
from gri.geometry.normalize import unit_center_unit
from gri.induction.retrieval import Retrieval
from gri.isomorphism.measures import SEEDS, one_to_one
from gri.runs.derived.trained import Trained
from gri.runs.description import input_files
from gri.runs.folder import RunFolder
from gri.runs.identity import RECORDS, is_shipped
from gri.runs.lineage import parent_config
from gri.runs.parts import build
from gri.runs.run import Run
from gri.runs.settings import LANGUAGES, MapSettings, TrainSettings
from gri.skipgram.checkpoints import read_checkpoint
from gri.skipgram.hardware import Hardware
from gri.skipgram.module import Engine
from gri.stages.embedding import embeddings_of, new_module, plain_embeddings
from gri.stages.plan import RunPlan
from gri.stages.reading import read_dictionaries, read_parallel_text, read_task, read_vector_files

log = logging.getLogger(__name__)

_SAME_VECTORS = 0.999  # a mean cosine; another processor's rounding stays above it


def read_trained(plan: RunPlan[MapSettings]) -> Trained:
    files, settings = input_files(plan.config), plan.settings
    if not settings.run:
        return Trained(*read_vector_files(files, _languages(plan.config), settings))
    run = RunFolder(settings.run.expanduser())
    trained = Trained.open(run.embeddings) if run.embeddings.exists() else _recovered(run, plan)
    if (parent := parent_config(run.path))["format_version"] < 3:
        trained = replace(trained, splits=_with_drawn_parts(trained.splits, parent))
    if plan.config["new_dictionaries"]:
        source, target = trained.source.vocabulary, trained.target.vocabulary
        langs = source.normalizer.lang, target.normalizer.lang
        trained = trained.with_dictionaries(read_dictionaries(files, langs, settings))
        check_coverage(trained.splits, source, target)
        if parallel := read_parallel_text(files, settings):
            tokenizers = [tokenizer_for(plan.config.get("tokenizer", "words"), x) for x in langs]
            splits = with_aligned_seeds(trained.splits, parallel, source, target, tokenizers)
            trained = replace(trained, splits=splits)
    return trained


def _with_drawn_parts(splits: Splits, stored: Mapping[str, Any]) -> Splits:
    """Before format 3, only a run's config shows that its dev and test came from its dictionary."""
    files = stored["checksums"]
    if stored["split"] != "all" or "dictionary" not in files or "train" in files:
        return splits
    drawn = {
        name: replace(part, is_drawn=True)
        for name in ("dev", "test")
        if name not in files and (part := getattr(splits, name))
    }
    pairs = sum((part.pairs for part in drawn.values()), splits.train.pairs)
    return replace(splits, **drawn, whole=replace(splits.train, pairs=pairs))


def _languages(config: Mapping[str, Any]) -> tuple[str | None, str | None]:
    source, target = (language(k, config["data"].get(k)) for k in LANGUAGES)
    return source, target


def _recovered(run: RunFolder, plan: RunPlan[MapSettings]) -> Trained:
    """Format 1 has the source in its checkpoint. The target is in the cache, or is trained."""
    stored = parent_config(run.path)
    try:
        if not is_shipped({group: stored[group] for group in ("data", "engine")}):
            raise InputError("its data or its engine is code of your own")
        files = input_files(stored | {"graph": {}})
        for name, path in files.items():
            if checksum(path) != stored["checksums"].get(name):
                raise InputError("this file has changed since", path)
        # Keys that came later have their defaults.
        keys = plan.config | {key: value for key, value in stored.items() if key not in RECORDS}
        if stored["command"] == "map":
            return Trained(*read_vector_files(files, (None, None), MapSettings.of(keys)))
        return _from_checkpoint(run, keys)
    except InputError as error:
        needs = "is of format 1, which needs its last.ckpt and its input files to be mapped again"
        raise InputError(f"{needs}: {error}", run.path) from None


def _from_checkpoint(run: RunFolder, keys: dict[str, Any]) -> Trained:
    if not run.checkpoint.exists():
        raise InputError("no such file", run.checkpoint)
    settings = TrainSettings.check({key: keys.get(key) for key in TrainSettings.model_fields})
    task = read_task(build(keys, "data", DataFiles), settings)
    engine = build(keys, "engine", Engine)
    module = new_module(task.source, settings, engine, settings.alpha, bool(keys["graph"]))
    checkpoint = read_checkpoint(run.checkpoint, module)
    if checkpoint["state_dict"]["steps_done"] < checkpoint["steps"]:
        raise InputError("this is not the end of its training", run.checkpoint)
    module.load_state_dict(checkpoint["state_dict"])
    with (hardware := Hardware()).threads(settings.threads):
        target = plain_embeddings(task.target, settings, engine, hardware)

    taught = task.splits.train if keys["loss"] else None
    if taught and is_shipped({"retrieval": keys["retrieval"]}):
        taught, _ = build(keys, "retrieval", Retrieval).withhold(taught)
    trained = Trained(embeddings_of(module, task.source), target, task.splits, taught)
    _compare_with_kept_rows(trained, Run(run.path), convolved=bool(keys["graph"]))
    return trained


def _compare_with_kept_rows(trained: Trained, run: Run, convolved: bool) -> None:
    """The run kept some seeds' unmapped rows for its report. They show if these are its own."""
    pairs = one_to_one(run.seeds)[:SEEDS]
    source, target = (
        (unit_center_unit(side.vectors.matrix)[rows] * kept).sum(dim=1).mean()
        for side, rows, kept in zip(
            (trained.source, trained.target), pairs.T, run.seed_vectors, strict=True
        )
    )
    if source < _SAME_VECTORS and not convolved:
        raise InputError("this checkpoint is from another run", RunFolder(run.path).checkpoint)
    if target < _SAME_VECTORS:
        log.warning(
            "%s did not keep its target vectors, and they were not in the cache. Trained again, "
            "they have a mean cosine of %.3f with the old ones, so the scores will differ",
            run.path,
            target,
        )
