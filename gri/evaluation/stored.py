"""Scoring what is already made, by gri or by another tool, against any dictionary."""

import logging
from pathlib import Path

from gri.core.arrays import Array
from gri.data.dictionary import Dictionary, check_pairs
from gri.data.vector_files import read_vectors
from gri.data.vocabulary import Vocabulary
from gri.evaluation.scores import compare_with_gold, score, summarize
from gri.formats.headings import Languages
from gri.formats.lexicon import is_lexicon, read_lexicon
from gri.formats.pairs import read_pairs
from gri.induction.editing.translator import EditedTranslator
from gri.induction.retrieval import Candidates, CslsTranslator, Translator
from gri.induction.space import SharedSpace
from gri.mapping.checks import require_same_dimensions
from gri.text.normalizer import Normalizer

log = logging.getLogger(__name__)


def of_translator(translator: Translator, dictionary: Dictionary, seeds: Array) -> dict[str, float]:
    """`seeds` are the (n, 2) rows of the pairs that it was trained on."""
    source, target = translator.space.source.vocabulary, translator.space.target.vocabulary
    check_pairs(dictionary, "test", source, target)
    rows = set(dictionary.rows(source, target)[:, 0].tolist())
    if seen := rows.intersection(seeds[:, 0].tolist()):
        message = "%s: %d of the %d covered words were trained on, which flatters the scores"
        log.warning(message, dictionary.path, len(seen), len(rows))
    if isinstance(translator, EditedTranslator):
        words = source.normalizer.each([word for word, _ in dictionary.pairs])
        if judged := set(words) & set(source.normalizer.each(translator.verdicts.words)):
            message = "%s: an editor has judged %d of these words, which flatters the scores"
            log.warning(message, dictionary.path, len(judged))
    return score(translator, dictionary)[0]


def of_vectors(
    source_path: Path,
    target_path: Path,
    dictionary: Dictionary,
    max_words: int | None = None,
    encoding: str | None = None,
    langs: Languages = (None, None),
) -> dict[str, float]:
    """Two vector files that share a space, ranked by CSLS."""
    source = read_vectors(source_path, max_words, encoding, langs[0])
    target = read_vectors(target_path, max_words, encoding, langs[1])
    require_same_dimensions(source.matrix.shape[1], target.matrix.shape[1])
    check_pairs(dictionary, "test", source.vocabulary, target.vocabulary)
    return score(CslsTranslator(SharedSpace.of_mapped(source, target)), dictionary)[0]


def of_lexicon(
    path: Path, dictionary: Dictionary, encoding: str | None = None, langs: Languages = (None, None)
) -> dict[str, float]:
    """A lexicon does not show which target words were known, so each word it lists is covered."""
    of_source, of_target = map(Normalizer, langs)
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
