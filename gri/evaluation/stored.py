"""Scoring what is already made, by gri or by another tool, against any dictionary."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gri.core.errors import InputError
from gri.data.coverage import check_pairs
from gri.data.dictionary import ANY_LANGUAGES, Dictionary, Rules
from gri.data.vector_files import read_vectors
from gri.data.vectors import Vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import compare_with_gold, score, summarize
from gri.formats.lexicon import is_lexicon, read_lexicon
from gri.formats.pairs import read_pairs
from gri.induction.retrieval import CslsTranslator, Translator
from gri.induction.space import SharedSpace
from gri.lexicon.lexicon import Candidates
from gri.mapping.checks import require_same_dimensions
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)


def without_known(
    dictionary: Dictionary, known: Sequence[str], source: Vocabulary
) -> tuple[Dictionary, int]:
    """Less the words whose answers a run was told, which test nothing; and how many those are."""

    def identity(word: str) -> int | str:
        row = source.find(word)
        return source.normalizer(word) if row is None else row

    barred = set(map(identity, known))
    kept = tuple(pair for pair in dictionary.pairs if identity(pair[0]) not in barred)
    left_out = len(barred & {identity(word) for word, _ in dictionary.pairs})
    if not kept:
        cause = f"the run was trained on all {left_out} of these words, or has verdicts on them"
        raise InputError(f"{cause}; its own scores are in metrics.json", dictionary.path)
    if left_out:
        message = "%s: %d words are left out, as the run was trained on them or has their verdicts"
        log.warning(message, dictionary.path, left_out)
    return replace(dictionary, pairs=kept), left_out


def of_translator(translator: Translator, dictionary: Dictionary) -> dict[str, float]:
    source, target = translator.space.source.vocabulary, translator.space.target.vocabulary
    check_pairs(dictionary, "test", source, target)
    return score(translator, dictionary)[0]


def of_vectors(
    source_path: Path,
    target_path: Path,
    dictionary: Dictionary,
    max_words: int | None = None,
    encoding: str | None = None,
    rules: Rules = ANY_LANGUAGES,
) -> dict[str, float]:
    """Two vector files that share a space, ranked by CSLS."""
    source, target = (
        _for_any_spelling(read_vectors(path, max_words, encoding, its_rules))
        for path, its_rules in zip((source_path, target_path), rules, strict=True)
    )
    require_same_dimensions(source.dim, target.dim)
    check_pairs(dictionary, "test", source.vocabulary, target.vocabulary)
    return score(CslsTranslator(SharedSpace.of_mapped(source, target)), dictionary)[0]


def _for_any_spelling(vectors: Vectors) -> Vectors:
    """As a run has them, but with no help from the words that are to be scored."""
    return Vectors(vectors.vocabulary.for_headwords(()), vectors.as_given)


def of_lexicon(
    path: Path, dictionary: Dictionary, encoding: str | None = None, rules: Rules = ANY_LANGUAGES
) -> dict[str, float]:
    """A lexicon does not show which target words were known, so each word it lists is covered."""
    of_source, of_target = rules
    lexicon = {
        word: [(of_target(guess), value) for guess, value in candidates]
        for word, candidates in _candidates(path, encoding, of_source, of_target).items()
    }
    answers = {of_target(answer) for _, answer in dictionary.pairs}
    guesses = {guess for candidates in lexicon.values() for guess, _ in candidates}
    source, target = Vocabulary(lexicon, of_source), Vocabulary(answers | guesses, of_target)
    check_pairs(dictionary, "test", source, target)
    translations = dictionary.translations(source)
    ranked = [[] if row is None else lexicon[source[row]] for row in map(source.find, translations)]
    return summarize(compare_with_gold(translations, ranked, source, target))


def _candidates(
    path: Path, encoding: str | None, of_source: Normalizer, of_target: Normalizer
) -> dict[str, Candidates]:
    if is_lexicon(path, encoding):
        return read_lexicon(path, encoding, of_source, of_target)
    lexicon: dict[str, Candidates] = {}
    pairs = read_pairs(path, encoding, langs=(of_source.lang, of_target.lang))
    for word, guess in dict.fromkeys((of_source(s), of_target(t)) for s, t in pairs):
        lexicon.setdefault(word, []).append((guess, 0.0))
    return lexicon
