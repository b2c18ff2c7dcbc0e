"""What search takes from a run's morphology: the affixes that a stemmer strips."""

from collections.abc import Sequence

import numpy as np
import regex

from gri.induction.meaning.morphology import Morphology
from gri.induction.meaning.settings import MorphologySettings

# An affix is stripped if it alternates this much, as a share of how much the bare stem does.
LEAST_REGULARITY = 0.04
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def learn_morphology(words: Sequence[str], vectors: np.ndarray) -> Morphology:
    """As a `best` run learns its source's: from the commonest words and their neighbours."""
    from sklearn.neighbors import NearestNeighbors  # late, as few searches need it

    limits = MorphologySettings()
    keys = np.asarray(vectors[: limits.keys])
    search = NearestNeighbors(n_neighbors=min(limits.neighbors + 1, len(keys)), algorithm="brute")
    near = search.fit(keys).kneighbors(keys[: limits.words], return_distance=False).tolist()
    pairs = {(min(a, b), max(a, b)) for a, line in enumerate(near) for b in line if a != b}
    return Morphology.learn(((words[a], words[b]) for a, b in sorted(pairs)), limits)


def regular_affixes(morphology: Morphology) -> list[str]:
    """Written as `un-` and `-ing`.

    Prefixes count only in a language where they outweigh suffixes. Elsewhere they change the sense.
    """
    totals = morphology.strengths.sum(axis=1, dtype=float)
    prefixes, suffixes = {}, {}
    for prefix, suffix, total in zip(morphology.prefixes, morphology.suffixes, totals, strict=True):
        if total >= LEAST_REGULARITY * totals.max() and _LETTERS.fullmatch(prefix + suffix):
            if not suffix and len(prefix) > 1:  # too many stems begin with any one letter
                prefixes[f"{prefix}-"] = total
            elif not prefix:
                suffixes[f"-{suffix}"] = total
    is_prefixing = sum(prefixes.values()) > sum(suffixes.values())
    return sorted(prefixes | suffixes if is_prefixing else suffixes)
