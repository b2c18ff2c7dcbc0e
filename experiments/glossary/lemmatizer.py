"""Fit the weights in `gri/language/lemmatizer.json`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from lemminflect import getAllLemmas

from experiments.glossary.headwords import in_part
from experiments.script import run_script
from gri.commands.command import Command
from gri.core.files import checksum, write_text
from gri.core.options import Options
from gri.core.probability import fit_logit
from gri.data.embeddings import Embeddings
from gri.formats.pairs import read_pairs
from gri.glossary.lemmas import read_lemmas
from gri.language.language import Language, counts_of, seeds_by_row, vectors_of
from gri.language.lemmatizer import WEIGHTS, EdgeFeatures, Lemmatizer, sureness_of
from gri.language.morphology import lemmatizer_of

LEAST_COUNT = 15  # rarer words seldom reach a glossary
LEMMA_WEIGHT = 2  # a lemma that is hidden among forms costs more than a stray form
RIDGE = 4e-4  # on the weights of standardised features


class LemmatizerWeights(Options):
    """usage: python -m experiments.glossary.lemmatizer runs=[A,B] tables=[A,B] seeds=[A,B]
               dictionaries=[A,B]

    Each run's source counts three times: with seeds of any form, with lemmas for seeds, and with
    none. The first run's target, English, counts as much, by LemmInflect's lexicon.
    """

    runs: list[Path]
    """finished runs to English, from different languages"""
    tables: list[Path]
    """forms and their lemmas, for each run"""
    seeds: list[Path]
    """words of any form and their translations, for each run"""
    dictionaries: list[Path]
    """lemmas and their translations, for each run"""
    halved: list[str] = ["uk"]  # noqa: RUF012
    """the languages of which only the dev lemmas are used, to leave the others for a test"""


@dataclass(frozen=True)
class Lesson:
    lemmatizer: Lemmatizer
    is_right: np.ndarray  # (edges,): whether it leads to the word's lemma
    importance: np.ndarray  # (words,): 0 where the table gives no answer that can be chosen

    @classmethod
    def of(cls, lemmatizer: Lemmatizer, words: Sequence[str], lemmas: dict[int, list[str]]) -> Self:
        edges, counts = lemmatizer.edges, lemmatizer.counts
        is_lemma = np.array([word in lemmas.get(row, ()) for row, word in enumerate(words)])
        pairs = zip(edges.words.tolist(), edges.others.tolist(), strict=True)
        is_right = np.array([words[other] in lemmas.get(row, ()) for row, other in pairs])
        is_right &= ~is_lemma[edges.words]
        answered = is_lemma | (np.bincount(edges.words, is_right, len(words)) > 0)
        importance = answered * (counts >= LEAST_COUNT) * sureness_of(counts)
        importance *= np.where(is_lemma, LEMMA_WEIGHT, 1)
        return cls(lemmatizer, is_right, importance / importance.sum())


def lessons_of(
    side: Embeddings,
    lemmas: dict[int, list[str]],
    other: Language | None,
    *seed_lists: Sequence[tuple[str, str]],
) -> Iterator[Lesson]:
    words = side.vocabulary
    bare, _ = lemmatizer_of(words.normalized, counts_of(side), vectors_of(side), {})
    for seeds in seed_lists:
        yield Lesson.of(replace(bare, seeds=seeds_by_row(seeds, words, other)), words.words, lemmas)


def all_lessons(options: LemmatizerWeights) -> Iterator[Lesson]:
    files = options.runs, options.tables, options.seeds, options.dictionaries
    english = Embeddings.open(options.runs[0] / "embeddings" / "target")
    target = Language.open(options.runs[0] / "model" / "target")
    for run, table, seeds, dictionary in zip(*files, strict=True):
        source = Embeddings.open(run / "embeddings" / "source")
        is_used = in_part("dev" if source.vocabulary.normalizer.lang in options.halved else "all")
        listed = read_lemmas(table, source.vocabulary).items()
        lemmas = {row: each for row, each in listed if all(map(is_used, each))}
        cited = [pair for pair in read_pairs(dictionary) if is_used(pair[0])]
        yield from lessons_of(source, lemmas, target, read_pairs(seeds), cited, ())
    found = (getAllLemmas(word).values() for word in english.vocabulary)
    lemmas = {row: [lemma for part in each for lemma in part] for row, each in enumerate(found)}
    yield from lessons_of(english, lemmas, None, (), (), ())


def fit(lessons: Sequence[Lesson], features: Sequence[EdgeFeatures]) -> dict[str, float]:
    """By the likelihood of the right choices."""
    tables, choices, rights, importance = [], [], [], np.zeros(0)
    for lesson, columns in zip(lessons, features, strict=True):
        words = lesson.lemmatizer.edges.words
        used = lesson.importance[words] > 0
        rows, numbers = np.unique(words[used], return_inverse=True)
        tables.append(np.stack([column[used] for column in columns.values()], axis=1))
        choices.append(len(importance) + numbers)
        rights.append(lesson.is_right[used])
        importance = np.append(importance, lesson.importance[rows] / len(lessons))
    scales = (table := np.vstack(tables)).std(axis=0)
    scales[scales == 0] = 1
    data = table / scales, np.concatenate(choices), np.concatenate(rights)
    weights = fit_logit(*data, np.zeros(len(scales)), RIDGE, importance) / scales
    return dict(zip(features[0], weights.round(2).tolist(), strict=True))


def write_weights(options: LemmatizerWeights) -> None:
    lessons = list(all_lessons(options))
    models = [lesson.lemmatizer for lesson in lessons]
    first = fit(lessons, features := [model.first_features() for model in models])
    chosen = (model.choose(each, first) for model, each in zip(models, features, strict=True))
    second = fit(lessons, list(map(Lemmatizer.second_features, models, chosen)))
    files = *options.tables, *options.seeds, *options.dictionaries
    weights = {"fitted_on": {f.name: checksum(f) for f in files}, "first": first, "second": second}
    write_text(WEIGHTS, json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    run_script(Command("lemmatizer", LemmatizerWeights, write_weights))
