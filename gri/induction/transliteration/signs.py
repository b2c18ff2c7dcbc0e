"""How signs that stand for words are read, where that is not as they are usually romanised.

The usual romanisation of 山 is Mandarin's `shan`. Japanese seeds show that it is `yama`, by 山田
and 青山. Each sign writes one reading, and EM tells such pairs from true translations, as in
`letter_alignment.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gri.induction.transliteration.letter_alignment import Lattices
from gri.induction.transliteration.letters import ANY_SIGN, LONGEST_READING, is_word_sign
from gri.induction.transliteration.settings import TransliterationSettings
from gri.language.spellings import LetterTrigrams

_LETTERS = 26  # a reading that nothing supports yet is any run of these
_SHARED_PRIOR = 100  # counts: it takes some dozens of names to show what readings look like


def is_in_signs(word: str, romanized: str) -> bool:
    """Whether a pair could show readings. One sign alone shows none: it explains anything."""
    fits = 1 < len(word) <= len(romanized) <= LONGEST_READING * len(word)
    return fits and romanized.isalpha() and all(map(is_word_sign, word))


def align_signs(
    pairs: Sequence[tuple[str, str]], language: LetterTrigrams, settings: TransliterationSettings
) -> list[list[str] | None]:
    """For each pair that `is_in_signs`, what each sign wrote, or None if it is a translation."""
    if not pairs:
        return []
    words, targets = zip(*pairs, strict=True)
    rules, starts, sign_of, reading_of, prior = _rules(pairs)
    lattices = Lattices(words, targets, rules, starts, language)
    # Pairs with a word in common (student, students) vouch for each other, so they share a count.
    uses = Counter(words + targets)
    weights = np.array([1 / max(uses[word], uses[target]) for word, target in pairs])

    probabilities, share = prior[reading_of], settings.share_alike
    for done in range(settings.sign_rounds):
        # No reading is likely at first, and so every pair is heard.
        counts, alike = lattices.expect(probabilities, share if done else 1.0, weights)
        share = (alike.sum() + 1) / (len(alike) + 2) if done else share
        signs = (np.bincount(reading_of, counts.clip(max=1)) - settings.sign_discount).clip(0)
        shared = (signs + _SHARED_PRIOR * prior) / (signs.sum() + _SHARED_PRIOR)
        counts = (counts - settings.sign_discount).clip(0)
        totals = np.bincount(sign_of, counts)[sign_of] + settings.sign_prior_counts
        probabilities = (counts + settings.sign_prior_counts * shared[reading_of]) / totals
    return lattices.written(probabilities, alike)


def count_readings(
    words: Sequence[str], alignments: Sequence[list[str] | None]
) -> dict[str, dict[str, int]]:
    """How often each sign had each reading. Under `ANY_SIGN`, how many signs had it."""
    readings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, found in zip(words, alignments, strict=True):
        for sign, reading in zip(word, found or (), strict=False):
            readings[sign][reading] += 1
    readings[ANY_SIGN] = Counter(reading for each in readings.values() for reading in each)
    return {sign: dict(counts) for sign, counts in readings.items()}


def _rules(pairs: Sequence[tuple[str, str]]) -> tuple[np.ndarray, ...]:
    """As in `letter_alignment.py`, with each rule's reading, and each reading's prior."""
    signs = {sign: n for n, sign in enumerate(sorted({*"".join(word for word, _ in pairs)}))}
    readings: dict[str, int] = {}
    keys = []
    for word, target in pairs:
        written = [
            readings.setdefault(target[at : at + size], len(readings))
            for at in range(len(target) + 1)
            for size in range(LONGEST_READING + 1)
        ]
        keys.append(np.add.outer([signs[c] for c in word], np.array(written) * len(signs)).ravel())
    rules, distinct = pd.factorize(np.concatenate(keys), sort=True)
    reading_of, sign_of = np.divmod(distinct, len(signs))
    sizes = np.array([*map(len, readings)])
    prior = (sizes > 0) / LONGEST_READING / float(_LETTERS) ** sizes
    return rules, np.cumsum([0, *map(len, keys)]), sign_of, reading_of, prior
