"""`gri evaluate`. Torch is imported only once the keys are known to be right."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import PositiveInt, model_validator

from gri.commands.command import Command
from gri.core.errors import InputError
from gri.core.options import Options, Verbatim
from gri.text.languages import LanguageTag, same_language

if TYPE_CHECKING:
    from gri.data.dictionary import Dictionary
    from gri.data.vocabulary import Vocabulary
    from gri.text.normalizer import Normalizer


class Evaluate(Options):
    """usage: gri evaluate dictionary=FILE (run=FOLDER | source=FILE target=FILE | lexicon=FILE)

    Score a run, two mapped vector files or a lexicon, from gri or from any other tool. Words whose
    translations a run was given are left out.
    """

    dictionary: Path | list[Path]
    """the right translations"""
    answers: Path | list[Path] | None = None
    """other dictionaries, such as the seeds, whose translations of those words are right too"""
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
    dictionary_columns: list[int | str | list[int | str]] | None = None
    """its source and target columns, by number or heading: [2,1] or [word,meaning]"""
    source_lang: LanguageTag | None = None
    """whose rules of case and spelling apply to the files; a run has its own"""
    target_lang: LanguageTag | None = None
    """the same for the translations"""
    source_letters: Verbatim | None = None
    """signs that are letters in the source's orthography; a run has its own"""
    target_letters: Verbatim | None = None
    """the same for the translations"""
    source_spelling: Path | None = None
    """a file of spellings that count as one"""
    target_spelling: Path | None = None
    """the same for the translations"""
    source_keep_case: bool = False
    """a capital is another letter"""
    target_keep_case: bool = False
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
        if "max_words" in self.model_fields_set and not self.source:
            raise ValueError("max_words= is for source= and target=")
        return self


def evaluate(options: Evaluate) -> None:
    from gri.core.files import each_file
    from gri.evaluation.scores import SURE
    from gri.reporting.terminal import print_scores

    scores = _score(options)
    if options.format == "json":
        print(json.dumps(scores))
    else:
        print_scores(
            {each_file(options.dictionary)[0].name: scores}, bool(scores.get("saw_test_dictionary"))
        )
        if "calibration_error" in scores:
            sure = f"{scores['sure_right']} of the {scores['sure']} scores of {SURE} and over"
            print(f"Calibration error is {scores['calibration_error']:.3f}, and {sure} are right")


def _score(options: Evaluate) -> dict[str, float]:
    """A run's own lexicon or vectors are scored as the run is: not on words that it was told."""
    from gri.data.sources import rules_of
    from gri.runs.run import Run, run_beside
    from gri.runs.settings import ORTHOGRAPHY

    file = options.lexicon or options.source or Path()
    run = Run(options.run) if options.run else run_beside(file, "lexicon.tsv", "source.vec")
    if not run:
        rules = rules_of(vars(options))
        return _score_files(options, _dictionary(options, *rules), *rules)
    for key in options.model_fields_set.intersection(ORTHOGRAPHY):
        raise InputError(f"a run has its own spelling rules; leave out {key}=", run.path)
    source, target = run.translator.space.source.vocabulary, run.translator.space.target.vocabulary
    rules = _rules(options, "source_lang", source), _rules(options, "target_lang", target)
    dictionary = _dictionary(options, *rules)

    from gri.data.coverage import check_pairs
    from gri.evaluation.stored import of_translator, without_known

    if options.reverse:
        check_pairs(dictionary, "test", source, target)
        pairs = tuple((to, word) for word, to in dictionary.pairs)
        dictionary, source = replace(dictionary, pairs=pairs, normalizer=rules[1]), target
    known = [pair[options.reverse] for pair in run.known_pairs]
    dictionary, left_out = without_known(dictionary, known, source)
    if options.run:
        translator = run.reverse_translator if options.reverse else run.translator
        scores = of_translator(translator, dictionary)
    else:
        scores = _score_files(options, dictionary, *rules)
    return scores | {
        "left_out": left_out,
        "saw_test_dictionary": run.metrics["saw_test_dictionary"],
    }


def _score_files(
    options: Evaluate, dictionary: "Dictionary", source: "Normalizer", target: "Normalizer"
) -> dict[str, float]:
    from gri.evaluation.stored import of_lexicon, of_vectors

    rules, encoding = (source, target), options.encoding
    if options.lexicon:
        return of_lexicon(options.lexicon.expanduser(), dictionary, encoding, rules)
    assert options.source and options.target
    paths = options.source.expanduser(), options.target.expanduser()
    return of_vectors(*paths, dictionary, options.max_words, encoding, rules)


def _rules(options: Evaluate, key: str, words: "Vocabulary") -> "Normalizer":
    """The run's. A language that is given must be its own, unless it has none."""
    rules, named = words.normalizer, getattr(options, key)
    if named and rules.tag and not same_language(named, rules.tag):
        raise InputError(f"{key}={named}, but the run's is {rules.tag}")
    return replace(rules, lang=rules.lang or named)


def _dictionary(options: Evaluate, source: "Normalizer", target: "Normalizer") -> "Dictionary":
    from gri.data.dictionary import read_dictionary

    layout = options.dictionary_encoding or options.encoding, options.dictionary_columns
    dictionary = read_dictionary(options.dictionary, *layout, (source, target))
    if not options.answers:
        return dictionary
    side, normalize = (1, target) if options.reverse else (0, source)
    asked = {normalize(pair[side]) for pair in dictionary.pairs}
    others = read_dictionary(options.answers, *layout, (source, target)).pairs
    added = [pair for pair in others if normalize(pair[side]) in asked]
    return replace(dictionary, pairs=tuple(dict.fromkeys([*dictionary.pairs, *added])))


main = Command("evaluate", Evaluate, evaluate)
