"""Fit the weights in `gri/induction/phrases/weights.json`, and print their dev scores."""

import json
from pathlib import Path

import gri
from experiments.script import run_script
from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.files import checksum, write_text
from gri.core.options import Options
from gri.formats.pairs import read_contents
from gri.induction.phrases.model import WEIGHTS, PhraseExample, PhraseModel
from gri.induction.translator import RerankingTranslator

PRECISION = 1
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


def read_phrases(path: Path) -> Translations:
    translations: Translations = {}
    for source, target, _ in read_contents(path).listed:
        if " " in source:
            translations.setdefault(source, []).append(target.lower())
    return translations


def fitted(examples: list[PhraseExample]) -> PhraseModel:
    return PhraseModel(dict.fromkeys(examples[0].features, 0.0)).adapted(examples, PRECISION)


def cross_validate(sets: dict[str, tuple[list[PhraseExample], int]]) -> None:
    """Print how many first answers are right, and how many their probabilities promise."""
    right, stated = dict.fromkeys(sets, 0), dict.fromkeys(sets, 0.0)
    for fold in range(FOLDS):
        seen = [
            example
            for examples, copies in sets.values()
            for place, example in enumerate(examples)
            if place % FOLDS != fold
            for _ in range(copies)
        ]
        model = fitted(seen)
        for name, (examples, _) in sets.items():
            for example in examples[fold::FOLDS]:
                probabilities = model.probabilities(example.features)
                right[name] += example.is_right[probabilities.argmax()]
                stated[name] += probabilities.max()
    for name, (examples, _) in sets.items():
        print(f"{name}: {right[name]} of {len(examples)} right, {stated[name]:.1f} promised")


def fit(options: Phrases) -> None:
    sets, fitted_on = {}, {}
    for lang in options.langs:
        translator = gri.load(options.runs / lang).translator
        if not isinstance(translator, RerankingTranslator):
            raise InputError("this run has no phrases", options.runs / lang)
        listed = options.data / "wiktionary" / f"{lang}-en.phrases.dev.tsv"
        for path, copies in (
            (listed, DICTIONARY_WEIGHT),
            (options.data / "terms" / f"{lang}-en.tsv", 1),
        ):
            sets[path.name] = (
                translator.phrases.examples(read_phrases(path), translator.parts),
                copies,
            )
            fitted_on[path.name] = checksum(path)
    cross_validate(sets)
    model = fitted([each for examples, copies in sets.values() for each in examples * copies])
    weights = {name: round(weight, 2) for name, weight in model.weights.items()}
    write_text(WEIGHTS, json.dumps({"fitted_on": fitted_on, "weights": weights}, indent=2) + "\n")


if __name__ == "__main__":
    run_script(Command("phrases", Phrases, fit))
