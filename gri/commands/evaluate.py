"""`gri evaluate`. Torch is imported only once the keys are known to be right."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import PositiveInt, model_validator

import gri
from gri.commands.system import Command
from gri.core.options import Options

if TYPE_CHECKING:
    from gri.data.dictionary import Dictionary
    from gri.text.normalizer import Normalizer


class Evaluate(Options):
    """usage: gri evaluate dictionary=FILE (run=FOLDER | source=FILE target=FILE | lexicon=FILE)

    Score a run, two mapped vector files or a lexicon, from gri or from any other tool.
    """

    dictionary: Path
    """the right translations"""
    run: Path | None = None
    """the folder of a finished run"""
    reverse: bool = False
    """score the run from target to source; the dictionary stays as for the forward direction"""
    source: Path | None = None
    """source vectors, already mapped; they are ranked by CSLS"""
    target: Path | None = None
    """target vectors in the same space"""
    lexicon: Path | None = None
    """a lexicon.tsv, or word pairs with each word's best translation first"""
    max_words: PositiveInt = 200_000
    """only the first words of each vector file are read"""
    encoding: str | None = None
    """of every input file, if not UTF-8"""
    dictionary_encoding: str | None = None
    """of the dictionary alone"""
    dictionary_columns: list[int | str] | None = None
    """its source and target columns, by number or heading: [2,1] or [word,meaning]"""
    source_lang: str | None = None
    """whose rules of case and spelling apply to the files; a run has its own"""
    target_lang: str | None = None
    """the same for the translations"""
    format: Literal["table", "json"] = "table"
    """json prints fractions, under the names of metrics.json"""

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        given = [key for key in ("run", "source", "target", "lexicon") if getattr(self, key)]
        if given not in (["run"], ["source", "target"], ["lexicon"]):
            raise ValueError("give one thing to score: run=, or source= and target=, or lexicon=")
        if self.reverse and not self.run:
            raise ValueError("reverse=true needs run=")
        return self


def evaluate(options: Evaluate) -> None:
    from gri.evaluation.scores import SURE
    from gri.reporting.terminal import print_scores

    scores, leaked = _score(options)
    if options.format == "json":
        print(json.dumps(scores | ({"saw_test_dictionary": leaked} if options.run else {})))
    else:
        print_scores({options.dictionary.name: scores}, leaked)
        if "calibration_error" in scores:
            sure = f"{scores['sure_right']} of the {scores['sure']} scores of {SURE} and over"
            print(f"Calibration error is {scores['calibration_error']:.3f}, and {sure} are right")


def _score(options: Evaluate) -> tuple[dict[str, float], bool]:
    """The scores, and whether they are those of a run that saw its test dictionary."""
    from gri.data.dictionary import check_pairs
    from gri.evaluation import stored as evaluation
    from gri.text.normalizer import Normalizer

    if options.run:
        run = gri.load(options.run)
        space = run.translator.space
        rules = space.source.vocabulary.normalizer, space.target.vocabulary.normalizer
        dictionary, seeds = _dictionary(options, *rules), run.seeds
        if options.reverse:
            check_pairs(dictionary, "test", space.source.vocabulary, space.target.vocabulary)
            pairs = tuple((to, word) for word, to in dictionary.pairs)
            dictionary, seeds = replace(dictionary, pairs=pairs, normalizer=rules[1]), seeds.flip(1)
        translator = run.reverse_translator if options.reverse else run.translator
        scores = evaluation.of_translator(translator, dictionary, seeds)
        return scores, run.metrics["saw_test_dictionary"]
    langs, encoding = (options.source_lang, options.target_lang), options.encoding
    dictionary = _dictionary(options, *map(Normalizer, langs))
    if options.lexicon:
        lexicon = options.lexicon.expanduser()
        return evaluation.of_lexicon(lexicon, dictionary, encoding, langs), False
    assert options.source and options.target
    paths = options.source.expanduser(), options.target.expanduser()
    return evaluation.of_vectors(*paths, dictionary, options.max_words, encoding, langs), False


def _dictionary(options: Evaluate, source: "Normalizer", target: "Normalizer") -> "Dictionary":
    from gri.data.dictionary import read_dictionary

    return read_dictionary(
        options.dictionary.expanduser(),
        options.dictionary_encoding or options.encoding,
        options.dictionary_columns,
        source.lang,
        target.lang,
        source.version,
    )


main = Command("evaluate", Evaluate, evaluate)
