"""A glossary's entries: each headword with its translations, in the order that is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from gri.glossary.headwords import Headword
from gri.glossary.options import Order
from gri.induction.retrieval import Translator
from gri.lexicon.lexicon import Candidates, Origin

GENERATOR = "gri export"
MOST_FORMS = 20  # the commonest are listed; a Swahili verb has hundreds
LEAST_ALTERNATIVE = 0.01  # a probability; under it an alternative only costs the editor's time


@dataclass(frozen=True)
class Entry:
    headword: str
    translation: str  # empty if the run has none
    score: float | None
    alternatives: tuple[str, ...] = ()
    count: int | None = None  # of all its forms; a run from vector files has none
    forms: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # the translations that the seeds or an editor vouch for
    accepted: bool = False  # by an editor
    example: str = ""
    target_example: str = ""


@dataclass(frozen=True)
class Glossary:
    entries: Sequence[Entry]
    source_lang: str | None = None
    target_lang: str | None = None
    calibrated: bool = True  # whether a score is a probability


def translated(
    headwords: Sequence[Headword],
    translator: Translator,
    alternatives: int,
) -> list[Entry]:
    """A lemma that the run cannot translate gets the translations of its commonest form.

    What an editor has rejected for the lemma is left out of those too, and of its seeds.
    """
    ranked = translator.rank([each.word for each in headwords], alternatives + 1)
    if unknown := [n for n, each in enumerate(headwords) if not ranked[n] and each.forms]:
        of_forms = translator.rank([headwords[n].forms[0] for n in unknown], alternatives + 1)
        for n, candidates in zip(unknown, of_forms, strict=True):
            ranked[n] = candidates
    lexicon, target = translator.lexicon, translator.space.target.vocabulary.normalizer
    least, entries = LEAST_ALTERNATIVE if translator.calibrated else -np.inf, []
    for headword, candidates in zip(headwords, ranked, strict=True):
        word, spelt = headword.word, {target(to): to for to in headword.seeds}
        seeds = tuple(to for to in spelt.values() if lexicon.origin(word, to) != Origin.REJECTED)
        allowed = [
            (spelt.get(target(to), to), score)
            for to, score in candidates
            if lexicon.origin(word, to) != Origin.REJECTED
        ]
        entries.append(_entry(replace(headword, seeds=seeds), allowed, alternatives, least))
    return entries


def _entry(headword: Headword, candidates: Candidates, alternatives: int, least: float) -> Entry:
    scores: Mapping[str, float] = dict(candidates)
    # An editor's translations keep the order of preference; the seeds' have none.
    given = headword.accepted or sorted(headword.seeds, key=lambda each: -scores.get(each, -np.inf))
    guesses = [each for n, (each, score) in enumerate(candidates) if score >= least or not n]
    first, *others = dict.fromkeys([*given, *guesses] or [""])
    return Entry(
        headword.word,
        first,
        1.0 if given else scores.get(first),
        tuple(others[: max(alternatives, len(given) - 1)]),
        headword.count,
        headword.forms[:MOST_FORMS],
        tuple(given),
        bool(headword.accepted),
    )


def ordered(entries: Sequence[Entry], order: Order, calibrated: bool) -> list[Entry]:
    """`entries` come by frequency, which also settles ties."""
    if order == "frequency":
        return list(entries)
    if order == "alphabet":
        return sorted(entries, key=lambda entry: entry.headword.casefold())
    scores = np.array([entry.score or 0 for entry in entries])
    if not calibrated:  # a score's rank stands in for its probability
        scores = rankdata(scores) / (len(entries) + 1)
    scores[[bool(entry.given) for entry in entries]] = 1
    worth = scores if order == "score" else doubt(scores, [entry.count for entry in entries])
    return [entries[n] for n in np.argsort(-worth, kind="stable")]


def doubt(probabilities: np.ndarray, counts: Sequence[int | None]) -> np.ndarray:
    """The variance of each verdict, weighted by the logarithm of the word's count.

    >>> doubt(np.array([0.5, 0.9, 0.5]), [9, 9, 99]).round(2)
    array([0.25, 0.09, 0.5 ])
    """
    weights = np.log10([1 + (count or 1) for count in counts])
    return probabilities * (1 - probabilities) * weights
