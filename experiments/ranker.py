"""Fit the ranker that gri ships, and one without each language, for scoring that language."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

import gri
from experiments.script import run_script
from gri.commands.command import Command
from gri.core.files import checksum
from gri.core.options import Options
from gri.data.dictionary import read_dictionary
from gri.induction.fit import examples_of, lessons_of
from gri.induction.ranker import table_of
from gri.induction.ranker_training import Lessons, RankerSettings, Start, fit_ranker
from gri.induction.translator import RerankingTranslator
from gri.runs.run import Run

SETTINGS = RankerSettings(start=None, units=16, steps=600, batch=128, rate=0.01, prior=10)
MOST_WORDS = 1200  # of one run, so that no language decides alone


class Fitting(Options):
    """usage: python -m experiments.ranker 'runs=[FOLDER,FOLDER]' out=FOLDER

    Write all.json, which is gri/induction/ranker.json, and without-LANG.json for each language.
    Only openly licensed dictionaries may teach a ranker that ships.
    """

    runs: list[Path]
    """runs of experiment=best, whose seeds are the labels"""
    labels: list[Path] = []  # noqa: RUF012
    """other dictionaries, named LANG-*, for the languages whose seeds are not openly licensed"""
    out: Path
    """the folder for the rankers"""


def lessons_from(run: Run, labels: Path | None) -> Lessons:
    translator = run.translator if labels else run.refitted()
    assert isinstance(translator, RerankingTranslator), "the run must be of experiment=best"
    if not labels:
        assert translator.lessons
        return translator.lessons
    model, lexicon = translator.model, translator.lexicon
    pairs = read_dictionary(labels, rules=(lexicon.source, lexicon.target)).pairs
    seen = set(lexicon.source.each(lexicon.words))
    examples = examples_of(run.trained.lexicon(pairs), model.source, seen)
    return lessons_of(model, translator.components, examples)


def fitted(parts: Sequence[Lessons], settings: RankerSettings = SETTINGS) -> Start:
    lessons = Lessons.joined([part.sample(MOST_WORDS) for part in parts])
    ranker, _ = fit_ranker(lessons, settings, seed=0)
    usual = table_of(lessons.features, ranker.names).mean(axis=0)
    is_everywhere = [all(name in part.features for part in parts) for name in ranker.names]
    return Start(ranker, usual * is_everywhere)


def precision(start: Start, lessons: Lessons) -> float:
    ranker = start.for_features(list(lessons.features))
    firsts = ranker.probabilities(lessons.features, lessons.present, lessons.habits).argmax(axis=1)
    return round(100 * float(lessons.right[np.arange(len(firsts)), firsts].mean()), 1)


def write_rankers(
    taught: Sequence[tuple[str, Lessons]], sources: Mapping[str, object], out: Path
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    unseen: dict[str, list[float]] = {}
    for language in dict(taught):
        start = fitted([lessons for name, lessons in taught if name != language])
        start.save(out / f"without-{language}.json")
        unseen[language] = [precision(start, each) for name, each in taught if name == language]
        print(language, unseen[language], flush=True)
    start = fitted([lessons for _, lessons in taught])
    start.save(out / "all.json", fitted_on=sources, p1_without_the_language=unseen)


def checksums(run: Run, labels: Path | None) -> dict[str, str]:
    own = {name: digest for name, digest in run.config["checksums"].items() if name != "dev"}
    return own | ({"labels": checksum(labels)} if labels else {})


def fit_rankers(options: Fitting) -> None:
    taught, sources = [], {}
    of_language = {path.name.partition("-")[0]: path for path in options.labels}
    for path in options.runs:
        run = gri.load(path)
        labels = of_language.get(language := run.languages[0] or path.name)
        taught.append((language, lessons_from(run, labels)))
        sources[path.name] = checksums(run, labels)
    write_rankers(taught, sources, options.out)


if __name__ == "__main__":
    run_script(Command("ranker", Fitting, fit_rankers))
