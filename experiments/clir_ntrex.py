"""The retrieval studies on NTREX: python -m experiments.clir_ntrex --help"""

import json
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from gri.clir.collections.judgments import read_qrels
from gri.clir.collections.topics import read_topics
from gri.clir.evaluation import evaluate
from gri.clir.options import StudyOptions
from gri.clir.report import summary, write_report
from gri.clir.search.index import Index
from gri.clir.search.options import RankingOptions
from gri.clir.search.searcher import Searcher
from gri.clir.search.translation import QueryTranslator
from gri.clir.study import INDEX_FILE, Study, run_study
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.files import checksum, read_lines, write_text
from gri.core.options import Options
from gri.text.normalizer import Normalizer

TEXTS = {"en": "src.eng", "uk": "ref.ukr", "ta": "ref.tam", "ja": "ref.jpn"}
VALIDATIONS = {"validation", "validation_by_run", "chance_validation"}
RANKINGS = {
    "weighted, no feedback": RankingOptions(translation="weighted"),
    "best, no feedback": RankingOptions(translation="best"),
    "best, feedback": RankingOptions(translation="best", feedback=True),
}


class Inputs(Options):
    """Ukrainian and Tamil headlines against English sentences, and English against Japanese."""

    ntrex: Path
    """a copy of github.com/MicrosoftTranslator/NTREX"""
    lexicons: Path
    """a folder of induced lexicons named LANG-NAME.tsv, such as uk-best.tsv"""
    muse: Path
    """the folder with MUSE's uk-en.txt and ta-en.txt"""
    synonyms: Path
    """SudachiDict's synonyms.txt"""
    edict: Path = Path("/usr/share/edict/edict")
    """EDICT, as Debian's package `edict` installs it"""
    out: Path = Path("runs/ntrex")
    """for the collection, a folder for each study, and results.json"""


def write_collection(ntrex: Path, out: Path) -> None:
    """An article's headline is a topic, and its other sentences are the relevant documents."""
    articles = [line.strip() for _, line in read_lines(ntrex / "DOCUMENT_IDS.tsv")]
    for lang, name in TEXTS.items():
        lines = read_lines(ntrex / "NTREX-128" / f"newstest2019-{name}.txt")
        texts = [" ".join(line.replace("\ufeff", "").split()) for _, line in lines]
        topics, documents, qrels = [], [], []
        grouped = groupby(zip(articles, texts, strict=True), key=lambda pair: pair[0])
        for topic, (article, ((_, headline), *sentences)) in enumerate(grouped, 1):
            topics.append(f"{topic}\t{headline}\n")
            for place, (_, sentence) in enumerate(sentences, 1):
                documents.append(f"{article}-{place:02d}\t{sentence}\n")
                qrels.append(f"{topic} 0 {article}-{place:02d} 1\n")
        write_text(out / f"topics.{lang}.tsv", "".join(topics))
        write_text(out / f"docs.{lang}.tsv", "".join(documents))
    write_text(out / "qrels.txt", "".join(qrels))


def studies(inputs: Inputs) -> dict[str, StudyOptions]:
    folder = inputs.out / "collection"

    def run(lang: str, lexicon: Path | None = None) -> dict[str, Any]:
        topics = folder / f"topics.{lang}.tsv"
        return {"topics": topics, "lexicon": lexicon, "lang": lang, "baseline": not lexicon}

    def study(lang: str, runs: dict[str, Any], **keys: Path) -> StudyOptions:
        files = {name: folder / f"{name}.{lang}.tsv" for name in ("docs", "topics")}
        rest = {"qrels": folder / "qrels.txt", "lang": lang, "out": inputs.out / lang}
        paper = {"feedback": True, "translation": "weighted"}
        return StudyOptions.check({**files, **rest, "runs": runs, **keys, **paper})

    into_english = {}
    for lang in ("uk", "ta"):
        for lexicon in sorted(inputs.lexicons.glob(f"{lang}-*.tsv")):
            into_english[lexicon.stem] = run(lang, lexicon)
        into_english[f"{lang}-muse"] = run(lang, inputs.muse / f"{lang}-en.txt")
        into_english[f"{lang}-none"] = run(lang)
    into_japanese = {"en-edict": run("en", inputs.edict), "en-none": run("en")}
    return {
        "en": study("en", into_english),
        "ja": study("ja", into_japanese, terms=inputs.edict, synonyms=inputs.synonyms),
    }


def other_rankings(options: StudyOptions) -> dict[str, dict[str, float]]:
    """Each lexicon's MAP with one candidate a word, and without feedback."""
    assert options.qrels
    index, judgments = Index.load(options.out / INDEX_FILE), read_qrels(options.qrels)
    maps: dict[str, dict[str, float]] = {}
    for name, run in options.runs.items():
        if run.lexicon:
            translator = QueryTranslator.read(
                run.lexicon, Normalizer(options.lang), Normalizer(run.lang)
            )
            for label, ranking in RANKINGS.items():
                searcher = Searcher(index, ranking)
                found = searcher.run(searcher.search_all(read_topics(run.topics), translator))
                maps.setdefault(name, {})[label] = evaluate(found, judgments)["map"].mean()
    return maps


def figures(study: Study, options: StudyOptions) -> dict[str, Any]:
    assert study.maps is not None
    rows, free = study.observations, study.models.reference_free
    return {
        "lexicon_sha256": {n: checksum(r.lexicon) for n, r in options.runs.items() if r.lexicon},
        "map": study.maps["TITLE"].to_dict(),
        "map_under_other_rankings": other_rankings(options),
        "means": rows.groupby("run")[["x_idf", "doubtful_is_wrong", "wrong_words"]]
        .mean()
        .to_dict("index"),
        "beat_the_original": (rows["u"] > rows["v"]).groupby(rows["run"]).sum().to_dict(),
        "models": {n: m.model_dump(exclude={"covariance"}) for n, m in study.models.paper.items()},
        "reference_free": free and free.model_dump(include=VALIDATIONS),
    }


def main(inputs: Inputs) -> None:
    write_collection(inputs.ntrex, inputs.out / "collection")
    results: dict[str, Any] = {"format_version": 1}
    for lang, options in studies(inputs).items():
        study = run_study(options)
        write_report(study)
        print(f"Documents in {lang}\n\n{summary(study)}\n")
        results[lang] = figures(study, options)
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.4g}"))
    write_text(inputs.out / "results.json", json.dumps(rounded, indent=1) + "\n")


if __name__ == "__main__":
    try:
        Command("clir_ntrex", Inputs, main)(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
