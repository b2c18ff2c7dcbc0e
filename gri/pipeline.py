"""The whole method, in order. Each step is a function in `gri.stages`.

1. Train the target language by plain skip-gram, or read its vectors.
2. Join the dictionary's words whose translations are alike into a graph.
3. Train the source language on alpha · skip-gram + (1 − alpha) · an isomorphism loss.
4. Convolve the vectors over graphs of like words.
5. Map both languages into one space, and rank translations there.
6. Score on dev and test. If they were drawn from the user's dictionary, learn them too.
7. Write the lexicon.
"""

from functools import partial

from omegaconf import DictConfig

from gri.core.console import stderr
from gri.data.dictionary import Dictionary
from gri.data.sources import DataFiles
from gri.graph.similarity import Graph
from gri.induction.editing.evidence import with_verdicts
from gri.induction.editing.translator import edited
from gri.induction.retrieval import Evidence
from gri.mapping.rehearsal import rehearse
from gri.reporting.run_report import write_report
from gri.runs.derived.trained import Trained
from gri.runs.folder import FORMAT_VERSION
from gri.runs.parts import build
from gri.runs.run import Run
from gri.runs.settings import Settings
from gri.stages.corrections import earlier_work, record_changes, with_corrections
from gri.stages.embedding import embed_source, embed_target
from gri.stages.graphs import convolve, dictionary_graph
from gri.stages.plan import RunPlan, plan_mapping, plan_training
from gri.stages.reading import read_graph_vectors, read_task
from gri.stages.results import deliver, evaluate, given_pairs, save_model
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
        meanings = read_graph_vectors(form, plan.settings)
        rehearse(plan.mapping, seeded=bool(task.splits.train.pairs))
        seeds, withheld = plan.retrieval.withhold(task.splits.train)

    with plan.running() as has_work:
        if has_work:
            with stage("train_target"):
                target = embed_target(task, plan)
            if form:
                with stage("graph"):
                    words, meanings = task.source.vocabulary, meanings or target.vectors
                    graph = dictionary_graph(form, words, meanings, task.splits, seeds)
            with stage("train_source"):
                source = embed_source(task, target, graph, seeds, plan)
            if plan.hardware.is_leader:
                trained = Trained(source, target, task.splits, taught=seeds if plan.loss else None)
                induce(trained, graph, seeds, withheld, plan, report)
    return Run(plan.folder.path) if plan.hardware.is_leader else None


def map_vectors(config: DictConfig, report: bool = True) -> Run | None:
    """From another run's vectors, or two vector files, to a finished run. Only rank 0 works."""
    plan = plan_mapping(config)
    stage, form, graph = plan.folder.stage, plan.form, None
    if not plan.hardware.is_leader:
        return None
    with stage("read"):
        trained = with_corrections(read_trained(plan), plan.settings)
        meanings = read_graph_vectors(form, plan.settings)
        rehearse(plan.mapping, seeded=bool(trained.splits.train.pairs))
        seeds, withheld = trained.withhold(plan.retrieval)

    with plan.running() as has_work:
        if has_work:
            if form:
                with stage("graph"):
                    words, meanings = trained.source.vocabulary, meanings or trained.target.vectors
                    graph = dictionary_graph(form, words, meanings, trained.splits, seeds)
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
    """Steps 4 to 7, and with `report` the run's page."""
    folder, stage, device = plan.folder, plan.folder.stage, plan.hardware.device
    trained.save(folder.embeddings)
    source, target = trained.source.vectors.to(device), trained.target.vectors.to(device)
    graphs = {}
    if plan.form and graph:
        with stage("convolve"):
            source, target, output_graph = convolve(plan.form, trained, graph, seeds, device)
            graphs = {"training": graph, "output": output_graph}
    with stage("map"), stderr.status("Mapping"):
        ngrams, sides = trained.source.ngrams, (trained.source, trained.target)
        evidence = Evidence(source, target, plan.mapping, seeds, withheld, ngrams, sides)
        earlier = earlier_work(plan, trained)
        scored = with_verdicts(evidence, trained.teaching_verdicts(), earlier.induced)
        translator = plan.retrieval.fit(scored)
    with stage("score"):
        folder.clear_results()
        scores = evaluate(folder.path, translator, scored, trained.splits, graphs)
    if set_aside := trained.splits.set_aside:
        with stage("map_again"), stderr.status("Learning the words that were set aside"):
            refit = plan.retrieval.refitter(translator)
            del translator  # with its copy of the space
            translator = refit(with_verdicts(evidence, trained.all_that_is_taught()))
    with stage("write"):
        given = given_pairs(trained.splits, plan.retrieval)
        translator = edited(translator, trained.verdicts, given)
        deliver(folder, translator, plan.settings, earlier=earlier.lexicon)
        save_model(folder, translator, trained, given)
    metrics = {
        "format_version": FORMAT_VERSION,
        "saw_test_dictionary": bool(plan.form and plan.form.transductive),
        "resumed_from_step": folder.resumed_from_step,
        **scores,
        "learnt_after_scoring": len(set_aside),
        **({"corrections": record_changes(plan, trained)} if trained.verdicts else {}),
        "seconds": folder.seconds,
    }
    run = Run(folder.path, metrics)
    run.translator = translator
    if report:
        with stage("report"):
            write_report(run)
    plan.tracker.publish(run)
    folder.finish(metrics)
