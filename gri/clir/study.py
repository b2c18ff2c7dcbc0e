"""A whole study: search, evaluate, score the translations, fit the models."""

import logging
import math
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from gri.clir.collections.datasets import is_dataset
from gri.clir.collections.trec import TrecRun, format_run
from gri.clir.evaluation import evaluate
from gri.clir.forecast import ridge as forecast
from gri.clir.forecast.back_translation import back_translator
from gri.clir.forecast.chance import general_model, way_of
from gri.clir.forecast.logistic import chance_validation, fit_chance, held_out_chances
from gri.clir.kishida.effects import EffectScorer
from gri.clir.kishida.model import PaperModel
from gri.clir.kishida.quality import Scorer, are_lists, quality
from gri.clir.kishida.regression import fit_models
from gri.clir.kishida.sheets import assess, read_assessment, write_assessment
from gri.clir.materials import Materials, RunQueries, read_materials
from gri.clir.models import Models, ReferenceFree
from gri.clir.observer import Observer
from gri.clir.options import MONOLINGUAL, StudyOptions
from gri.clir.results import MODELS, ResultsFolder
from gri.clir.search.opening import completed_by_run, open_index
from gri.clir.search.options import RankingOptions
from gri.clir.search.run_lexicon import run_languages
from gri.clir.search.searcher import Search, Searcher
from gri.core.errors import InputError
from gri.core.files import each_file
from gri.formats.spreadsheets import write_sheet

log = logging.getLogger(__name__)

INDEX_FILE = Path("index.npz")
_OBSERVATIONS, _ASSESSMENT = "observations.csv", "assessment.csv"


@dataclass
class Study:
    """What a study found. `gri clir fit` fills in only the first three."""

    observations: pd.DataFrame  # by topic and run: u, v, x, and the reference-free columns
    models: Models
    folder: ResultsFolder
    maps: pd.DataFrame | None = None  # runs × (field, relevance)
    curves: pd.DataFrame | None = None  # runs × trec_eval's measures
    words: pd.DataFrame | None = None  # each reference word's score
    settings: dict[str, object] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def run_study(options: StudyOptions) -> Study:
    """Write the runs, the index, both sheets and the models under `options.out`."""
    options = _completed(options)
    materials = read_materials(options)
    folder = ResultsFolder.of(options.out, "clir study", options)
    run_files = [
        _run_file(name, field) for name, run in materials.runs.items() for field in run.topics
    ]
    folder.claim([INDEX_FILE, _OBSERVATIONS, *run_files])
    own_sheet = folder.file(_ASSESSMENT)
    sheet = options.sheet or (own_sheet.path if own_sheet.obstacle() else None)
    assessed = read_assessment(sheet, options.sheet_encoding) if sheet else None
    ranking = RankingOptions(**options.model_dump(include=set(RankingOptions.model_fields)))
    searcher = Searcher(open_index(options, options.index), ranking)
    materials.check_documents(searcher.index)
    titles = materials.runs[MONOLINGUAL].topics[options.field]
    is_list = options.field == "title" and (
        are_lists(titles.values()) if options.titles == "auto" else options.titles == "lists"
    )
    effects = EffectScorer(searcher) if options.word_scores == "effect" else None
    observer = Observer(searcher, Scorer(searcher.index, materials.synonyms), is_list, effects)

    maps, measures, rows, words = {}, {}, [], []
    for name, queries in materials.runs.items():
        log.info("Run %s", name)
        searches, runs = _search(searcher, queries, options.field)
        for topic_field, run in runs.items():
            folder.file(_run_file(name, topic_field)).write_text(format_run(run, name))
        maps[name] = _maps(runs, materials)
        measures[name] = evaluate(runs[options.field], materials.judgments)
        if name == MONOLINGUAL or queries.baseline:
            continue
        back = back_translator(queries.translator)
        for topic, text in queries.topics[options.field].items():
            query, scored = observer.word_scores(text, queries.translator, titles[topic])
            key = {"topic": topic, "run": name, "query": query}
            words += [{**key, **word, "score": math.nan} for word in scored]
            u, v = measures[name].at[topic, "map"], measures[MONOLINGUAL].at[topic, "map"]
            rows.append({**key, "u": u, "v": v, "reference": titles[topic]})
            if topic in searches and len(searches[topic].hits.scores):
                rows[-1] |= observer.forecast_columns(text, searches[topic], titles[topic], back)
                rows[-1]["hit"] = float(measures[name].at[topic, "P_10"] > 0)

    word_table = pd.DataFrame(words)
    if sheet and assessed is not None:
        word_table = assess(word_table, assessed, sheet)
    observations, notes = quality(word_table).merge(pd.DataFrame(rows)), list[str]()
    paper = _paper_models(observations, notes)
    observations, reference_free = _reference_free(observations, materials, searcher, notes)
    models = Models(paper=paper, reference_free=reference_free)

    with folder.file(INDEX_FILE).writing() as draft:
        searcher.index.save(draft)
    write_assessment(own_sheet, word_table)
    with folder.file(_OBSERVATIONS).writing() as draft:
        write_sheet(draft, observations)
    with folder.file(MODELS).writing() as draft:
        models.save(draft)
    curves = pd.DataFrame({name: table.mean() for name, table in measures.items()}).T
    settings = _settings(options.model_copy(update={"sheet": sheet}), searcher, materials, is_list)
    by_run = pd.DataFrame.from_dict(maps, orient="index")
    return Study(observations, models, folder, by_run, curves, word_table, settings, notes)


def _completed(options: StudyOptions) -> StudyOptions:
    """As a search would be, by the first of its lexicons that is a run."""
    lexicons = [(options.lexicon, options.source_lang)]
    lexicons += [(run.lexicon, run.lang) for run in options.runs.values()]
    for lexicon, lang in lexicons:
        if lexicon and any(run_languages(lexicon)):
            return completed_by_run(options, options.index, lexicon, lang)
    return options


def _run_file(name: str, topic_field: str) -> str:
    return f"runs/{name}.{topic_field}.run"


def _search(
    searcher: Searcher, queries: RunQueries, main_field: str
) -> tuple[dict[str, Search], dict[str, TrecRun]]:
    """Our searches by the main field, and a run for each field. Another engine's has only one."""
    if queries.run is not None:
        return {}, {main_field: queries.run}
    searches = {
        name: searcher.search_all(topics, queries.translator)
        for name, topics in queries.topics.items()
    }
    return searches[main_field], {name: searcher.run(found) for name, found in searches.items()}


def _maps(runs: dict[str, TrecRun], materials: Materials) -> dict[str, float]:
    judgments = materials.judgments
    kinds = ("rigid", "relaxed") if judgments.lettered else ()
    standards = {kind: judgments.under(kind) for kind in kinds} or {"": judgments}
    return {
        f"{name.upper()} {kind}".strip(): evaluate(run, standard)["map"].mean()
        for name, run in runs.items()
        for kind, standard in standards.items()
    }


def _paper_models(observations: pd.DataFrame, notes: list[str]) -> dict[str, PaperModel]:
    try:
        return fit_models(observations)
    except InputError as error:  # the searches and scores are still worth having
        notes.append(f"The paper's models were not fitted: {error}.")
        return {}


def _reference_free(
    observations: pd.DataFrame, materials: Materials, searcher: Searcher, notes: list[str]
) -> tuple[pd.DataFrame, ReferenceFree | None]:
    """The observations with their held-out predictions, and the model fitted to all of them."""
    answered = observations[observations.reindex(columns=["nqc"])["nqc"].notna()]
    if (count := answered["topic"].nunique()) < forecast.LEAST_TOPICS:
        needs = f"{forecast.LEAST_TOPICS} topics that gri searched and found hits for, not {count}"
        notes.append(f"The reference-free model was not fitted: it needs {needs}.")
        return observations, None
    prior = general_model(way_of(searcher, materials.runs[answered["run"].iloc[0]].translator))
    chances = held_out_chances(answered, prior)
    held_out = forecast.cross_validate(answered).assign(hit_chance=chances)
    by_run = {str(name): forecast.validation(t) for name, t in held_out.groupby("run", sort=False)}
    return observations.join(held_out[["expected", "low", "high", "hit_chance"]]), ReferenceFree(
        model=forecast.fit_forecaster(answered),
        validation=forecast.validation(held_out),
        validation_by_run=by_run,
        chance=fit_chance(answered, prior),
        chance_validation=chance_validation(answered["hit"].to_numpy(), chances),
        ranking=searcher.ranking,
        index=INDEX_FILE,
        normalization=searcher.index.analyzer.normalizer.version,
        runs={name: materials.runs[name].source for name in by_run},
    )


def _settings(
    options: StudyOptions, searcher: Searcher, materials: Materials, is_list: bool
) -> dict[str, object]:
    analyzer, judgments = searcher.index.analyzer, materials.judgments
    lexicons = {name: queries.source.lexicon for name, queries in materials.runs.items()}
    grade, file = judgments.min_grade, options.docs or options.index or Path()
    collection = file.as_posix() if is_dataset(file) else file.name
    return {
        "documents": f"{len(searcher.index):,} in {collection}",
        "topics": len(judgments.grades),
        "field": options.field,
        "titles": "lists" if is_list else "sentences",
        "lowest relevant grade": "CBAS"[min(grade, 3)] if judgments.lettered else grade,
        "lang": analyzer.lang,
        "tokens": analyzer.tokens,
        "stem": bool(analyzer.stems),
        "normalization": analyzer.normalizer.version,
        **searcher.ranking.model_dump(),
        **{
            f"lexicon of {name}": ", ".join(each.name for each in each_file(path))
            for name, path in lexicons.items()
            if path
        },
        "word_scores": options.word_scores,
        "synonyms": options.synonyms.name if options.synonyms else "none",
        "sheet": options.sheet.name if options.sheet else "none",
    }
