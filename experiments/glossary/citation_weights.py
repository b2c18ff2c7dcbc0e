"""Fitting the weights with which `gri export` chooses citation forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.optimize import minimize

import gri
from experiments.glossary.headwords import in_part
from experiments.script import run_script
from gri.commands.system import Command
from gri.core.options import Options
from gri.formats.pairs import read_pairs
from gri.glossary.lemmas import read_lemmas
from gri.glossary.materials import words_and_seeds
from gri.induction.citation.choice import choose
from gri.induction.citation.features import Evidence, Features

LEAST_COUNT = 15  # rarer words seldom reach a glossary
LEMMA_WEIGHT = 2  # a lemma that is hidden among forms costs more than a stray form
RIDGE = 2e-4  # on the weights of standardised features


class CitationWeights(Options):
    """usage: python -m experiments.glossary.citation_weights runs=[A,B] tables=[A,B]
               dictionaries=[A,B]

    Print the two tables of gri/induction/citation/choice.py. Each run counts twice: with its own
    seeds, and with a dictionary of lemmas in their place.
    """

    runs: list[Path]
    """finished runs, of different languages"""
    tables: list[Path]
    """forms and their lemmas, for each run"""
    dictionaries: list[Path]
    """lemmas and their translations, for each run"""
    halved: list[str] = ["uk"]  # noqa: RUF012
    """the languages of which only the dev lemmas are used, to leave the others for a test"""


@dataclass(frozen=True)
class Lesson:
    evidence: Evidence
    is_lemma: np.ndarray  # (words,)
    is_right: np.ndarray  # (links,): whether it leads to the word's lemma
    weights: np.ndarray  # (words,): 0 where the table gives no answer that can be chosen

    @classmethod
    def of(cls, evidence: Evidence, words: Sequence[str], lemmas: dict[int, list[str]]) -> Self:
        links, counts = evidence.links, evidence.language.counts
        is_lemma = np.array([word in lemmas.get(row, ()) for row, word in enumerate(words)])
        pairs = zip(links.words.tolist(), links.others.tolist(), strict=True)
        is_right = np.array([words[other] in lemmas.get(row, ()) for row, other in pairs])
        answered = is_lemma | (np.bincount(links.words, is_right, len(words)) > 0)
        weights = (
            answered * (counts >= LEAST_COUNT) * evidence.say * np.where(is_lemma, LEMMA_WEIGHT, 1)
        )
        return cls(evidence, is_lemma, is_right, weights / weights.sum())


def lessons_of(run: Path, table: Path, dictionary: Path, halved: Sequence[str]) -> list[Lesson]:
    source, target, seeds = words_and_seeds(gri.load(run))
    words = source.vocabulary
    is_used = in_part("dev" if words.normalizer.language in halved else "all")
    lemmas = {
        row: each for row, each in read_lemmas(table, words).items() if all(map(is_used, each))
    }
    cited = [pair for pair in read_pairs(dictionary) if is_used(pair[0])]
    return [
        Lesson.of(Evidence.of(source, target, each), words.words, lemmas) for each in (seeds, cited)
    ]


def fit(lessons: Sequence[Lesson], features: Sequence[Features]) -> dict[str, float]:
    """By the likelihood of the right choices."""
    parts = []
    for lesson, columns in zip(lessons, features, strict=True):
        used = lesson.weights[lesson.evidence.links.words] > 0
        rows, words = np.unique(lesson.evidence.links.words[used], return_inverse=True)
        table = np.stack([column[used] for column in columns.values()], axis=1)
        parts.append(
            (table, words, lesson.is_right[used], lesson.is_lemma[rows], lesson.weights[rows])
        )
    scales = np.vstack([part[0] for part in parts]).std(axis=0)
    scales[scales == 0] = 1

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = RIDGE * scaled @ scaled, 2 * RIDGE * scaled
        for table, words, is_right, is_lemma, weights in parts:
            odds = np.exp(table @ (scaled / scales))
            every, right = (
                1 + np.bincount(words, odds),
                is_lemma + np.bincount(words, odds * is_right),
            )
            total += weights @ np.log(every / right) / len(parts)
            pull = weights[words] * odds * (1 / every[words] - is_right / right[words])
            gradient += pull @ table / scales / len(parts)
        return total, gradient

    best = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B").x / scales
    return dict(zip(features[0], best.round(2).tolist(), strict=True))


def fit_both(lessons: Sequence[Lesson]) -> tuple[dict[str, float], dict[str, float]]:
    evidence = [lesson.evidence for lesson in lessons]
    first = fit(lessons, features := [each.first_features() for each in evidence])
    features = [
        each.second_features(choose(columns, first, each.links, len(each.words)))
        for each, columns in zip(evidence, features, strict=True)
    ]
    return first, fit(lessons, features)


def print_weights(options: CitationWeights) -> None:
    files = zip(options.runs, options.tables, options.dictionaries, strict=True)
    first, second = fit_both([each for one in files for each in lessons_of(*one, options.halved)])
    print(f"FIRST: Weights = {first}\nSECOND: Weights = {second}")


if __name__ == "__main__":
    run_script(Command("citation_weights", CitationWeights, print_weights))
