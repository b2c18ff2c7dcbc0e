"""The whole method, in order. Each step is a function in `gri.stages`.

1. Train the target language by plain skip-gram, or read its vectors.
2. Join the dictionary's words whose translations are alike into a graph.
3. Train the source language on alpha · skip-gram + (1 − alpha) · an isomorphism loss.
4. Learn each `Language`: its forms, its contexts and its spelling.
5. Convolve the vectors over graphs of like words, with weights that unseen seeds train.
6. Fit a `Translator`, by nearest neighbours or by `gri.induction.fit`.
7. Score it on dev and test. If they were drawn from the user's dictionary, learn them too.
8. Put the user's `Lexicon` before its guesses, and write every word's translations.

The paper has no step 4, and `experiment=best` has no graph.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from omegaconf import DictConfig

from gri.core.console import stderr
from gri.data.dictionary import Dictionary
from gri.data.sources import DataFiles
from gri.data.withholding import split_seeds
from gri.graph.similarity import Graph
from gri.induction.retrieval import Evidence, Translator
from gri.mapping.rehearsal import rehearse
from gri.reporting.run_report import write_report
from gri.runs.identity import FORMAT_VERSION
from gri.runs.inputs import read_graph_vectors, read_task
from gri.runs.parts import build
from gri.runs.run import Run
from gri.runs.settings import Settings
from gri.runs.trained import Trained
from gri.skipgram.module import SkipGramModule
from gri.stages.corrections import record_changes, run_that_knows_it_all, with_corrections
from gri.stages.datamodule import BilingualDataModule
from gri.stages.embedding import embed_source, embed_target, require_monitored
from gri.stages.graphs import convolve, dictionary_graph
from gri.stages.plan import RunPlan, plan_mapping, plan_module, plan_training
from gri.stages.results import (
    deliver,
    delivered_lexicon,
    evaluate,
    keep_lift_files,
    save_model,
    take_over,
)
from gri.stages.reuse import read_trained


def train(config: DictConfig, report: bool = True) -> Run | None:
    """From two corpora to a finished run. Ranks other than 0 only train, and return None."""
    plan = plan_training(config)
    stage, form, graph = plan.folder.stage, plan.form, None
    if plan.hardware.must_spawn:
        plan.hardware.spawn(partial(train, config, report))
        return Run(plan.folder.path)
    with stage("read"):
        task = read_task(build(plan.config, "data", DataFiles), plan.settings)
        graph_vectors = read_graph_vectors(form, plan.settings)
        rehearse(plan.mapping, seeded=bool(task.splits.train.pairs))
        require_monitored(task, plan)
        seeds, withheld = plan.retrieval.withhold(task.splits.train.counted(task.source.vocabulary))
        taught, _ = split_seeds(seeds, form.withheld_words if form else 0)

    with plan.running() as has_work:
        if has_work:
            with stage("train_target"):
                target = embed_target(task, plan)
            if form:
                with stage("graph"):
                    words, graph_vectors = task.source.vocabulary, graph_vectors or target.vectors
                    graph = dictionary_graph(form, words, graph_vectors, task.splits, taught)
            with stage("train_source"):
                source = embed_source(task, target, graph, taught, plan)
            if plan.hardware.is_leader:
                trained = Trained(source, target, task.splits, taught=taught if plan.loss else None)
                induce(trained, graph, seeds, withheld, plan, report)
    return Run(plan.folder.path) if plan.hardware.is_leader else None


def map_vectors(config: DictConfig, report: bool = True) -> Run | None:
    """From another run's vectors, or two vector files, to a finished run. Only rank 0 works."""
    plan = plan_mapping(config)
    if not plan.hardware.is_leader:
        return None
    return _map(plan, lambda: with_corrections(read_trained(plan), plan.settings), report)


def map_module(module: SkipGramModule, data: BilingualDataModule, config: DictConfig) -> Run:
    """From a module that was trained by hand to a finished run."""
    plan = plan_module(config, data.record(module))
    return _map(plan, partial(data.trained, module, plan.retrieval.reads_languages), report=True)


def _map(plan: RunPlan[Settings], read: Callable[[], Trained], report: bool) -> Run:
    stage, form, graph = plan.folder.stage, plan.form, None
    with stage("read"):
        trained = read()
        graph_vectors = read_graph_vectors(form, plan.settings)
        rehearse(plan.mapping, seeded=bool(trained.splits.train.pairs))
        seeds, withheld = trained.withhold(plan.retrieval)

    with plan.running() as has_work:
        if has_work and (earlier := run_that_knows_it_all(plan, trained)):
            repeat(earlier, trained, plan, report)
        elif has_work:
            if form:
                with stage("graph"):
                    words, meanings = trained.source.vocabulary, trained.target.vectors
                    seen, _ = trained.split_untaught(seeds, form.withheld_words)
                    meanings = graph_vectors or meanings
                    graph = dictionary_graph(form, words, meanings, trained.splits, seen)
            induce(trained, graph, seeds, withheld, plan, report)
    return Run(plan.folder.path)


def induce(
    trained: Trained,
    graph: Graph | None,
    seeds: Dictionary,
    withheld: Dictionary,
    plan: RunPlan[Settings],
    report: bool,
) -> None:
    """Steps 4 to 8."""
    folder, stage, device, form = plan.folder, plan.folder.stage, plan.hardware.device, plan.form
    trained.save(folder.embeddings)
    language = languages = None
    seen, unseen = trained.split_untaught(seeds, form.withheld_words if form else 0)
    if plan.retrieval.reads_languages or (form and form.stems):
        with stage("languages"), stderr.status("Learning the words' forms"):
            target_language = trained.target_language()
            language = trained.source_language(seen, target_language)
            languages = language, target_language

    source, target = trained.source.vectors.to(device), trained.target.vectors.to(device)
    graphs: dict[str, Graph] = {}
    if form and graph and plan.convolution:
        with stage("convolve"), stderr.status("Convolving"), torch.random.fork_rng(devices=[]):
            torch.manual_seed(plan.settings.seed)
            convolution = plan.convolution(source.dim)
            source, target, output_graph = convolve(
                form, convolution, trained, languages, graph, seen, unseen, device
            )
            graphs = {"training": graph, "output": output_graph}

    def evidence(for_scoring: bool) -> Evidence:
        known = trained.evidence(plan.mapping, seeds, withheld, for_scoring)
        return replace(known, source=source, target=target, languages=languages)

    with stage("map"), stderr.status("Mapping"):
        translator = plan.retrieval.fit(scored := evidence(for_scoring=True))
    with stage("score"):
        folder.clear_results()
        scores = evaluate(folder.path, translator, scored, trained.splits, graphs)
    if trained.splits.set_aside:
        with stage("map_again"), stderr.status("Learning the words that were set aside"):
            del translator  # with its tables
            translator = plan.retrieval.fit(evidence(for_scoring=False))

    with stage("write"):
        translator.answer_first_from(delivered_lexicon(trained, plan.retrieval))
        deliver(folder, translator, plan.settings)
        save_model(folder, translator, trained, language)
        keep_lift_files(folder, plan.config)
    finish(trained, translator, scores, plan, report)


def repeat(earlier: Run, trained: Trained, plan: RunPlan[Settings], report: bool) -> None:
    """In place of steps 4 to 8, if an earlier run has learnt all that there is to learn."""
    with plan.folder.stage("write"):
        trained.save(plan.folder.embeddings)
        plan.folder.clear_results()
        scores = take_over(plan.folder, earlier)
        deliver(plan.folder, earlier.translator, plan.settings)
    finish(trained, earlier.translator, scores, plan, report)


def finish(
    trained: Trained,
    translator: Translator,
    scores: dict[str, Any],
    plan: RunPlan[Settings],
    report: bool,
) -> None:
    """With `report`, the run's page is drawn too."""
    folder = plan.folder
    metrics = {
        "format_version": FORMAT_VERSION,
        "saw_test_dictionary": bool(plan.form and plan.form.transductive),
        "resumed_from_step": folder.resumed_from_step,
        **scores,
        "learnt_after_scoring": len(trained.splits.set_aside),
        **({"corrections": record_changes(plan, trained)} if trained.verdicts else {}),
        "seconds": folder.seconds,
    }
    run = Run(folder.path, metrics)
    run.translator = translator
    if report:
        with folder.stage("report"):
            write_report(run)
    plan.tracker.publish(run)
    folder.finish(metrics)
