"""A glossary's entries: each headword with its translations, in the order that is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from gri.formats import entries as own
from gri.glossary.headwords import Headword
from gri.glossary.options import Order
from gri.induction.retrieval import Translator
from gri.lexicon.lexicon import Candidates, Origin
from gri.text.alphabet import Alphabet

GENERATOR = "gri export"
MOST_FORMS = 20  # the commonest are listed; a Swahili verb has hundreds
LEAST_ALTERNATIVE = 0.01  # a probability; under it an alternative only costs the editor's time
SENSE_DEPTH = 100  # guesses, among which the user's senses show how the corpus supports them


@dataclass(frozen=True)
class Entry:
    headword: str
    translation: str  # empty if the run has none
    score: float | None
    alternatives: tuple[str, ...] = ()  # guesses, whatever the translation is
    count: int | None = None  # of all its forms; a run from vector files has none
    forms: tuple[str, ...] = ()
    origin: Literal["given", "accepted", "guessed"] = "guessed"  # of the translation
    senses: tuple[str, ...] = ()  # a person's further translations
    example: str = ""
    target_example: str = ""
    are_aligned: bool = False  # whether the two examples translate one another
    part_of_speech: str = ""
    note: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's own
    told_forms: tuple[str, ...] = ()  # those of `forms` that a person has listed
    target_forms: tuple[str, ...] = ()  # of the translations, by which a reader may search
    is_function_word: bool = False
    is_edited: bool = False  # whether an editor has typed in any cell but its translations
    originals: tuple[own.Entry, ...] = ()  # as the user's dictionaries have it

    @property
    def given(self) -> tuple[str, ...]:
        """The translations that a dictionary or an editor vouches for."""
        return () if self.origin == "guessed" else (self.translation, *self.senses)


@dataclass(frozen=True)
class Glossary:
    entries: Sequence[Entry]
    source_lang: str | None = None
    target_lang: str | None = None
    calibrated: bool = True  # whether a score is a probability
    round: int = 1  # of corrections, in which its sheet would be
    is_reverse: bool = False  # the headwords are of the run's target language
    left_out: int = 0  # headwords of the corpus and of the user's
    letters: Sequence[str] = ()  # the user's alphabet

    @property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.source_lang, self.letters)


def translated(
    headwords: Sequence[Headword],
    translator: Translator,
    alternatives: int,
) -> list[Entry]:
    """A lemma that the run cannot translate gets the translations of its commonest form.

    What an editor has rejected for the lemma is left out of those too, and of its seeds.
    """
    guessed: dict[str, Candidates] = {}
    for is_given in (False, True):
        words = [each.word for each in headwords if bool(each.seeds or each.accepted) == is_given]
        depth = alternatives + 1 + SENSE_DEPTH * (is_given or bool(translator.lexicon.rejected))
        guessed |= zip(words, translator.guess(words, depth), strict=True)
    if unknown := [each for each in headwords if not guessed[each.word] and each.forms]:
        of_forms = translator.rank([each.forms[0] for each in unknown], alternatives + 1)
        guessed |= zip((each.word for each in unknown), of_forms, strict=True)
    return [_entry(each, guessed[each.word], translator, alternatives) for each in headwords]


def _entry(headword: Headword, guessed: Candidates, translator: Translator, most: int) -> Entry:
    word, lexicon = headword.word, translator.lexicon
    spelt = translator.space.target.vocabulary.as_in_text
    scores = dict(zip(spelt([to for to, _ in guessed]), guessed, strict=True))

    def is_allowed(translation: str) -> bool:
        return lexicon.origin(word, translation) is not Origin.REJECTED

    def support(translation: str) -> float:
        return scores.get(spelt([translation])[0], ("", -np.inf))[1]

    # An editor's translations keep their order. The corpus orders a dictionary's.
    seeds = sorted(filter(is_allowed, headword.seeds), key=support, reverse=True)
    given: dict[str, str] = {}
    for key, each in zip(spelt(said := [*headword.accepted, *seeds]), said, strict=True):
        given.setdefault(key, each)
    guesses = [each for key, each in scores.items() if key not in given and is_allowed(each[0])]
    least = LEAST_ALTERNATIVE if translator.calibrated else -np.inf
    others = tuple(to for to, score in guesses[not given :][:most] if score >= least)
    details = headword.count, headword.forms[:MOST_FORMS]
    if not given:
        first, score = guesses[0] if guesses else ("", None)
        return Entry(word, first, score, others, *details)
    first, *senses = given.values()
    origin: Literal["accepted", "given"] = "accepted" if headword.accepted else "given"
    return Entry(word, first, 1.0, others, *details, origin, tuple(senses))


def ordered(
    entries: Sequence[Entry], order: Order, calibrated: bool, alphabet: Alphabet
) -> list[Entry]:
    """`entries` come by frequency, which also settles ties."""
    if order == "frequency":
        return list(entries)
    if order == "content":
        return sorted(entries, key=lambda entry: entry.is_function_word)
    if order == "alphabet":
        return sorted(entries, key=lambda entry: alphabet.key(entry.headword))
    scores = np.array([entry.score or 0 for entry in entries])
    if not calibrated:  # a score's rank stands in for its probability
        scores = rankdata(scores) / (len(entries) + 1)
    scores[[bool(entry.given) for entry in entries]] = 1
    if order == "score":
        return [entries[n] for n in np.argsort(-scores, kind="stable")]
    worth = doubt(scores, [entry.count for entry in entries])
    by_doubt = [entries[n] for n in np.argsort(-worth, kind="stable")]
    return ordered(by_doubt, "content", calibrated, alphabet)


def doubt(probabilities: np.ndarray, counts: Sequence[int | None]) -> np.ndarray:
    """The variance of each verdict, weighted by the logarithm of the word's count.

    >>> doubt(np.array([0.5, 0.9, 0.5]), [9, 9, 99]).round(2)
    array([0.25, 0.09, 0.5 ])
    """
    weights = np.log10([1 + (count or 1) for count in counts])
    return probabilities * (1 - probabilities) * weights
