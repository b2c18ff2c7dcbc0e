"""The old paths of modules and names that a release had. Programs that use them keep working."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# `module: module` for a module that moved, and `module:name: module:name` for a single name.
MOVES = {
    "gri.clir.analysis": "gri.clir.search.analysis",
    "gri.clir.bm25": "gri.clir.search.bm25",
    "gri.clir.collection": "gri.clir.collections.topics",
    "gri.clir.collection:read_documents": "gri.clir.collections.documents:read_documents",
    "gri.clir.commands": "gri.commands.clir",
    "gri.clir.edict": "gri.clir.search.lexicons.edict",
    "gri.clir.engine": "gri.clir.search.searcher",
    "gri.clir.engine:Engine": "gri.clir.search.searcher:Searcher",
    "gri.clir.feedback": "gri.clir.search.feedback",
    "gri.clir.forecast": "gri.clir.forecast.ridge",
    "gri.clir.index": "gri.clir.search.index",
    "gri.clir.materials:Queries": "gri.clir.materials:RunQueries",
    "gri.clir.models:Inference": "gri.clir.kishida.model:Inference",
    "gri.clir.models:Interval": "gri.clir.intervals:PredictionInterval",
    "gri.clir.models:LEVEL": "gri.clir.intervals:LEVEL",
    "gri.clir.models:Term": "gri.clir.forecast.model:Term",
    "gri.clir.models:spread": "gri.clir.forecast.model:spread",
    "gri.clir.opening": "gri.clir.search.opening",
    "gri.clir.options:DATASET_PREFIX": "gri.clir.search.options:DATASET_PREFIX",
    "gri.clir.options:IndexOptions": "gri.clir.search.options:IndexOptions",
    "gri.clir.options:Ranking": "gri.clir.search.options:RankingOptions",
    "gri.clir.options:SearchOptions": "gri.clir.search.options:SearchOptions",
    "gri.clir.predictors": "gri.clir.forecast.predictors",
    "gri.clir.quality": "gri.clir.kishida.quality",
    "gri.clir.regression": "gri.clir.kishida.regression",
    "gri.clir.segmentation": "gri.clir.search.segmentation",
    "gri.clir.sgml": "gri.clir.collections.sgml",
    "gri.clir.sheets": "gri.clir.kishida.sheets",
    "gri.clir.sheets:as_text": "gri.formats.spreadsheets:as_text",
    "gri.clir.sheets:guarded": "gri.formats.spreadsheets:guarded",
    "gri.clir.synonyms": "gri.clir.kishida.synonyms",
    "gri.clir.translation": "gri.clir.search.translation",
    "gri.clir.translation:Translator": "gri.clir.search.translation:QueryTranslator",
    "gri.clir.trec": "gri.clir.collections.trec",
    "gri.clir.trec:Judgments": "gri.clir.collections.judgments:Judgments",
    "gri.clir.trec:match_topics": "gri.clir.collections.ids:match_topics",
    "gri.clir.trec:read_qrels": "gri.clir.collections.judgments:read_qrels",
    "gri.clir.trec:some": "gri.clir.collections.ids:some",
    "gri.commands.arguments": "gri.commands.system.arguments",
    "gri.commands.config:MISTAKES": "gri.commands.system.mistakes:MISTAKES",
    "gri.commands.config:default_out": "gri.commands.system.composer:default_out",
    "gri.commands.config:make_importable": "gri.commands.system.composer:make_importable",
    "gri.commands.config:quote": "gri.commands.system.overrides:quote",
    "gri.commands.jobs": "gri.commands.sweeps.jobs",
    "gri.commands.jobs:Task": "gri.commands.sweeps.jobs:JobFunction",
    "gri.commands.launch": "gri.commands.system.command",
    "gri.commands.ledger": "gri.commands.sweeps.ledger",
    "gri.commands.slurm": "gri.commands.sweeps.slurm",
    "gri.commands.streams": "gri.commands.system.streams",
    "gri.commands.sweep": "gri.commands.sweeps.sweep",
    "gri.data.arrays": "gri.core.arrays",
    "gri.evaluation.scores:judge": "gri.evaluation.scores:compare_with_gold",
    "gri.graph.similarity:agreement": "gri.graph.stems:agreement",
    "gri.graph.similarity:stem_graph": "gri.graph.stems:stem_graph",
    "gri.induction.encoder": "gri.induction.knowledge.encoder",
    "gri.induction.endings": "gri.induction.features.endings",
    "gri.induction.english": "gri.evaluation.english",
    "gri.induction.errors": "gri.evaluation.errors",
    "gri.induction.evaluation": "gri.evaluation.stored",
    "gri.induction.letter_alignment": "gri.induction.transliteration.letter_alignment",
    "gri.induction.letters": "gri.induction.transliteration.letters",
    "gri.induction.monitor": "gri.evaluation.monitor",
    "gri.induction.precedents": "gri.induction.knowledge.precedents",
    "gri.induction.relatives": "gri.induction.knowledge.relatives",
    "gri.induction.reranker:TooFewExamples": "gri.induction.reranker_training:TooFewExamples",
    "gri.induction.scores": "gri.evaluation.scores",
    "gri.induction.spelling": "gri.induction.transliteration.spelling",
    "gri.induction.transliteration": "gri.induction.transliteration.transliterator",
    "gri.induction.withholding": "gri.induction.reranking",
    "gri.reporting.wandb_dashboard": "gri.reporting.wandb.dashboard",
    "gri.reporting.wandb_panels": "gri.reporting.wandb.panels",
    "gri.runs.folder:describe": "gri.runs.description:describe",
    "gri.runs.settings:build": "gri.runs.parts:build_optional",
    "gri.skipgram.cpu": "gri.skipgram.kernels.cpu",
    "gri.skipgram.draws": "gri.skipgram.kernels.draws",
    "gri.skipgram.gpu": "gri.skipgram.kernels.gpu",
    "gri.skipgram.kernel": "gri.skipgram.kernels.kernel",
    "gri.skipgram.merging": "gri.skipgram.distributed.merging",
    "gri.skipgram.processes": "gri.skipgram.distributed.processes",
    "gri.skipgram.ranks": "gri.skipgram.distributed.ranks",
    "gri.skipgram.sampling": "gri.skipgram.kernels.sampling",
    "gri.skipgram.simd": "gri.skipgram.kernels.simd",
    "gri.skipgram.sparse": "gri.skipgram.kernels.sparse",
    "gri.skipgram.subwords:NgramVectors": "gri.data.ngrams:NgramVectors",
    "gri.skipgram.triton_kernel": "gri.skipgram.kernels.triton_kernel",
    "gri.text.cache": "gri.core.cache",
    "gri.text.cells": "gri.formats.cells",
    "gri.text.console": "gri.core.console",
    "gri.text.errors": "gri.core.errors",
    "gri.text.extras": "gri.core.extras",
    "gri.text.files": "gri.core.files",
    "gri.text.lexicon": "gri.formats.lexicon",
    "gri.text.options": "gri.core.options",
    "gri.text.pages": "gri.core.pages",
    "gri.text.pairs": "gri.formats.pairs",
    "gri.text.tables": "gri.formats.tables",
}


def former_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that has moved, or from which names have."""

    def find(name: str) -> Any:
        if place := MOVES.get(f"{module}:{name}"):
            return resolve_name(place)
        if module in MOVES and not name.startswith("__"):
            return getattr(import_module(MOVES[module]), name)
        raise AttributeError(f"module '{module}' has no attribute '{name}'")

    return find


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVES else None

    def exec_module(self, module: ModuleType) -> None:
        names = [name for name in vars(import_module(MOVES[module.__name__])) if name[0] != "_"]
        vars(module).update(__getattr__=former_names(module.__name__), __all__=names)


def serve_old_paths() -> None:
    """Last in line, so that it is asked only for a module that has no file."""
    sys.meta_path.append(_OldPaths())
