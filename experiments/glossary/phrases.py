"""Fit the weights in `gri/induction/phrases/weights.py`, and print them with their dev scores."""

import json
from pathlib import Path

import numpy as np

import gri
from experiments.script import run_script
from gri.commands.system import Command
from gri.core.errors import InputError
from gri.core.options import Options
from gri.formats.pairs import read_entries
from gri.induction.knowledge.queries import Queries
from gri.induction.phrases.choice import Example, Weights, adapted, logits, shares
from gri.induction.phrases.expansions import ANCHORS, PHRASES, own_features, word_features
from gri.induction.phrases.phrasebook import Phrasebook
from gri.induction.reranked import RerankingTranslator

STIFFNESS = 1
FOLDS = 4
DICTIONARY_WEIGHT = 4  # of a dictionary's phrase beside a term, of which the corpora have few

Translations = dict[str, list[str]]


class Phrases(Options):
    """usage: python -m experiments.glossary.phrases runs=FOLDER data=FOLDER

    Fit the weights that phrases are ranked by. No test word is read.
    """

    runs: Path
    """holds a run of experiment=best to English for each language, named by its code"""
    data: Path
    """holds wiktionary/XX-en.{phrases,headwords}.dev.tsv and terms/XX-en.tsv"""
    langs: tuple[str, ...] = ("uk", "ar")
    """the source languages"""


def read(path: Path, phrases: bool) -> Translations:
    """The entries whose source is a phrase, or the others."""
    translations: Translations = {}
    for source, target, _ in read_entries(path):
        if (" " in source) == phrases:
            translations.setdefault(source, []).append(target.lower())
    return translations


def word_examples(
    book: Phrasebook, words: RerankingTranslator, gold: Translations
) -> list[Example]:
    """Each word's phrases, as `Phrasebook.expand` finds them."""
    meanings, target = book.knowledge.meanings, book.target
    guessed = zip(gold, words.guess(list(gold), ANCHORS), strict=True)
    best = {word: found for word, found in guessed if len(found) == ANCHORS}
    senses = Queries(list(best), book.knowledge).senses
    assert book.expansions and book.vectors and meanings and senses
    anchors = np.array([target.rows_of([to for to, _ in found]) for found in best.values()])
    chances = np.array([[chance for _, chance in found] for found in best.values()])
    places, odds = book.expansions.around(anchors)
    lines, there = np.nonzero(odds)[0], odds > 0
    features = {
        **own_features(places[there], anchors.repeat(PHRASES, axis=1)[there], target, meanings),
        **{
            name: values[there]
            for name, values in word_features(places, chances, senses.vectors, book.vectors).items()
        },
    }
    texts = np.array([target.text(target.words_at(r)) for r in target.fixed_rows[places[there]]])
    return [
        Example(
            {name: values[own] for name, values in features.items()},
            np.isin(texts[own], gold[word]),
        )
        for line, word in enumerate(best)
        if (own := lines == line).any()
    ]


def fitted(examples: list[Example]) -> Weights:
    weights = adapted(dict.fromkeys(examples[0].features, 0.0), examples, STIFFNESS)
    return {name: round(weight, 2) for name, weight in weights.items()}


def cross_validate(sets: dict[str, tuple[list[Example], int]]) -> None:
    """Print how many first answers are right, and how many their probabilities promise."""
    right, stated = dict.fromkeys(sets, 0), dict.fromkeys(sets, 0.0)
    for fold in range(FOLDS):
        weights = fitted(
            [
                example
                for examples, copies in sets.values()
                for place, example in enumerate(examples)
                if place % FOLDS != fold
                for _ in range(copies)
            ]
        )
        for name, (examples, _) in sets.items():
            for example in examples[fold::FOLDS]:
                probabilities = shares(logits(example.features, weights))
                right[name] += example.right[probabilities.argmax()]
                stated[name] += probabilities.max()
    for name, (examples, _) in sets.items():
        print(f"{name}: {right[name]} of {len(examples)} right, {stated[name]:.1f} promised")


def fit(options: Phrases) -> None:
    of_phrases: dict[str, tuple[list[Example], int]] = {}
    of_words: dict[str, tuple[list[Example], int]] = {}
    for lang in options.langs:
        translator = gri.load(options.runs / lang).translator
        if not isinstance(translator, RerankingTranslator) or not (book := translator.phrases):
            raise InputError("this run has no phrases", options.runs / lang)
        words = RerankingTranslator(translator.shortlister, translator.reranker)
        phrases, headwords = (
            options.data / "wiktionary" / f"{lang}-en.{kind}.dev.tsv"
            for kind in ("phrases", "headwords")
        )
        terms = read(options.data / "terms" / f"{lang}-en.tsv", True)
        of_phrases[f"{lang} phrases"] = (
            book.examples(read(phrases, True), words.rank),
            DICTIONARY_WEIGHT,
        )
        of_phrases[f"{lang} terms"] = book.examples(terms, words.rank), 1
        gold = read(phrases, False) | read(headwords, False)
        of_words[f"{lang} words, by their first phrase"] = word_examples(book, words, gold), 1
    for name, sets in ("OF_PHRASE", of_phrases), ("OF_WORD", of_words):
        cross_validate(sets)
        weights = fitted([each for examples, copies in sets.values() for each in examples * copies])
        print(f"{name}: Weights = {json.dumps(weights)}")


if __name__ == "__main__":
    run_script(Command("phrases", Phrases, fit))
