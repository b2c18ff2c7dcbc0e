"""Which words head a glossary's entries, and the forms that stand under each."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import regex
from scipy.sparse import csr_array

from gri.data.embeddings import Embeddings
from gri.data.vocabulary import Vocabulary
from gri.geometry.sparse import heaviest
from gri.language.language import Language
from gri.language.lemmatizer import lemmas_by_ending, sureness_of
from gri.lexicon.lexicon import WordPairs
from gri.text.normalizer import Normalizer

_ANY_LANGUAGE = Normalizer()
SURE_FORM = 0.8  # the probability of a lexeme; a more doubtful form stands alone
SEED_FORMS = 2.0  # the strength of the alternations by which a seed that the corpus lacks has forms

_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\p{Join_Control}\p{No}]*")
# A sign of these scripts is a syllable or a whole word.
_STRAY_LETTER = regex.compile(r"(?V1)[\p{L}--[\p{Han}\p{Hangul}\p{Ethiopic}\p{Yi}]]")


@dataclass(frozen=True)
class Headword:
    word: str
    forms: tuple[str, ...]  # those that the corpus has, the commonest first
    count: int | None
    seeds: tuple[str, ...] = ()  # its translations in the seed dictionary
    accepted: tuple[str, ...] = ()  # and those of an editor
    is_known: bool = False  # whether any of its forms is a seed
    is_phrase: bool = False  # a fixed one of the corpus, and not one that the user gave
    is_edited: bool = False
    worth: float = 0  # its frequency, less as it may be an irregular form of another word


@dataclass(frozen=True)
class Lemmas:
    forms: Sequence[str]  # the lemma of each row of the vocabulary
    lemma_like: np.ndarray  # from 0 to 1: low for an irregular form that has found no lemma
    of_absent_seeds: frozenset[str] = frozenset()  # those whose lexeme has a seed that text lacks

    @classmethod
    def of(cls, language: Language, seeds: WordPairs) -> Self:
        """A dictionary may cite a form that text never shows, such as a Swahili verb's stem."""
        words, morphology = language.vocabulary, language.morphology
        weights = sureness_of(language.counts) * (morphology.is_lemma < 1)
        by_ending = lemmas_by_ending(words.normalized, morphology.is_lemma, weights)
        absent = sorted({words.normalizer(word) for word, _ in seeds if words.find(word) is None})
        found = morphology.alternants(absent).tocoo()
        claims = csr_array((found.data, (found.row, morphology.lemmas[found.col])), found.shape)
        claimed, strengths = (each[:, 0] for each in heaviest(claims, 1))
        rows = np.arange(len(words))
        is_sure = morphology.lexemes[rows, morphology.lemmas] >= SURE_FORM
        cited = words.array[np.where(is_sure, morphology.lemmas, rows)].tolist()
        absent_lemmas = {words[row]: lemma for lemma, row in morphology.cited.items()}
        return cls(
            [absent_lemmas.get(each, each) for each in cited],
            morphology.is_lemma * np.sqrt(by_ending),  # in full, it would drop real lemmas
            frozenset(words.array[claimed[strengths >= SEED_FORMS]]),
        )


def is_word(text: str, rules: Normalizer = _ANY_LANGUAGE) -> bool:
    """Numbers and stray letters are not, nor the punctuation and addresses of a vector file.

    >>> [is_word(each) for each in ("п'ять", "1990s", "б", "水", "e.g.")]
    [True, False, False, True, False]
    """
    if _STRAY_LETTER.fullmatch(text) or any(map(str.isdecimal, text)) or not _LETTERS.search(text):
        return False
    joined = text.replace("_", "-")
    return text.isalpha() or rules.spelt_words(joined) == [rules.spelling(joined)]


def with_lemmas(learnt: Lemmas, lemmas: Mapping[int, Sequence[str]], source: Embeddings) -> Lemmas:
    """With the user's table before what was learnt.

    A form of several lemmas goes to the one whose other forms are commonest. A word that the table
    lacks follows the form under which it was found.
    """
    frequencies, totals = _frequencies(source), dict[str, float]()
    for row, (lemma, *others) in lemmas.items():
        if not others:
            totals[lemma] = totals.get(lemma, 0) + frequencies[row]
    told = {row: max(each, key=lambda lemma: totals.get(lemma, 0)) for row, each in lemmas.items()}
    by_word = {source.vocabulary[row]: lemma for row, lemma in told.items()}
    forms = [told.get(row) or by_word.get(head, head) for row, head in enumerate(learnt.forms)]
    lemma_like = learnt.lemma_like.copy()
    lemma_like[list(told)] = 1
    return replace(learnt, forms=forms, lemma_like=lemma_like)


def all_headwords(
    lemmas: Lemmas,
    source: Embeddings,
    seeds: WordPairs,
    judged_right: WordPairs,
    in_table: Container[int] = (),
    phrases: Iterable[tuple[str, int]] = (),
    edited: Iterable[str] = (),
) -> list[Headword]:
    """The most frequent first. `phrases` are the corpus's fixed ones, with their counts.

    A word of the user's heads an entry, unless a person has filed it under another, `in_table`.
    """
    vocabulary, frequencies, cited = source.vocabulary, _frequencies(source), lemmas.forms
    given, accepted = _by_word(seeds, vocabulary), _by_word(judged_right, vocabulary)
    kept = {_spelt(word, vocabulary) for word in edited}
    own = {*given, *accepted, *kept}

    def head(row: int) -> str:
        word = vocabulary[row]
        return word if word in own and row not in in_table else cited[row]

    paradigms: dict[str, list[int]] = {}
    for row in np.argsort(-frequencies, kind="stable").tolist():
        paradigms.setdefault(head(row), []).append(row)
    phrase_counts = dict(phrases)
    for word in [*accepted, *given, *sorted(kept), *phrase_counts]:
        if vocabulary.find(word) is None:
            paradigms.setdefault(word, [])
    known = {
        *given,
        *lemmas.of_absent_seeds,
        *(cited[row] for row, word in enumerate(vocabulary) if word in given),
    }
    totals = phrase_counts | {w: frequencies[rows].sum() for w, rows in paradigms.items() if rows}

    def headword(word: str) -> Headword:
        forms = tuple(vocabulary[row] for row in paradigms[word])
        count = int(totals[word]) if word in totals and source.counts is not None else None
        translations = given.get(word, ()), accepted.get(word, ())
        is_phrase = word in phrase_counts and word not in given
        is_vouched = word in own or not forms
        worth = totals.get(word, 0) * (
            1 if is_vouched else lemmas.lemma_like[paradigms[word]].max()
        )
        flags = word in known, is_phrase, word in accepted or word in kept
        return Headword(word, forms, count, *translations, *flags, worth)

    listed = {*own, *phrase_counts}
    words = [word for word in paradigms if word in listed or is_word(word, vocabulary.normalizer)]
    found = (headword(word) for word in sorted(words, key=lambda word: -totals.get(word, 0)))
    return list(_as_typed(found, seeds, judged_right, vocabulary))


def _as_typed(
    headwords: Iterable[Headword], seeds: WordPairs, accepted: WordPairs, vocabulary: Vocabulary
) -> Iterator[Headword]:
    """The user's words in their own spelling. Those that only the text spells alike stay apart."""
    spellings: dict[str, dict[str, str]] = {}
    translations: dict[tuple[str, bool], dict[str, None]] = {}
    for is_accepted, pairs in ((False, seeds), (True, accepted)):
        for word, translation in pairs:
            key = vocabulary.normalizer(word)
            spellings.setdefault(_spelt(word, vocabulary), {}).setdefault(key, word)
            translations.setdefault((key, is_accepted), {})[translation] = None
    for each in headwords:
        for key, word in spellings.get(each.word, {}).items():
            given, judged = (tuple(translations.get((key, kind), ())) for kind in (False, True))
            yield replace(each, word=word, seeds=given, accepted=judged)
        if each.word not in spellings:
            yield each


def chosen(headwords: Sequence[Headword], words: int, phrases: int, seeds: bool) -> list[Headword]:
    """So many words and phrases of the highest worth, and all that an editor has worked on."""
    wanted = [each for each in headwords if seeds or each.is_edited or not each.is_known]
    best = sorted(wanted, key=lambda each: -each.worth)
    kept = {each.word for each in [each for each in best if each.is_phrase][:phrases]}
    kept |= {each.word for each in [each for each in best if not each.is_phrase][:words]}
    return [each for each in wanted if each.word in kept or each.is_edited]


def _frequencies(side: Embeddings) -> np.ndarray:
    """The counts or, for a vector file, numbers in proportion to them by Zipf's law."""
    by_rank = 1 / np.arange(1, len(side.vocabulary) + 1)
    return by_rank if side.counts is None else np.asarray(side.counts)


def _by_word(pairs: WordPairs, vocabulary: Vocabulary) -> dict[str, tuple[str, ...]]:
    """By the vocabulary's spelling of each word, where it has one."""
    found: dict[str, tuple[str, ...]] = {}
    for word, translation in pairs:
        if translation not in found.setdefault(spelt := _spelt(word, vocabulary), ()):
            found[spelt] += (translation,)
    return found


def _spelt(word: str, vocabulary: Vocabulary) -> str:
    row = vocabulary.find(word)
    return vocabulary.normalizer.spelling(word) if row is None else vocabulary[row]
